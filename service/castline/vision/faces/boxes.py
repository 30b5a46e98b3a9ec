"""Geometry of boxes, each given as left, top, width and height."""

import numpy as np

from castline.vision.arrays import Floats


def share_within(box: Floats, other: Floats) -> float:
    """The share of `box`'s area that lies in `other`."""
    sides = np.minimum(box[:2] + box[2:], other[:2] + other[2:]) - np.maximum(box[:2], other[:2])
    return float(sides.clip(min=0).prod() / box[2:].prod())
