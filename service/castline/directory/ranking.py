"""Turns the odds for each of some identities into chances, which allow for the others."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from castline.directory.odds import Odds, chance_of
from castline.likeness.evidence import WEIGHT, Array

_RIVALS, _NEGLIGIBLE = 4, -4.0


class Ranked(NamedTuple):
    identity: str
    chance: float


def rank(
    odds: Odds,
    row: Array,
    candidates: Mapping[str, Array],
    limit: int,
    are_two: Callable[[str, str], bool] = lambda first, second: False,
) -> list[Ranked]:
    """The likeliest of the candidates for a row of evidence.

    A face that matches two identities halves the chance of each, unless the two are one human whom the directory
    has not yet united. `are_two` says whether that is ruled out.
    """
    if not candidates:
        return []
    names, rows = list(candidates), np.array([*candidates.values(), row])
    faces = odds.faces(rows)
    log_odds = odds.log_odds(faces.at(slice(-1, None)), faces)[:-1]
    order = np.argsort(-log_odds, kind="stable").tolist()
    rivals, found = [index for index in order[:_RIVALS] if log_odds[index] > _NEGLIGIBLE], []
    for index in order[:limit]:
        against = 1.0
        if others := [rival for rival in rivals if rival != index]:
            # If the row is this candidate's, it is evidence on whether a rival is the same human too.
            are_one = [-math.inf] * len(others)
            if index in rivals:
                joined = odds.faces((rows[index] / rows[index, WEIGHT] + row / row[WEIGHT])[None])
                are_one = odds.log_odds(joined, faces.at(others)).tolist()
            for rival, one in zip(others, are_one, strict=True):
                share = 1.0 if one < _NEGLIGIBLE or are_two(names[index], names[rival]) else chance_of(-one)
                against += share * math.exp(log_odds[rival])
        found.append(Ranked(names[index], chance_of(float(log_odds[index]) - math.log(against))))
    return sorted(found, key=lambda each: -each.chance)
