"""Learns the embedder's scale from the cast, so that one set of thresholds serves any model.

All faces share a part of their embedding, and poor faces share more. That part is fitted as a line in quality, and
taken off. Cannot-linked pairs then show how alike strangers are, which sets the floor that a match must clear.
"""

import math

import numpy as np

from castline.cast.evidence import GOOD, QUALITY, WEIGHT, Array, Indices
from castline.cast.kinship import MUCH_CLOSER, PRIOR_KINSHIP, SPREAD_MODELS, fit_kinship
from castline.cast.records import Scale
from castline.cast.state import State
from castline.settings import Settings

PRIOR_SPREAD, PRIOR_PAIRS = 0.11, 45.0
"""The standard deviation of strangers' similarity before any is seen, and how many pairs that belief is worth."""
KEPT_PAIRS = 0.5
"""The weight that earlier pairs keep at each fit, since they were measured from an older centre."""
SHOWN_TWICE = 0.75
"""A cannot-linked pair this similar is left out as one person."""
LOWEST_FLOOR, HIGHEST_FLOOR = 0.34, 0.75
SMALL_CAST = 40
"""The floor keeps out the likeliest of up to so many strangers. A larger cast adds `crowding` for absent people."""
STRICTNESS_RANGE = 0.4
BALANCE = 0.6
"""A person's n-th appearance weighs n to the minus this in the centre."""
SLOPE_RIDGE = 0.4


class Calibration:
    def __init__(self, state: State, settings: Settings, dimension: int) -> None:
        self._state, self._settings = state, settings
        if not state.scales:
            moments, centre = np.zeros((2, dimension + 2)), np.zeros((2, dimension), np.float32)
            strangers_are = "far" if state.header.model in SPREAD_MODELS else "unknown"
            state.scales.add(0, Scale(moments, centre, PRIOR_KINSHIP, strangers_are))
        self._scale = state.scales[0]
        self._set_floor()

    @property
    def known(self) -> bool:
        """Until the scale is known, no likeness is trusted to overrule a cannot-link."""
        return self._scale.strangers_are != "unknown"

    @property
    def knows_strangers(self) -> bool:
        return self._scale.strangers_are in ("far", "close")

    @property
    def version(self) -> int:
        """Faces that were projected under another version are stale."""
        return self._scale.fitted_at

    def project(self, evidence: Array) -> Array:
        """Turn rows of evidence into faces, whose dot product is their similarity.

        For the centred means `a` and `b` that is `a·b / sqrt(‖a‖‖b‖)`, half-way between their cosine and average
        linkage. Each row's result is the same in any batch, which a restore relies on.
        """
        means = evidence / evidence[:, WEIGHT:]
        embeddings = means[:, :QUALITY]
        faces: Array = embeddings - self._scale.centre[0]
        faces -= means[:, QUALITY:WEIGHT] * self._scale.centre[1]
        length = np.vecdot(faces, faces)
        member_length = length + np.abs(1 - np.vecdot(embeddings, embeddings))
        faces /= np.sqrt(np.sqrt(length * member_length + 1e-12))[:, None]
        return faces

    def plainly_alike(self, first: Array, second: Array) -> bool:
        """A quick test that spares the projection: two rows are far closer than strangers."""
        cosine = float(first[:QUALITY] @ second[:QUALITY]) / float(first[WEIGHT] * second[WEIGHT])
        return 1 - cosine < MUCH_CLOSER * (1 - self._scale.kinship)

    def level(self, match: float) -> float:
        """The similarity of a match, on the scale where 0 is the floor and 1 is the very same face."""
        return self.floor + match * (1 - self.floor)

    def beyond_strangers(self, spreads: float) -> float:
        """The similarity that lies so many standard deviations above strangers' mean."""
        return self._mean + spreads * self._spread

    def crowding(self) -> float:
        """How much more a match needs when it is picked from the whole cast, whose best stranger grows with it."""
        return self._spread * (_best_of(max(len(self._state.people), SMALL_CAST)) - _best_of(SMALL_CAST))

    def observe(self, evidence: Array, novelty: float, times_seen: int) -> None:
        """Count a face towards the centre: less for someone often seen, or the centre would be the anchor's face."""
        row = evidence * (novelty * times_seen**-BALANCE / evidence[WEIGHT])
        self._scale.moments[0] += row
        self._scale.moments[1] += row * (evidence[QUALITY] / evidence[WEIGHT])
        self._state.scales.touch(0)

    def due(self) -> bool:
        fitted_at = self._scale.fitted_at
        return self._state.header.tracks > fitted_at + min(fitted_at // 16, 2000)

    def fit(self, evidence: Array, apart: Indices) -> None:
        """Learn from a window's appearances, and the pairs of them that are cannot-linked."""
        scale = self._scale
        scale.fitted_at = self._state.header.tracks
        scale.people = len(self._state.people)
        self._state.scales.touch(0)
        fit_kinship(scale, evidence, apart)
        self._fit_centre()
        faces = self.project(evidence)
        similarities = np.vecdot(faces[apart[:, 0]], faces[apart[:, 1]])
        similarities = similarities[similarities < SHOWN_TWICE]
        if len(similarities) and self.knows_strangers:
            seen = len(similarities), float(similarities.sum()), float(similarities @ similarities)
            count, total, squares = (KEPT_PAIRS * old + new for old, new in zip(scale.strangers, seen, strict=True))
            scale.strangers = count, total, squares
        self._set_floor()

    def _fit_centre(self) -> None:
        scale = self._scale
        weight = scale.moments[0, WEIGHT]
        if weight == 0:
            return
        mean = scale.moments[0] / weight
        covariance = scale.moments[1] - scale.moments[0] * mean[QUALITY]
        slope, free_slope = (covariance[:QUALITY] / (covariance[QUALITY] + ridge) for ridge in (SLOPE_RIDGE, 0.05))
        good = mean[:QUALITY] + free_slope * (GOOD - mean[QUALITY])
        # The mean of a few people is mostly their own faces. Keep only as much of it as strangers have in common, and
        # take the rest out of the slope too, or every poor face would be drawn towards these people.
        length = good @ good + 1e-9
        common = np.clip(scale.kinship / length, 0, 1)
        slope -= (1 - common) * good * (slope @ good) / length
        scale.centre = np.array([common * good - slope * GOOD, slope], np.float32)

    def _set_floor(self) -> None:
        count, total, squares = self._scale.strangers
        self._mean = total / (count + PRIOR_PAIRS)
        scatter = squares - total * total / count if count else 0.0
        self._spread = math.sqrt((scatter + PRIOR_PAIRS * PRIOR_SPREAD**2) / (count + PRIOR_PAIRS))
        likeliest_stranger = self._spread * _best_of(min(self._scale.people, SMALL_CAST) + 2)
        floor = min(self._mean + max(likeliest_stranger, LOWEST_FLOOR), HIGHEST_FLOOR)
        self.floor = floor + (self._settings.strictness - 0.5) * STRICTNESS_RANGE * (1 - floor)


def _best_of(count: int) -> float:
    """About how many standard deviations above their mean the best of so many strangers lies."""
    return math.sqrt(2 * math.log(count))
