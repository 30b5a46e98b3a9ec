"""Decoded frames, and their conversion to upright images of a chosen size."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from castline.vision.arrays import Image

DETAIL_SIDE = 1920


@dataclass(frozen=True)
class Frame:
    """A picture, still in the decoder's own format, and the span `[start, end)` for which it is on screen."""

    picture: VideoFrame
    pixel_aspect: float
    number: int
    start: float
    end: float


class Scaler:
    """Shows frames as a player would, shrunk to fit a square. It scales and converts colour in one pass."""

    def __init__(self, side: int, interpolation: str = "AREA") -> None:
        self._side = side
        self._interpolation = interpolation
        self._reformatter = VideoReformatter()

    def __call__(self, frame: Frame) -> Image:
        picture = frame.picture
        width, height = picture.width * frame.pixel_aspect, picture.height
        scale = min(1, self._side / max(width, height))
        converted = self._reformatter.reformat(
            picture,
            width=max(1, round(width * scale)),
            height=max(1, round(height * scale)),
            format="bgr24",
            interpolation=self._interpolation,
            threads=1,
        )
        return np.ascontiguousarray(np.rot90(cast(Image, converted.to_ndarray()), round(picture.rotation / 90)))
