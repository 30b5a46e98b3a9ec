"""Learns an embedder's ways from a cast, so that one set of thresholds serves any model.

All faces share a part of their embedding, and poor faces share more. That part, the centre, is fitted as a line in
quality and taken off. Cannot-linked pairs then show how alike strangers are.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices, project
from castline.likeness.strangers import judge_strangers
from castline.tuning import Tuning


class Calibration(Struct, array_like=True, gc=False, frozen=True):
    """What a cast has shown about its embedder. It is stored by position, like the engine's other records."""

    moments: NDArray[np.float64]
    """Sums of evidence, and of evidence times quality: a regression of embedding on quality."""
    centre: Array
    """Where a face of quality 0 lies when it is nobody's, and how that point moves with quality."""
    stranger_cosine: float
    strangers_are: str
    """`far`, `close`, `unseen` when the cast has shown one person only, or `unknown`."""
    fitted_at: int = 0
    people: int = 0
    """How many tracks had arrived at the last fit, and how many people there were."""
    strangers: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The count, sum and sum of squares of strangers' similarities."""


def untaught(model: str, dimension: int, tuning: Tuning) -> Calibration:
    moments, centre = np.zeros((2, dimension + 2)), np.zeros((2, dimension), np.float32)
    strangers_are = "far" if model in tuning.embedder.known_to_spread else "unknown"
    return Calibration(moments, centre, tuning.embedder.prior_cosine, strangers_are)


def observed(
    calibration: Calibration, evidence: Array, novelty: Array, times_seen: Array, tuning: Tuning
) -> Calibration:
    """Count faces towards the next fit of the centre: less for someone who is often seen."""
    means = (evidence / evidence[:, WEIGHT:]).astype(float)
    weights = novelty * times_seen**-tuning.centre.balance
    return replace(calibration, moments=calibration.moments + np.array([weights, weights * means[:, QUALITY]]) @ means)


def is_due(calibration: Calibration, tracks: int, tuning: Tuning) -> bool:
    fitted_at = calibration.fitted_at
    return tracks > fitted_at + min(fitted_at // tuning.centre.refit_share, tuning.centre.refit_tracks)


def fitted(calibration: Calibration, evidence: Array, apart: Indices, tuning: Tuning) -> Calibration:
    """Learn from some appearances, and the pairs of them that are cannot-linked."""
    strangers_are, cosine = judge_strangers(
        calibration.strangers_are, calibration.stranger_cosine, evidence, apart, tuning
    )
    centre = _centre(calibration.moments, cosine, tuning) if calibration.moments[0, WEIGHT] else calibration.centre
    faces = project(evidence, centre)
    similarities = np.vecdot(faces[apart[:, 0]], faces[apart[:, 1]])
    similarities = similarities[similarities < tuning.floor.shown_twice]
    count, total, squares = calibration.strangers
    if len(similarities) and strangers_are in ("far", "close"):
        kept = tuning.floor.kept_pairs
        count = kept * count + len(similarities)
        total = kept * total + float(similarities.sum())
        squares = kept * squares + float(similarities @ similarities)
    strangers = count, total, squares
    return replace(calibration, centre=centre, stranger_cosine=cosine, strangers_are=strangers_are, strangers=strangers)


def of_people(model: str, evidence: Array, tuning: Tuning) -> Calibration:
    """For a cast whose links are not at hand: one row for each person, most of whom are strangers to each other."""
    calibration = replace(untaught(model, evidence.shape[1] - 2, tuning), people=len(evidence))
    if len(evidence) <= tuning.review.few_people:
        return calibration
    sample = evidence[:: 1 + len(evidence) // tuning.review.sampled_people]
    once = np.ones(len(sample), np.float32)
    calibration = replace(observed(calibration, sample, once, once, tuning), strangers_are="close")
    return fitted(calibration, sample, np.transpose(np.triu_indices(len(sample), 1)), tuning)


def _centre(moments: NDArray[np.float64], stranger_cosine: float, tuning: Tuning) -> Array:
    mean = moments[0] / moments[0, WEIGHT]
    covariance = moments[1] - moments[0] * mean[QUALITY]
    ridges = tuning.centre.slope_ridge, tuning.centre.extrapolation_ridge
    slope, free_slope = (covariance[:QUALITY] / (covariance[QUALITY] + ridge) for ridge in ridges)
    good = mean[:QUALITY] + free_slope * (tuning.quality.good - mean[QUALITY])
    # The mean of a few people is mostly their own faces. Keep only as much of it as strangers have in common, and
    # take the rest out of the slope too, or every poor face would be drawn towards these people.
    length = good @ good + 1e-9
    common = np.clip(stranger_cosine / length, 0, 1)
    slope -= (1 - common) * good * (slope @ good) / length
    return np.array([common * good - slope * tuning.quality.good, slope], np.float32)
