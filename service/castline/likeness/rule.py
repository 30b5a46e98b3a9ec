"""The one rule that says how well a face fits a person. Placement, the partition and the archive all use it."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from castline.likeness.scale import Scale

Number = TypeVar("Number", float, NDArray[np.float32])

NEUTRAL = 1.0
"""The presence to give where there is no scene to judge by."""
IMPLAUSIBLE = 10.0
"""Taken off the score of a face that is no more like the person than a stranger's."""


def score(
    scale: Scale,
    *,
    similarity: Number,
    quality: Number,
    resemblance: Number,
    presence: Number,
    cues: Number,
    crowding: Number,
) -> Number:
    """Above zero, the person is likelier than someone new. It takes plain numbers, or arrays of them.

    - `similarity` is to the person's mean, and `quality` that of the face.
    - `resemblance` is to the closest of their looks and recent appearances: a profile matches a profile, not the mean.
    - `presence` is how much they have just been on screen, since a scene keeps cutting between the same few people.
    - `cues` is the log-odds that clothes and hair give. They count for more as the face counts for less, so they
      cannot join two clear faces that differ, nor part two that match.
    - `crowding` is what an absent person must make up for having been picked from a large cast.
    """
    rule = scale.tuning.rule
    needed = scale.floor - rule.poor_allowance * (1 - scale.floor) * (scale.tuning.quality.good - quality)
    likeness = similarity + rule.look_gain * _positive(resemblance - scale.look_level)
    gain = rule.cue_gain * (_positive(rule.cue_gain_quality - quality) - _positive(rule.full_cue_quality - quality))
    loss = rule.cue_loss * (rule.cue_loss_quality - quality)
    likeness += gain * _positive(cues) - loss * _positive(-cues)
    scene = rule.scene_gain * presence / (presence + rule.half_presence) - rule.absence - crowding * (presence == 0)
    total: Number = likeness + scene - needed - IMPLAUSIBLE * (likeness < scale.least_likeness)
    return total


def _positive(value: Number) -> Number:
    return value * (value > 0)
