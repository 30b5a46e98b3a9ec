"""Tiny copies of frames, which tell cheaply how much a picture has changed."""

import math
from typing import cast

import cv2
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from castline.vision.arrays import Image

COLUMNS, ROWS = 32, 18
POINTS_PER_CELL = 5
"""Across and down. Only these points of the frame are read."""
BLACK = 2
MIN_CONTRAST = 10
"""In grey levels. It keeps the noise in a flat picture from counting as change."""


class Miniature:
    """Every frame is compared several times, so what can be summed up beforehand is."""

    def __init__(self, image: Image) -> None:
        self.pixels = cv2.resize(image, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        self._sum, self._squares = cv2.norm(self.pixels, cv2.NORM_L1), cv2.norm(self.pixels, cv2.NORM_L2SQR)
        _, lit = cv2.threshold(cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY), BLACK, 0, cv2.THRESH_TOZERO)
        left, top, width, height = cv2.boundingRect(lit)
        self.lit = (left, top, left + width, top + height) if width else (COLUMNS, ROWS, 0, 0)
        """The left, top, right and bottom of what lies inside the black bars."""

    def contrast(self, count: int) -> float:
        """The standard deviation of `count` of its values, which include all that are lit."""
        return math.sqrt(max(0, self._squares / count - (self._sum / count) ** 2))


class Miniatures:
    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, picture: VideoFrame) -> Miniature:
        width, height = COLUMNS * POINTS_PER_CELL, ROWS * POINTS_PER_CELL
        points = self._reformatter.reformat(picture, width, height, "bgr24", interpolation="POINT", threads=1)
        return Miniature(cast(Image, points.to_ndarray()))


def change(first: Miniature, second: Miniature) -> float:
    """The mean difference as a share of the contrast: under 0.1 for a talking head, about 1 for two scenes.

    Black bars would dilute the one and inflate the other, so they are left out.
    """
    lefts, tops, rights, bottoms = zip(first.lit, second.lit, strict=True)
    if not any(rights):
        return 0
    count = 3 * (max(rights) - min(lefts)) * (max(bottoms) - min(tops))
    contrast = max((first.contrast(count) + second.contrast(count)) / 2, MIN_CONTRAST)
    return cv2.norm(first.pixels, second.pixels, cv2.NORM_L1) / count / contrast
