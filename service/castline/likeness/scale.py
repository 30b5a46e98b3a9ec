"""A calibration put to use: it turns evidence into faces, and says which similarities count as a match."""

import math

from castline.likeness import evidence
from castline.likeness.calibration import Calibration
from castline.likeness.evidence import QUALITY, WEIGHT, Array
from castline.tuning import Tuning


class Scale:
    def __init__(self, calibration: Calibration, tuning: Tuning, strictness: float = 0.5) -> None:
        self.tuning = tuning
        self._centre, self._stranger_cosine = calibration.centre, calibration.stranger_cosine
        self.known = calibration.strangers_are != "unknown"
        """Until the scale is known, no likeness is trusted to overrule a cannot-link."""
        self.knows_strangers = calibration.strangers_are in ("far", "close")

        (count, total, squares), limits = calibration.strangers, tuning.floor
        self._mean = total / (count + limits.prior_pairs)
        scatter = squares - total * total / count if count else 0.0
        self._spread = math.sqrt((scatter + limits.prior_pairs * limits.prior_spread**2) / (count + limits.prior_pairs))
        likeliest_stranger = self._spread * _best_of(min(calibration.people, limits.small_cast) + 2)
        by_chance = limits.chance_spreads / math.sqrt(self._centre.shape[1] or math.inf)
        floor = min(self._mean + max(likeliest_stranger, by_chance, limits.lowest), limits.highest)
        self.floor = floor + (strictness - 0.5) * limits.strictness_range * (1 - floor)
        """The least similarity that is a match: what the likeliest of the cast's strangers would reach by chance."""
        self.look_level = self.level(tuning.rule.look_match)
        self.least_likeness = self.beyond_strangers(tuning.rule.least_spreads)

    def project(self, rows: Array) -> Array:
        """Turn rows of evidence into faces, whose dot product is their similarity."""
        return evidence.project(rows, self._centre)

    def project_one(self, row: Array) -> Array:
        return evidence.project_one(row, self._centre)

    def plainly_alike(self, first: Array, second: Array) -> bool:
        """A quick test that spares the projection: two rows are far closer than strangers."""
        cosine = float(first[:QUALITY] @ second[:QUALITY]) / float(first[WEIGHT] * second[WEIGHT])
        return 1 - cosine < self.tuning.embedder.much_closer * (1 - self._stranger_cosine)

    def level(self, match: float) -> float:
        """The similarity of a match, where 0 is the floor and 1 is the very same face."""
        return self.floor + match * (1 - self.floor)

    def beyond_strangers(self, spreads: float) -> float:
        """The similarity that lies so many standard deviations above strangers' mean."""
        return self._mean + spreads * self._spread

    def crowding(self, people: int) -> float:
        """How much more a match needs when it is picked from so many people, whose best stranger grows with them."""
        small_cast = self.tuning.floor.small_cast
        return self._spread * (_best_of(max(people, small_cast)) - _best_of(small_cast))


def _best_of(count: int) -> float:
    """About how many standard deviations above their mean the best of so many strangers lies."""
    return math.sqrt(2 * math.log(count))
