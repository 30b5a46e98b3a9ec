"""Learns how alike strangers are under one model, from the faces that the directory holds.

It keeps only averages over many identities, so nobody's face outlasts their erasure here.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from castline.directory.records import Member, Record
from castline.likeness import calibration as of_cast
from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices, project
from castline.tuning import Tuning

_QUARTILES_APART = 1.349
"""In standard deviations of a normal distribution."""


class Calibration(Record, frozen=True):
    """What the directory has learnt of one model."""

    centre: Array
    """The part that all faces share, as a line in quality. It is zero until there are many identities."""
    shared: float
    """The cosine that strangers still have once the centre is taken off."""
    spread: float
    """The standard deviation of strangers' cosines."""
    axes: Array
    """The directions in which faces differ most, as rows. Faces that lie along them resemble more strangers."""
    identities: int = 0
    members: int = 0
    """How many there were at the fit."""


def untaught(model: str, dimension: int, tuning: Tuning) -> Calibration:
    shared = dict(tuning.linking.known_to_be_close).get(model, tuning.embedder.prior_cosine)
    centre, axes = np.zeros((2, dimension), np.float32), np.zeros((0, dimension), np.float32)
    return Calibration(centre, shared, _prior_spread(shared, tuning), axes)


def of_few(model: str, members: Sequence[Member], rows: Array, tuning: Tuning) -> Calibration:
    """The mean of a few people is mostly their own faces, so this learns one number: the cosine of strangers.

    It goes by two people of one cast and by two entries of the gallery. The links may be wrong until it is known.
    """
    prior, embedder = untaught(model, rows.shape[1] - 2, tuning), tuning.embedder
    if model in embedder.known_to_spread:
        return prior
    first, second = np.triu_indices(len(members), 1)
    means = rows[:, :QUALITY] / rows[:, WEIGHT:]
    cosines = (means @ means.T)[first, second]
    casts = np.array([f"{each.cast}\0{each.life}" for each in members])
    owners = np.array([each.identity if each.photo else each.key for each in members])
    known = cosines[(casts[first] == casts[second]) & (owners[first] != owners[second])]
    if len(known) < embedder.far_faces:
        return prior
    shared = float(np.median(known))
    if np.quantile(cosines, 0.25) < embedder.far_cosine < shared:  # Those of the cast are one person, shown twice.
        return prior
    shared = float(np.clip(shared, 0, tuning.linking.most_shared))
    return replace(prior, shared=shared, spread=_prior_spread(shared, tuning))


def of_many(model: str, rows: Array, tuning: Tuning) -> Calibration:
    """From one row for each identity. Nearly all pairs of them are strangers."""
    limits, count, dimension = tuning.linking, len(rows), rows.shape[1] - 2
    pairs, once = _some_pairs(count, limits.sampled_pairs), np.ones(count, np.float32)
    seen = of_cast.observed(of_cast.untaught(model, dimension, tuning), rows, once, once, tuning)
    fitted = of_cast.fitted(replace(seen, strangers_are="close"), rows, pairs, tuning)
    faces = project(rows, fitted.centre)
    faces /= np.sqrt(np.vecdot(faces, faces) + 1e-9)[:, None]
    low, middle, high = np.quantile(np.vecdot(faces[pairs[:, 0]], faces[pairs[:, 1]]), [0.25, 0.5, 0.75]).tolist()
    shared, trust = min(max(middle, 0.0), limits.most_shared), count / (count + limits.few_identities)
    spread = (high - low) / _QUARTILES_APART / (1 - shared)
    spread = trust * spread + (1 - trust) * _prior_spread(fitted.stranger_cosine, tuning)
    axes = _main_axes(faces, limits.axes if count >= limits.identities_for_axes else 0)
    return Calibration(fitted.centre, shared, max(spread, limits.least_spread), axes)


def _prior_spread(stranger_cosine: float, tuning: Tuning) -> float:
    return tuning.linking.close_spread if stranger_cosine > tuning.embedder.close_cosine else tuning.linking.far_spread


def _some_pairs(count: int, most: int) -> Indices:
    """Each row with the next few, round a circle."""
    steps = np.arange(1, 1 + min(most // count, (count - 1) // 2))
    first = np.repeat(np.arange(count), len(steps))
    return np.column_stack([first, (first + np.tile(steps, count)) % count])


def _main_axes(faces: Array, most: int) -> Array:
    """Scaled so that `‖axes @ face‖²` is what they add to the variance of a face's cosines with strangers."""
    if not (count := min(most, faces.shape[1] // 2)):
        return np.zeros((0, faces.shape[1]), np.float32)
    variances, directions = np.linalg.eigh((faces.T @ faces).astype(float) / len(faces))
    excess = np.maximum(variances[-count:] - variances[:-count].mean(), 0)
    return np.ascontiguousarray((directions[:, -count:] * np.sqrt(excess)).T, np.float32)
