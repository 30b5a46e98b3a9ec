"""Estimates how noisy the tags are, which sets the cost of a flip."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from castline.clustering.arrays import Indices, Mask, Values
from castline.clustering.flip.risk import Losses

_ROUNDS = 30
_COST_OF_A_NAT = 0.18
"""In units of the margin between groups."""
_RAREST = 0.01
"""No tag is taken to be surer than this, so that a flip always has a finite cost."""


class Noise(NamedTuple):
    """An item carries a tag at one rate if the tag belongs to its group, and at a lower one if not."""

    belongs: Mask
    """By group and tag."""
    own_rate: float
    stray_rate: float

    @property
    def of_missing(self) -> float:
        """The evidence against a group when an item lacks one of its tags, in nats."""
        return log((1 - self.stray_rate) / (1 - self.own_rate))

    @property
    def of_stray(self) -> float:
        """The same when an item has a tag that the group lacks."""
        return log(self.own_rate / self.stray_rate)


def estimate_noise(tags: Mask, groups: Indices, count: int) -> Noise:
    """Fit a mixture of two binomials to how often each group carries each tag."""
    members = np.eye(count)[groups].T
    present, sizes = members @ tags, members.sum(axis=1, keepdims=True)

    def rate(weights: Values) -> float:
        return float((weights * present).sum() / max((weights * sizes).sum(), 1e-9))

    belongs = (present >= sizes * max(tags.mean(), _RAREST)).astype(float)
    for _ in range(_ROUNDS):
        stray_rate = float(np.clip(rate(1 - belongs), _RAREST, 1 - 3 * _RAREST))
        own_rate = float(np.clip(rate(belongs), stray_rate + _RAREST, 1 - _RAREST))
        noise = Noise(belongs > 0.5, own_rate, stray_rate)
        prior = log((belongs.sum() + 1) / ((1 - belongs).sum() + 1))
        log_odds = prior + present * noise.of_stray - (sizes - present) * noise.of_missing
        before, belongs = belongs, (1 + np.tanh(log_odds / 2)) / 2
        if np.abs(belongs - before).max() < 1e-3:
            break
    return noise._replace(belongs=belongs > 0.5)


def flip_losses(tags: Mask, groupings: Sequence[Indices], count: int, tag_weight: float) -> Losses:
    """A flip costs the evidence that it discards, so unreliable tags count for little."""
    noises = [estimate_noise(tags, groups, count) for groups in groupings]
    evidence = np.median([(noise.of_missing, noise.of_stray) for noise in noises], axis=0)
    adding, removing = (evidence * _COST_OF_A_NAT * tag_weight).tolist()
    # Keeping a tag against its group's weights costs twice the tag loss, and a flip must cost less than that.
    return Losses(max(adding, removing) / 1.5, adding, removing)
