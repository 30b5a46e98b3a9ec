"""Learns the embedder's scale from the cast, so that one set of thresholds serves any model.

All faces share a part of their embedding, and poor faces share more. That part is fitted as a line in quality, and
taken off. Cannot-linked pairs then show how alike strangers are, which sets the floor that a match must clear.
"""

import math

import numpy as np

from castline.cast.evidence import ASSUMED_QUALITY, CLEAR, QUALITY, WEIGHT, Array, Indices
from castline.cast.records import Scale
from castline.cast.state import State
from castline.settings import Settings

PRIOR_KINSHIP = 0.05
PRIOR_SPREAD, PRIOR_PAIRS = 0.11, 20.0
FLOOR_BASE, FLOOR_SPREADS, FLOOR_MEAN = 0.1, 2.0, 1.0
SLOPE_RIDGE = 0.1
BALANCE = 0.7
SHRINK = 1.0
STRICTNESS_RANGE = 0.4
FORGET = 0.7
FAR_APART = 0.5
IDENTICAL = 0.999
RECURRING = 0.6
CLOSE_MODEL = 0.25
SEVERAL_PEOPLE = 4
CENTRED_MODELS = ("sface", "mobilefacenet")
"""Strangers are known to be far apart under these, so close faces are one person."""


class Calibration:
    def __init__(self, state: State, settings: Settings, dimension: int) -> None:
        self._state, self._settings = state, settings
        if not state.scales:
            moments, centre = np.zeros((2, dimension + 2)), np.zeros((2, dimension), np.float32)
            known = state.header.model in CENTRED_MODELS
            state.scales.add(0, Scale(moments, centre, known=known, kinship=PRIOR_KINSHIP))
        self._scale = state.scales[0]
        self._set_floor()

    @property
    def known(self) -> bool:
        return self._scale.known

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
        faces = embeddings - self._scale.centre[0]
        faces -= means[:, QUALITY:WEIGHT] * self._scale.centre[1]
        length = np.vecdot(faces, faces)
        member_length = length + np.abs(1 - np.vecdot(embeddings, embeddings))
        faces /= np.sqrt(np.sqrt(length * member_length + 1e-12))[:, None]
        return faces

    def level(self, match: float) -> float:
        """The similarity of a match, on the scale where 0 is the floor and 1 is the very same face."""
        return self.floor + match * (1 - self.floor)

    def crowding(self) -> float:
        """How much more a match needs when it is picked from the whole cast, whose best stranger grows with it."""
        expected_best = self._mean + self._spread * math.sqrt(2 * math.log(len(self._state.people) + 1))
        return max(0.0, expected_best - self.floor)

    def observe(self, evidence: Array, novelty: float, earlier_appearances: int) -> None:
        """Count a face towards the centre: less for someone often seen, or the centre would be the anchor's face."""
        row = evidence * (novelty * (1 + earlier_appearances) ** -BALANCE / evidence[WEIGHT])
        self._scale.moments[0] += row
        self._scale.moments[1] += row * (evidence[QUALITY] / evidence[WEIGHT])
        self._state.scales.touch(0)

    def due(self) -> bool:
        fitted_at = self._scale.fitted_at
        return self._state.header.tracks > fitted_at + min(fitted_at // 16, 2000)

    def fit(self, evidence: Array, apart: Indices, owners: Indices) -> None:
        """Learn from a window's appearances, and the pairs of them that are cannot-linked."""
        scale = self._scale
        scale.fitted_at = self._state.header.tracks
        self._state.scales.touch(0)
        means = evidence / evidence[:, WEIGHT:]
        clear = means[:, QUALITY] >= CLEAR
        self._fit_kinship(means[:, :QUALITY], clear, apart)
        self._fit_centre()
        if scale.known:
            faces = self.project(evidence)
            similarities = np.vecdot(faces[apart[:, 0]], faces[apart[:, 1]])
            if len(similarities):
                seen = len(similarities), float(similarities.sum()), float(similarities @ similarities)
                count, total, squares = (FORGET * old + new for old, new in zip(scale.strangers, seen, strict=True))
                scale.strangers = count, total, squares
        self._set_floor()

    def _fit_kinship(self, embeddings: Array, clear: Array, apart: Indices) -> None:
        """Settle the plain cosine between strangers.

        A high one has two readings: a model under which everyone is close, or one person alone, perhaps with their
        picture on a monitor. Only the first comes with faces that recur, much closer still.
        """
        scale, cosines = self._scale, embeddings @ embeddings.T
        opposed = cosines[apart[:, 0], apart[:, 1]]
        among_clear = cosines[clear][:, clear]
        scale.lowest = min(scale.lowest, float(among_clear.min(initial=1)))
        if scale.lowest < FAR_APART or self._state.header.model in CENTRED_MODELS:
            scale.known, opposed = True, opposed[opposed < FAR_APART + scale.kinship]
        elif not scale.known:
            if not len(opposed):
                opposed = _guess_strangers(among_clear)
            if not (len(opposed) and _faces_recur(among_clear, float(np.median(opposed)))):
                return
            scale.known = True
        if len(opposed):
            scale.kinship = float(np.median(opposed))

    def _fit_centre(self) -> None:
        scale = self._scale
        weight = scale.moments[0, WEIGHT]
        if weight == 0:
            return
        mean = scale.moments[0] / weight
        covariance = scale.moments[1] - scale.moments[0] * mean[QUALITY]
        slope = covariance[:QUALITY] / (covariance[QUALITY] + SLOPE_RIDGE)
        typical = mean[:QUALITY] + slope * (ASSUMED_QUALITY - mean[QUALITY])
        # The mean of a few people is mostly their own faces. Keep only as much of it as strangers have in common.
        typical *= np.clip(SHRINK * scale.kinship / (typical @ typical + 1e-9), 0, 1)
        scale.centre = np.array([typical - slope * ASSUMED_QUALITY, slope], np.float32)

    def _set_floor(self) -> None:
        count, total, squares = self._scale.strangers
        self._mean = total / (count + PRIOR_PAIRS)
        scatter = squares - total * total / count if count else 0.0
        self._spread = math.sqrt((scatter + PRIOR_PAIRS * PRIOR_SPREAD**2) / (count + PRIOR_PAIRS))
        floor = min(FLOOR_BASE + FLOOR_MEAN * self._mean + FLOOR_SPREADS * self._spread, 0.75)
        self.floor = floor + (self._settings.strictness - 0.5) * STRICTNESS_RANGE * (1 - floor)


def _faces_recur(cosines: Array, strangers: float) -> bool:
    """Whether a good share of the faces have another that is far closer than strangers are."""
    if len(cosines) < 3:
        return False
    nearest = np.where(cosines < IDENTICAL, cosines, -1).max(axis=1)
    return bool(1 - np.quantile(nearest, 0.75) < RECURRING * (1 - strangers))


def _guess_strangers(cosines: Array) -> Array:
    """With no two faces ever shown at once, take the farther pairs for strangers, if there are several people."""
    pairs = cosines[np.triu_indices(len(cosines), 1)]
    if len(pairs):
        farther = pairs[pairs <= np.median(pairs)]
        distance = 1 - np.median(farther)
        people = (1 / (1 - cosines <= RECURRING * distance + 1e-6).sum(axis=1)).sum()
        if distance < CLOSE_MODEL and people >= SEVERAL_PEOPLE:
            return farther
    return pairs[:0]
