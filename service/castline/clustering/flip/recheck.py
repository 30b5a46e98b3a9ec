"""Places each item again, by what the other items say of its features and its tags.

Where groups overlap, a wide margin can be had only by cutting through the overlap, against the tags. On a small set the
kernel always finds such a cut. So here the tags are the judge of the features: these count for as much as they predict
the tags of an item that was left out.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import log_softmax, logsumexp, softmax, xlogy

from castline.clustering.arrays import Indices, Mask, Values, Vectors
from castline.clustering.flip.features import squared_distances, standardised
from castline.clustering.flip.left_out import LeftOut
from castline.clustering.flip.noise import estimate_noise

_ROUNDS = 4
_USUAL_TRUST = np.array([2.0, 2.0])
_PULL = 0.3
"""Towards the usual trust, for when the tags cannot tell."""


class _Fit(NamedTuple):
    likelihood: float
    """The logarithm of the chance of all tags, given the features."""
    by_features: Values
    by_tags: Values
    """Both are log odds, by item and group."""


class Recheck:
    def __init__(self, vectors: Vectors, left_out: LeftOut, tags: Mask, count: int) -> None:
        self._points, self._left_out, self._tags, self._count = standardised(vectors), left_out, tags, count

    def costs(self, solved: Indices, others: Iterable[Indices], tag_weight: float) -> Values | None:
        """By item and group of `solved`, from whichever start ends best. None if the tags tell nothing."""
        best = max(map(self._fitted, [solved, *others]), key=self._merit)
        if best.likelihood < self._by_chance():
            return None
        odds = log_softmax(best.by_features + tag_weight * best.by_tags, axis=1)
        _, order = linear_sum_assignment(np.eye(self._count)[solved].T @ np.exp(odds), maximize=True)
        return np.asarray(-odds[:, order])

    def _merit(self, fit: _Fit) -> float:
        """Among many starts one fits the tags' noise, so tight groups count too, as if there were one feature."""
        _, spread = self._distances(np.eye(self._count)[(fit.by_features + fit.by_tags).argmax(axis=1)])
        return float(fit.likelihood - len(self._tags) / 2 * np.log(spread))

    def _by_chance(self) -> float:
        """The likelihood with no groups at all, and what fitting each group's tags to mere noise would add."""
        rates = self._tags.mean(axis=0)
        alone = len(self._tags) * (xlogy(rates, rates) + xlogy(1 - rates, 1 - rates)).sum()
        return float(alone + self._count * len(rates) / 2)

    def _fitted(self, groups: Indices) -> _Fit:
        """Expectation-maximisation, in which `shares` is each item's chance of being in each group."""
        shares = np.eye(self._count)[groups]
        for _ in range(_ROUNDS):
            others = shares.sum(axis=0) + 1 - shares
            fit = _trusted(self._clues(shares), np.log(others), self._by_tags(shares.argmax(axis=1)))
            shares = softmax(fit.by_features + fit.by_tags, axis=1)
        return fit

    def _by_tags(self, groups: Indices) -> Values:
        noise = estimate_noise(self._tags, groups, self._count)
        rates = np.where(noise.belongs, noise.own_rate, noise.stray_rate)
        return np.asarray(self._tags @ np.log(rates / (1 - rates)).T + np.log(1 - rates).sum(axis=1))

    def _clues(self, shares: Values) -> Values:
        """By item, group and clue: the kernel's score, and nearness to the group's centre, which needs fewer items."""
        sizes, (distances, spread) = shares.sum(axis=0) + 1, self._distances(shares)
        without_itself = distances * (sizes / (sizes - shares)) ** 2
        return np.stack([self._left_out.predict(shares - shares.mean(axis=0)), -without_itself / spread], axis=-1)

    def _distances(self, shares: Values) -> tuple[Values, float]:
        """Squared, to each group's centre, and their mean within the groups. An empty group lies at the middle."""
        distances = squared_distances(self._points, shares.T @ self._points / (shares.sum(axis=0) + 1)[:, None])
        return distances, float((distances * shares).sum() / len(shares))


def _trusted(clues: Values, by_size: Values, by_tags: Values) -> _Fit:
    """Give each clue the weight under which the tags are likeliest."""

    def surprise(trust: Values) -> tuple[float, Values]:
        before = log_softmax(clues @ trust + by_size, axis=1)
        likelihoods = logsumexp(before + by_tags, axis=1, keepdims=True)
        moved, strayed = np.exp(before + by_tags - likelihoods) - np.exp(before), trust - _USUAL_TRUST
        slope = 2 * _PULL * strayed - np.tensordot(moved, clues, 2)
        return float(_PULL * strayed @ strayed - likelihoods.sum()), slope

    best = minimize(surprise, _USUAL_TRUST, jac=True, bounds=[(0, None)] * len(_USUAL_TRUST))
    return _Fit(-float(best.fun), clues @ best.x + by_size, by_tags)
