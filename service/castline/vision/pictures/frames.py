"""Decoded frames, and their conversion to upright images of a chosen size."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol, cast

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from castline.vision.arrays import Image

DETAIL_SIDE = 1920
COMBING = 4
"""In grey levels."""
MAX_FRAME_SECONDS = 0.25
"""A picture that stays for longer is repeated, so that no later stage meets a long frame."""


@dataclass(frozen=True)
class Frame:
    """A picture, still in the decoder's own format, and the span `[start, end)` that it stands for."""

    picture: VideoFrame
    pixel_aspect: float
    rate: float
    """The stream's nominal frames a second."""
    start: float
    end: float

    def in_short_spans(self) -> Iterator["Frame"]:
        length = self.end - self.start
        count = max(1, math.ceil(length / MAX_FRAME_SECONDS))
        for start, end in pairwise(round(self.start + length * part / count, 3) for part in range(count + 1)):
            if start < end:
                yield replace(self, start=start, end=end)


class Source(Protocol):
    """A file or a live feed."""

    name: str
    duration: float | None
    piece_seconds: float
    """The longest that a shot may be."""

    @property
    def fingerprint(self) -> str:
        """The start of the ids of its shots and tracks."""

    def frames(self, *, every: bool = False) -> Generator[Frame | None, None, None]:
        """Frames in order of time. None marks a lull: the next frame may be long in coming."""

    def stop(self) -> None:
        """End the frames early. Any thread may call it."""


class Scaler:
    """Shows frames as a player would, shrunk to fit a square. It scales and converts colour in one pass."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._reformatter = VideoReformatter()

    def __call__(self, frame: Frame) -> Image:
        picture = frame.picture
        width, height = fitted(picture.width * frame.pixel_aspect, picture.height, self._side)
        if picture.interlaced_frame:
            image = cast(
                Image, cv2.resize(_combed_out(self._converted(picture, width, picture.height)), (width, height))
            )
        else:
            image = self._converted(picture, width, height)
        return np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90)))

    def _converted(self, picture: VideoFrame, width: int, height: int) -> Image:
        converted = self._reformatter.reformat(picture, width, height, "bgr24", interpolation="AREA", threads=1)
        return cast(Image, converted.to_ndarray())


def _combed_out(image: Image) -> Image:
    """The two fields show two moments. Where they disagree over a whole patch, the first stands in for the second."""
    second = image[1:-1:2]
    if not second.size:
        return image
    between = cv2.addWeighted(image[:-2:2], 0.5, image[2::2], 0.5, 0)
    first_patches, second_patches = (cv2.blur(cv2.cvtColor(f, cv2.COLOR_BGR2GRAY), (3, 3)) for f in (between, second))
    moved = cv2.dilate((cv2.absdiff(first_patches, second_patches) > COMBING).astype(np.uint8), np.ones((3, 5)))
    result = image.copy()
    result[1:-1:2] = cv2.copyTo(between, moved, second.copy())
    return result


def fitted(width: float, height: float, side: int) -> tuple[int, int]:
    """The width and height after shrinking, if needed, to fit a square."""
    scale = min(1, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
