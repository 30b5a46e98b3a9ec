"""The one rule that says how well a face fits a person."""

import numpy as np

from castline.cast.calibration import Calibration
from castline.cast.evidence import GOOD, Array

LOOK_FROM, LOOK_GAIN = 0.28, 1.3
"""A look of the person's that matches better than this adds to the score, at this rate."""
SCENE_SECONDS, SCENE_GAIN, SCENE_PRIOR = 30.0, 0.06, 0.1
"""A scene keeps cutting between the same few people, so presence adds to the score. It fades over these seconds."""
POOR_ALLOWANCE = 0.3
"""The match that a face needs falls with its quality, at this rate."""
LEAST_SPREADS = 1.7
"""No prior makes up for a likeness within so many standard deviations of strangers'."""


def look_threshold(calibration: Calibration) -> float:
    return calibration.level(LOOK_FROM)


def presence_of(seconds_apart: Array) -> Array:
    """How much an appearance says that its person is still in the scene."""
    return np.exp(np.minimum(np.abs(seconds_apart), 20 * SCENE_SECONDS) / -SCENE_SECONDS)


def score(
    calibration: Calibration, similarity: Array, resemblance: Array, presence: Array, quality: Array | float
) -> Array:
    """Above zero, the person is likelier than someone new.

    `similarity` is to the person's mean, and `resemblance` to the closest of their looks and recent appearances.
    """
    needed = calibration.floor + POOR_ALLOWANCE * (quality - GOOD) * (1 - calibration.floor)
    likeness = similarity + LOOK_GAIN * np.maximum(resemblance - look_threshold(calibration), 0)
    prior = SCENE_GAIN * np.log(presence + SCENE_PRIOR) - calibration.crowding() * (presence == 0)
    return np.where(likeness > calibration.beyond_strangers(LEAST_SPREADS), likeness + prior - needed, -1)
