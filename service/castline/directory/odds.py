"""The odds that two lots of evidence show one human.

Among n identities, the luckiest stranger reaches a cosine of about `tanh(spread * (a + b * ln n))`. The odds are even
there, and their logarithm rises in a straight line with the cosine.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castline.directory.calibration import Calibration, steadied
from castline.directory.records import Member
from castline.likeness.evidence import QUALITY, WEIGHT, Array, project
from castline.tuning import Linking


def rows_of(members: Sequence[Member]) -> Array:
    return np.array([each.evidence[0] for each in members if each.evidence is not None])


def as_vote(row: Array, limits: Linking) -> Array:
    """With a weight of at most 1: hours in one studio are still one light and one camera."""
    return np.asarray(row / np.float32(row.item(WEIGHT) + limits.half_vote))


def votes_of(members: Sequence[Member], limits: Linking) -> Array:
    rows = rows_of(members)
    return rows / (rows[:, WEIGHT:] + np.float32(limits.half_vote))


def pooled(members: Sequence[Member], limits: Linking) -> Array:
    """One row for them all, whose weight is about their number."""
    if len(members) == 1 and (evidence := members[0].evidence) is not None:
        return as_vote(evidence[0], limits)
    return np.asarray(votes_of(members, limits).sum(axis=0))


class Faces(NamedTuple):
    directions: Array
    shared: Array
    """The cosine of two faces is the dot product of their `directions`, less the product of their `shared`."""
    variance: Array
    """Of their cosines with strangers."""
    agreement: Array
    """1 for one picture, however often it was shown, and about 0.75 for the mean of many different ones."""
    fame: Array
    """Someone who is on many channels is likelier to turn up on another. In log-odds."""

    def at(self, places: slice | list[int]) -> "Faces":
        return Faces(*(column[places] for column in self))


class Odds:
    def __init__(self, calibration: Calibration, limits: Linking) -> None:
        self._calibration, self._limits = calibration, limits
        self._variance = max(calibration.spread**2, 1 / calibration.centre.shape[1])
        self._usually_along = float((np.vecdot(calibration.axes, calibration.axes) ** 2).sum())
        crowd = calibration.identities + self._limits.unseen_identities
        self._lucky_spreads = self._limits.spreads + self._limits.spreads_by_size * math.log(crowd)

    def faces(self, rows: Array) -> Faces:
        calibration, limits = self._calibration, self._limits
        faces = steadied(project(rows, calibration.centre), calibration.fickle)
        length = np.vecdot(faces, faces) + np.float32(1e-9)  # Of the mean, as `project` scales a face.
        own = np.maximum(length * length - calibration.shared, limits.least_own * (1 - calibration.shared))
        directions = faces * np.sqrt(length / own)[:, None]
        along = directions @ calibration.axes.T
        variance = self._variance + limits.axis_gain * (np.vecdot(along, along) - self._usually_along)
        poorness = np.maximum(limits.poor_from - rows[:, QUALITY] / rows[:, WEIGHT], 0)
        # A light row is a few faces of one scene. If they differ, that is noise and not a range of poses.
        least_agreement = limits.least_agreement / rows[:, WEIGHT].clip(limits.least_agreement, 1)
        return Faces(
            directions,
            shared=np.sqrt(calibration.shared / own),
            variance=np.maximum(variance, self._variance / 2) * (1 + limits.poor_gain * poorness),
            agreement=np.maximum(np.sqrt(own / (1 - calibration.shared)), least_agreement),
            fame=limits.fame * np.log(rows[:, WEIGHT].clip(1, limits.most_fame), dtype=np.float32),
        )

    def cosines(self, some: Faces, others: Faces) -> Array:
        """Row by row, on a scale where strangers average 0. Either side may be a single row."""
        return np.asarray(np.minimum(np.vecdot(some.directions, others.directions) - some.shared * others.shared, 1))

    def log_odds(self, some: Faces, others: Faces) -> Array:
        by_luck = np.tanh(self._lucky_spreads * np.sqrt((some.variance + others.variance) / 2))
        # Averaging takes out pose and light, so two means of one human must be closer than two pictures.
        of_one_human = self._limits.least_likeness / (some.agreement * others.agreement)
        lead = self.cosines(some, others) - np.minimum(np.maximum(by_luck, of_one_human), self._limits.most_needed)
        return np.asarray(self._limits.steepness * lead + some.fame + others.fame)

    def cosine(self, first: Array, second: Array) -> float:
        return self.cosines(self.faces(first[None]), self.faces(second[None])).item()

    def between(self, first: Array, second: Array) -> float:
        """The log-odds for two rows."""
        return self.log_odds(self.faces(first[None]), self.faces(second[None])).item()

    def chance(self, first: Array, second: Array) -> float:
        return chance_of(self.between(first, second))


def chance_of(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -100)))
