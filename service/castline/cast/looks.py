"""Looks: the few ways in which a person has appeared, such as frontal, in profile, or in one studio's light."""

import numpy as np

from castline.cast.calibration import Calibration
from castline.cast.evidence import WEIGHT, Array

MAX_LOOKS = 16
SAME_LOOK = 0.5
MAX_LOOK_WEIGHT = 16.0
"""A look stops growing here, so that it follows a person who changes."""


def fold(looks: Array, more: Array, calibration: Calibration) -> Array:
    """Add rows of evidence to a person's looks, joining the closest until all are distinct and few enough."""
    looks = np.concatenate([looks, more])
    if len(looks) == 1:
        return looks
    faces = calibration.project(looks)
    similarities = faces @ faces.T
    np.fill_diagonal(similarities, -np.inf)
    kept = np.ones(len(looks), bool)
    same_look = calibration.level(SAME_LOOK)
    for count in range(len(looks), 1, -1):
        first, second = divmod(int(similarities.argmax()), len(looks))
        if count <= MAX_LOOKS and similarities[first, second] < same_look:
            break
        looks[first] += looks[second]
        looks[first] *= min(1.0, MAX_LOOK_WEIGHT / looks[first, WEIGHT])
        similarities[first] = similarities[:, first] = (similarities[first] + similarities[second]) / 2
        similarities[second] = similarities[:, second] = -np.inf
        kept[second] = False
    return looks[kept]
