"""Tells whether the camera stood still between two frames."""

import cv2
import numpy as np

from castline.vision.arrays import Floats
from castline.vision.pictures.pieces import Sample

SIZE, CELLS = (320, 180), (20, 12)
ABOVE_CAPTIONS = slice(0, 9)
"""Rows of cells. Captions and tickers keep their place whatever the camera does."""
MIN_TEXTURE = 3
"""In grey levels a pixel. A blanker cell looks the same wherever it has moved."""
MAX_SHIFT = 0.25
"""In pixels of `SIZE`."""
MIN_FIXED_SHARE = 0.2


def stood_still(earlier: Sample, later: Sample) -> bool:
    """Whether a fair share of the picture's detail is exactly where it was."""
    first, second = _grey(earlier), _grey(later)
    texture = _cell_means(np.hypot(*np.gradient(first)) ** 2)
    textured = texture > MIN_TEXTURE**2
    fixed = textured & (_cell_means((first - second) ** 2) < MAX_SHIFT**2 * texture)
    return bool(fixed.sum() > MIN_FIXED_SHARE * textured.sum())


def _grey(sample: Sample) -> Floats:
    image = sample.at_least(max(SIZE))
    return cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)


def _cell_means(pixels: Floats) -> Floats:
    return np.asarray(cv2.resize(pixels, CELLS, interpolation=cv2.INTER_AREA)[ABOVE_CAPTIONS], np.float32)
