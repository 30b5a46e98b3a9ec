"""Turns the odds for each of some identities into chances, which allow for the others."""

import math
from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from castline.directory.odds import Odds, chance_of
from castline.likeness.evidence import Array

MOST_RIVALS = 4
NEGLIGIBLE = -4.0
"""Log-odds under this change another's chance by less than 2%."""


class Ranked(NamedTuple):
    identity: str
    chance: float


class Ranking:
    """Some identities, by how well a row of evidence matches theirs."""

    def __init__(self, odds: Odds, row: Array, candidates: Mapping[str, Array]) -> None:
        self._odds, self._identities, self._rows = odds, list(candidates), np.array([*candidates.values(), row])
        self._faces = odds.faces(self._rows)
        log_odds = odds.log_odds(self._faces.at([-1]), self._faces)[:-1]
        self._log_odds: list[float] = log_odds.tolist()
        self._order: list[int] = np.argsort(-log_odds, kind="stable").tolist()
        self._plausible = self._order[: np.count_nonzero(log_odds > NEGLIGIBLE)]

    def likeliest(self, limit: int) -> list[Ranked]:
        """By the faces alone."""
        return self._ranked(self._order[:limit], self._plausible[:MOST_RIVALS], lambda first, second: True)

    def plausible(self) -> list[str]:
        return [self._identities[place] for place in self._plausible[:MOST_RIVALS]]

    def contenders(self, is_open: Callable[[str], bool], may_unite: Callable[[str, str], bool]) -> list[Ranked]:
        """The few that have a chance, of those that the row may join."""
        rivals = list(islice((place for place in self._plausible if is_open(self._identities[place])), MOST_RIVALS))
        return self._ranked(rivals, rivals, may_unite)

    def _ranked(self, places: list[int], rivals: list[int], may_unite: Callable[[str, str], bool]) -> list[Ranked]:
        """A match with two identities halves the chance of each, unless they are one human who is not yet united."""
        found = []
        for place in places:
            identity, others, against = self._identities[place], [each for each in rivals if each != place], 1.0
            as_one = self._with_the_row(place, others) if others and place in rivals else [-math.inf] * len(others)
            for other, log_odds in zip(others, as_one, strict=True):
                may_be_one = log_odds > NEGLIGIBLE and may_unite(identity, self._identities[other])
                against += math.exp(self._log_odds[other]) * (chance_of(-log_odds) if may_be_one else 1)
            found.append(Ranked(identity, chance_of(self._log_odds[place] - math.log(against))))
        return sorted(found, key=lambda each: -each.chance)

    def _with_the_row(self, place: int, others: list[int]) -> list[float]:
        """The log-odds that others are the human whom this candidate and the row would make."""
        joined = self._odds.faces(self._rows[[place, -1]].sum(axis=0, keepdims=True))
        log_odds: list[float] = self._odds.log_odds(joined, self._faces.at(others)).tolist()
        return log_odds
