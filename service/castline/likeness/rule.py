"""The one rule that says how well a face fits a person."""

import numpy as np

from castline.likeness.evidence import Array
from castline.likeness.scale import Scale


def presence_of(scale: Scale, seconds_apart: Array) -> Array:
    """How much an appearance says that its person is still in the scene."""
    fade = scale.tuning.rule.scene_seconds
    return np.exp(np.minimum(np.abs(seconds_apart), 20 * fade) / -fade)


def score(
    scale: Scale, people: int, similarity: Array, resemblance: Array, presence: Array, quality: Array | float
) -> Array:
    """Above zero, the person is likelier than someone new.

    `similarity` is to the person's mean, and `resemblance` to the closest of their looks and recent appearances.
    """
    rule = scale.tuning.rule
    needed = scale.floor + rule.poor_allowance * (quality - scale.tuning.quality.good) * (1 - scale.floor)
    likeness = similarity + rule.look_gain * np.maximum(resemblance - scale.level(rule.look_match), 0)
    prior = rule.scene_gain * np.log(presence + rule.scene_prior) - scale.crowding(people) * (presence == 0)
    return np.where(likeness > scale.beyond_strangers(rule.least_spreads), likeness + prior - needed, -1)
