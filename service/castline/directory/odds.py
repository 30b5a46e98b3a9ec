"""The odds that two lots of evidence show one human."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castline.directory.calibration import Calibration
from castline.directory.records import Member
from castline.likeness.evidence import WEIGHT, Array, project
from castline.tuning import Linking


def rows_of(members: Sequence[Member]) -> Array:
    return np.array([each.evidence[0] for each in members if each.evidence is not None])


def votes_of(members: Sequence[Member], limits: Linking) -> Array:
    """Their rows, with a weight of at most 1 each: hours in one studio are still one light and one camera."""
    rows = rows_of(members)
    return rows / (rows[:, WEIGHT:] + np.float32(limits.half_vote))


def pooled(members: Sequence[Member], limits: Linking) -> Array:
    """One row for them all."""
    if len(members) == 1 and (evidence := members[0].evidence) is not None:
        return np.asarray(evidence[0])
    return np.asarray(votes_of(members, limits).sum(axis=0))


class Faces(NamedTuple):
    directions: Array
    """The dot product of two is their cosine, plus the product of their `shared`."""
    shared: Array
    agreement: Array
    """1 for a single picture, however often it was shown, and less for the mean of many different ones."""
    variance: Array
    """Of their cosines with strangers."""

    def at(self, places: slice | list[int]) -> "Faces":
        return Faces(*(column[places] for column in self))


class Odds:
    def __init__(self, calibration: Calibration, limits: Linking) -> None:
        self._calibration, self._limits = calibration, limits
        self._variance = max(calibration.spread**2, 1 / calibration.centre.shape[1])
        crowd = calibration.identities + limits.unseen_identities
        self._spreads = limits.spreads + limits.spreads_by_size * math.log(crowd)

    def faces(self, rows: Array) -> Faces:
        calibration = self._calibration
        faces = project(rows, calibration.centre)
        length = np.vecdot(faces, faces) + np.float32(1e-9)
        own = np.maximum(length * length - calibration.shared, 0.2 * (1 - calibration.shared))
        directions = faces * np.sqrt(length / own)[:, None]
        along = directions @ calibration.axes.T
        usual = float(np.vecdot(calibration.axes, calibration.axes) @ np.vecdot(calibration.axes, calibration.axes))
        variance = np.maximum(self._variance + self._limits.hub * (np.vecdot(along, along) - usual), self._variance / 2)
        return Faces(directions, np.sqrt(calibration.shared / own), np.sqrt(own / (1 - calibration.shared)), variance)

    def cosines(self, some: Faces, others: Faces) -> Array:
        """Row by row, on a scale where strangers average 0. Either side may be a single row."""
        return np.asarray(np.minimum(np.vecdot(some.directions, others.directions) - some.shared * others.shared, 1))

    def log_odds(self, some: Faces, others: Faces) -> Array:
        """Zero where the two are as likely to be one human as the luckiest pair of strangers in the directory."""
        limits = self._limits
        by_luck = np.tanh(self._spreads * np.sqrt((some.variance + others.variance) / 2))
        lead = self.cosines(some, others) - np.minimum(by_luck, limits.most_needed)
        return np.asarray(
            limits.steepness * lead - limits.fame * np.log(others.agreement) - limits.fame2 * np.log(some.agreement)
        )


def chance_of(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -100)))
