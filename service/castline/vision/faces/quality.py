"""Predicts, from 0 to 1, how well a face's embedding will match others of the same person."""

import cv2
import numpy as np

from castline.vision.arrays import Floats
from castline.vision.faces.align import Aligned

Curve = dict[float, float]
"""Points joined by straight lines. The curve is level beyond its ends."""

BY_SCORE: Curve = {0.6: 0.1, 0.75: 0.28, 0.85: 0.66, 0.92: 0.92, 0.96: 0.96}
BY_MISFIT: Curve = {3: 1.0, 10: 0.8, 14: 0.55, 18: 0.3}
BY_ZOOM: Curve = {0.5: 1.0, 1: 0.93, 2: 0.72, 3.5: 0.48, 6: 0.15}
BY_SHARPNESS: Curve = {0.25: 0.15, 0.45: 0.65, 0.62: 1.0}
BY_CONTRAST: Curve = {3: 0.2, 12: 1.0}


def quality(face: Aligned, score: float) -> float:
    """The detector's `score` falls for what is hidden or no face at all; pose and detail count on top of it."""
    middle = cv2.cvtColor(face.crop[32:100, 26:86], cv2.COLOR_BGR2GRAY).astype(np.float32)
    # Only the worst counts: a small face is also a blurred one once enlarged, and must not pay twice.
    detail = min(_on(BY_ZOOM, face.zoom), _on(BY_SHARPNESS, _sharpness(middle)), _on(BY_CONTRAST, _spread(middle)))
    return _on(BY_SCORE, score) * _on(BY_MISFIT, face.misfit) * detail


def _sharpness(grey: Floats) -> float:
    """Fine detail over coarse detail: a ratio, so that lighting does not count."""
    fine, medium, coarse = (np.asarray(cv2.GaussianBlur(grey, (0, 0), sigma), np.float32) for sigma in (1, 2, 4))
    return _spread(fine - medium) / (_spread(medium - coarse) + 0.01)


def _spread(pixels: Floats) -> float:
    return float(cv2.meanStdDev(pixels)[1][0, 0])


def _on(curve: Curve, value: float) -> float:
    return float(np.interp(value, list(curve), list(curve.values())))
