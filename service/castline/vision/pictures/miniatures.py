"""Tiny copies of frames, which tell cheaply how much a picture has changed."""

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from castline.vision.arrays import Floats
from castline.vision.pictures.frames import Frame

COLUMNS, ROWS = 32, 18
POINTS_PER_CELL = 5
BLACK = 2
MIN_CONTRAST = 10
"""In grey levels. It keeps the noise in a flat picture from counting as change."""


class Miniatures:
    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, frame: Frame) -> Floats:
        width, height = COLUMNS * POINTS_PER_CELL, ROWS * POINTS_PER_CELL
        points = self._reformatter.reformat(frame.picture, width, height, "bgr24", interpolation="POINT", threads=1)
        return cv2.resize(points.to_ndarray(), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA).astype(np.float32)


def change(first: Floats, second: Floats) -> float:
    """The mean difference as a share of the contrast: under 0.1 for a talking head, about 1 for two scenes.

    Black bars would dilute the one and inflate the other, so they are left out.
    """
    lit = cv2.cvtColor(np.maximum(first, second), cv2.COLOR_BGR2GRAY) > BLACK
    left, top, width, height = cv2.boundingRect(lit.astype(np.uint8))
    if not width:
        return 0
    first, second = (miniature[top : top + height, left : left + width] for miniature in (first, second))
    contrast = max(float(first.std() + second.std()) / 2, MIN_CONTRAST)
    return float(np.abs(first - second).mean()) / contrast
