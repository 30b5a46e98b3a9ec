"""Finds the cuts between shots, with no look ahead."""

from collections import deque

import cv2
import numpy as np

from castline.vision.arrays import Floats
from castline.vision.frames import Frame, Scaler

GRID = (32, 18)
MIN_CHANGE = 0.2
"""The least change at a cut, as a share of the pictures' contrast."""
MOTION_ALLOWANCE = 1.5
"""This many times the recent change comes on top, so that fast action is not a run of cuts."""
MIN_CONTRAST = 10
"""In grey levels. It keeps the noise in a flat picture from counting as change."""


class CutDetector:
    """Takes a sudden surge in the change between tiny copies of consecutive frames for a cut."""

    def __init__(self) -> None:
        self._scale = Scaler(160, "POINT")
        self._previous: Floats | None = None
        self._changes = deque([0.0] * 6, maxlen=6)

    def cuts_to(self, frame: Frame) -> bool:
        """Whether `frame` begins a new shot. Call it for every frame, in order."""
        tiny = cv2.resize(self._scale(frame), GRID, interpolation=cv2.INTER_AREA).astype(np.float32)
        previous, self._previous = self._previous, tiny
        if previous is None:
            return False
        contrast = max(float(tiny.std() + previous.std()) / 2, MIN_CONTRAST)
        change = float(np.abs(tiny - previous).mean()) / contrast
        usual = sorted(self._changes)[-2]  # The largest may have been a cut itself.
        self._changes.append(change)
        return change > MIN_CHANGE + MOTION_ALLOWANCE * usual
