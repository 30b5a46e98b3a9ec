"""Decoded frames, and their conversion to upright images of a chosen size."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol, runtime_checkable

import numpy as np
from av import VideoFrame
from av.filter import Graph
from av.video.reformatter import VideoReformatter

from castline.messages import Shot
from castline.vision.arrays import Image
from castline.vision.pictures.sizes import fitted

DETAIL_SIDE = 1920
MIN_INTERLACED_SIDE = 16
"""FFmpeg refuses to deinterlace a picture of a few pixels."""
MAX_FRAME_SECONDS = 0.25
MAX_WHOLE_SECONDS = 0.501
"""A picture that stays for longer than the second is repeated in spans of the first, so no stage meets a long frame.

The second is 15 frames at 29.97 a second, the longest of the usual groups of pictures in MPEG-2.
"""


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
        count = 1 if round(length, 3) <= MAX_WHOLE_SECONDS else math.ceil(length / MAX_FRAME_SECONDS)
        for start, end in pairwise(round(self.start + length * part / count, 3) for part in range(count + 1)):
            if start < end:
                yield replace(self, start=start, end=end)


@runtime_checkable
class Signalling(Protocol):
    """A source that carries subtitles or advert cues beside its picture."""

    def marked(self, shot: Shot) -> Shot: ...


class Source(Protocol):
    """A file or a live feed."""

    name: str
    piece_seconds: float
    """The longest that a shot may be. A feed learns it as it goes."""

    @property
    def duration(self) -> float | None: ...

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
        picture = progressive(frame).picture
        width, height = fitted(picture.width * frame.pixel_aspect, picture.height, self._side)
        converted = self._reformatter.reformat(picture, width, height, "bgr24", interpolation="AREA", threads=1)
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), round(picture.rotation / 90)), np.uint8)


def progressive(frame: Frame) -> Frame:
    """The two fields of an interlaced picture show two moments. Where they comb, the top one stands in for both."""
    picture = frame.picture
    if not picture.interlaced_frame or min(picture.width, picture.height) < MIN_INTERLACED_SIDE:
        return frame
    layout = f"video_size={picture.width}x{picture.height}:pix_fmt={picture.format.name}"
    graph = Graph()  # One for each picture, since a filter that is kept holds a picture back until the next.
    graph.threads = 1
    graph.link_nodes(
        graph.add("buffer", f"{layout}:colorspace={picture.colorspace}:range={picture.color_range}:time_base=1"),
        graph.add("yadif", parity="tff"),
        graph.add("fillborders", top="2", bottom="2"),  # It leaves the outermost lines combed.
        graph.add("buffersink"),
    ).configure()
    graph.vpush(picture)
    graph.vpush(None)
    return replace(frame, picture=graph.vpull())
