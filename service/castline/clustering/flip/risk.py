"""The model, the mis-clustering cost of Eq. 3, and the risk of Eq. 2 with its subgradient of Eq. 4.

An item with features `x` and tags `t`, written as ±1/2, scores `u[y] @ x + v[y] @ t` in group `y`. The loss is 1 for
another group, and within the same group `tag_loss` for each tag that differs.

What becomes of a tag depends only on its group's weight and on whether it was given. So the inferences are worked out
in tables by (absent or present, group, tag), and one matrix product sums a table over every item's tags.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castline.clustering.arrays import Indices, Mask, Values, Vectors
from castline.clustering.flip.assignment import assign_within_bounds

_GIVEN = np.array([-0.5, 0.5])[:, None, None]


class Losses(NamedTuple):
    tag_loss: float
    adding: float
    """The cost of a flip that adds a tag."""
    removing: float


class Inference(NamedTuple):
    """Eq. 3, by item and group."""

    costs: Values
    rivals: Indices
    """The group of the labelling that violates the margin most. It is the same group if only the tags differ."""
    against_own: Mask
    """Whether the tags were refined against such a labelling of the same group."""
    refinements: Values
    """Two tables of refined tags: against another group, and against the same."""


@dataclass(frozen=True)
class Problem:
    """The weights are one flat vector, with a row of `u[y]` and `v[y] / tag_scale` for each group."""

    features: Vectors
    tags: Values
    groups: int
    smallest: int
    largest: int
    losses: Losses
    tag_scale: float

    def infer(self, weights: Values) -> Inference:
        """Find the worst violator of the given tags, refine the tags against it, then find theirs exactly."""
        of_features, of_tags = self._split(weights)
        tag_loss, adding, removing = self.losses
        scores = self.features @ of_features.T
        best_other, other_group = _best_of_the_others(scores + np.abs(of_tags).sum(axis=1) / 2 + 1)

        def violations(tags: Values) -> tuple[Values, Values]:
            """By how much another group, and other tags in this group, outscore these tags once the loss is added."""
            by_group = best_other - scores - self._total(of_tags * tags)
            return by_group, self._total(np.maximum(tag_loss - 2 * of_tags * tags, 0))

        against_own = np.less_equal(*violations(_GIVEN))
        support, flip_cost = 2 * of_tags * _GIVEN, np.where(_GIVEN > 0, removing, adding)
        costs, stays, refinements = [], [], []
        for saved_loss in 0, np.where(support < tag_loss, tag_loss, -tag_loss):
            flipped = saved_loss - support > flip_cost
            refinements.append(np.where(flipped, -_GIVEN, _GIVEN))
            by_group, by_tags = violations(refinements[-1])
            costs.append(np.maximum(by_group, by_tags) + self._total(np.where(flipped, flip_cost, 0)))
            stays.append(by_tags >= by_group)
        rivals = np.where(np.choose(against_own, stays), np.arange(self.groups), other_group)
        return Inference(np.choose(against_own, costs), rivals, against_own, np.array(refinements))

    def assign(self, inference: Inference) -> Indices:
        return assign_within_bounds(inference.costs, self.smallest, self.largest)

    def refined(self, inference: Inference, groups: Indices) -> Values:
        """Each item's tags, as refined for the group that it is in."""
        table = inference.against_own[np.arange(len(groups)), groups].astype(np.intp)
        if_absent, if_present = inference.refinements[table, :, groups].swapaxes(0, 1)
        return np.asarray(np.where(self.tags > 0, if_present, if_absent))

    def risk(self, weights: Values) -> tuple[float, Values]:
        """The mean cost of the best assignment, and its subgradient."""
        inference = self.infer(weights)
        items, groups = np.arange(len(self.tags)), self.assign(inference)
        rivals, refined = inference.rivals[items, groups], self.refined(inference, groups)
        tag_loss = self.losses.tag_loss * (rivals == groups)[:, None]
        violating = np.copysign(0.5, self._split(weights)[1][rivals] - 2 * tag_loss * refined)
        own, rival = np.eye(self.groups)[groups].T, np.eye(self.groups)[rivals].T
        slope = np.hstack([(rival - own) @ self.features, (rival @ violating - own @ refined) * self.tag_scale])
        return float(inference.costs[items, groups].mean()), slope.ravel() / len(items)

    def weights(self, of_features: Values, of_tags: Values) -> Values:
        return np.hstack([of_features, of_tags / self.tag_scale]).ravel()

    def _split(self, weights: Values) -> tuple[Values, Values]:
        of_features, of_tags = np.hsplit(weights.reshape(self.groups, -1), [self.features.shape[1]])
        return of_features, of_tags * self.tag_scale

    def _total(self, table: Values) -> Values:
        """By item and group, the sum of the table's entries for the item's given tags."""
        if_absent, if_present = table
        return np.asarray(self.tags @ (if_present - if_absent).T + (if_present + if_absent).sum(axis=1) / 2)


def _best_of_the_others(scores: Values) -> tuple[Values, Indices]:
    """For each cell, the highest score in the rest of its row, and that score's column."""
    is_best = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
    rest = np.where(is_best, -np.inf, scores)
    return (
        np.where(is_best, rest.max(axis=1, keepdims=True), scores.max(axis=1, keepdims=True)),
        np.where(is_best, rest.argmax(axis=1, keepdims=True), scores.argmax(axis=1, keepdims=True)),
    )
