"""What a scene says of who is who: how close in time two appearances are, and whether their clothes and hair agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from castline.cast.state import Cast
from castline.cast.state.records import Appearance
from castline.likeness import cues
from castline.likeness.evidence import Array, Indices
from castline.likeness.rule import Number
from castline.tuning import Cues


@dataclass(frozen=True)
class Scene:
    """Pairs of appearances that follow each other closely in one stream. Every array has an entry for each pair."""

    later: Indices
    earlier: Indices
    nearness: Array
    """From 1 for the same moment, fading with the time between them."""
    cosines: dict[str, tuple[Indices, Array]]
    """For each cue, the pairs in which both have it, and their cosines."""

    @classmethod
    def of(cls, cast: Cast, appearances: Sequence[Appearance], later: Indices, earlier: Indices) -> Self:
        ends = np.array([appearance.end for appearance in appearances])
        fades = np.abs(ends[later] - ends[earlier]) / cast.tuning.scene.seconds
        described, cosines = [appearance.cues for appearance in appearances], {}
        for cue in sorted(set().union(*described)):
            rows = cues.directions(described, cue)
            has_it = np.vecdot(rows, rows) > 0
            pairs = np.flatnonzero(has_it[later] & has_it[earlier])
            cosines[cue] = pairs, np.vecdot(rows[later[pairs]], rows[earlier[pairs]])
        return cls(later, earlier, np.exp(-np.minimum(fades, 20), dtype=np.float32), cosines)

    def cue_odds(self, cast: Cast, stream: str) -> Array:
        """The odds that each pair is one person, by its cues alone."""
        odds, limits = np.zeros(len(self.later), np.float32), cast.tuning.cues
        for cue, (pairs, cosines) in self.cosines.items():
            weight = limits.hair_weight if cue.startswith("hair") else 1.0
            odds[pairs] += weight * cues.log_odds(cast.streams[stream].cue_counts.get(cue), cosines, limits)
        return np.exp(odds)


def pooled(ratios: Number, nearness: Number, limits: Cues) -> Number:
    """The log-odds that cues give for a person, from sums over pairs with them: of nearness, and of it times the odds.

    Odds are averaged, not their logarithms, since one camera's view need only match that camera's. Someone who is
    hardly in the scene may have changed, and their odds tend to even.
    """
    log_odds: Number = np.log((ratios + limits.half_presence) / (nearness + limits.half_presence))
    return log_odds


@cache
def successive_pairs(count: int, reach: int) -> tuple[Indices, Indices]:
    """Each of so many rows, with each of the `reach` before it."""
    later, steps = np.divmod(np.arange(count * reach), reach)
    exists = later > steps
    return later[exists], (later - steps - 1)[exists]
