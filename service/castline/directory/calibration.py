"""Learns how alike strangers are under one model, from the faces that the directory holds.

It keeps only averages over many identities, so nobody's face outlasts their erasure here.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from castline.directory.records import Member, Record
from castline.likeness import calibration as of_cast
from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices, project
from castline.tuning import Linking, Tuning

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
    fickle: Array
    """The directions in which one human's faces differ most, as rows. They count for less."""
    axes: Array
    """The directions in which humans differ most, as rows. Faces that lie along them resemble more strangers."""
    identities: int = 0
    members: int = 0
    """How many there were at the fit."""


def untaught(model: str, dimension: int, tuning: Tuning) -> Calibration:
    shared = dict(tuning.linking.known_to_be_close).get(model, tuning.embedder.prior_cosine)
    centre, no_rows = np.zeros((2, dimension), np.float32), np.zeros((0, dimension), np.float32)
    return Calibration(centre, shared, _prior_spread(shared, tuning), no_rows, no_rows)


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


def of_many(model: str, rows: Array, groups: Sequence[Array], tuning: Tuning) -> Calibration:
    """From one row for each identity, nearly all of whom are strangers, and the members' rows of those with several."""
    limits, count, dimension = tuning.linking, len(rows), rows.shape[1] - 2
    pairs, once = _some_pairs(count, limits.sampled_pairs), np.ones(count, np.float32)
    seen = of_cast.observed(of_cast.untaught(model, dimension, tuning), rows, once, once, tuning)
    fitted = of_cast.fitted(replace(seen, strangers_are="close"), rows, pairs, tuning)
    fickle = _fickle(groups, fitted.centre, limits)
    faces = steadied(_units(rows, fitted.centre), fickle)
    low, middle, high = np.quantile(np.vecdot(faces[pairs[:, 0]], faces[pairs[:, 1]]), [0.25, 0.5, 0.75]).tolist()
    shared, trust = min(max(middle, 0.0), limits.most_shared), count / (count + limits.few_identities)
    spread = (high - low) / _QUARTILES_APART / (1 - shared)
    spread = trust * spread + (1 - trust) * _prior_spread(fitted.stranger_cosine, tuning)
    axes = _axes(faces, limits) if count >= limits.faces_for_axes else faces[:0].copy()
    return Calibration(fitted.centre, shared, max(spread, limits.least_spread), fickle, axes)


def steadied(faces: Array, fickle: Array) -> Array:
    """Turn faces away from the fickle directions. Their lengths stay."""
    if not len(fickle):
        return faces
    turned = faces - (faces @ fickle.T) @ fickle
    return np.asarray(turned * np.sqrt(np.vecdot(faces, faces) / (np.vecdot(turned, turned) + 1e-12))[:, None])


def _units(rows: Array, centre: Array) -> Array:
    faces = project(rows, centre)
    return np.asarray(faces / np.sqrt(np.vecdot(faces, faces) + 1e-9)[:, None])


def _prior_spread(stranger_cosine: float, tuning: Tuning) -> float:
    return tuning.linking.close_spread if stranger_cosine > tuning.embedder.close_cosine else tuning.linking.far_spread


def _some_pairs(count: int, most: int) -> Indices:
    """Each row with the next few, round a circle."""
    steps = np.arange(1, 1 + min(most // count, (count - 1) // 2))
    first = np.repeat(np.arange(count), len(steps))
    return np.column_stack([first, (first + np.tile(steps, count)) % count])


def _fickle(groups: Sequence[Array], centre: Array, limits: Linking) -> Array:
    """Pose, light and age move faces in the same few directions. This is within-class covariance normalisation."""
    differences, dimension = sum(len(rows) - 1 for rows in groups), centre.shape[1]
    if len(groups) < limits.few_identities:
        return centre[:0].copy()
    deviations = np.vstack([(faces := _units(rows, centre)) - faces.mean(axis=0) for rows in groups])
    directions, excess = _main_directions(deviations, limits.axes)
    trust = differences / (differences + limits.differences_a_dimension * dimension)
    excess *= trust / (float(np.mean(deviations**2)) + 1e-12)
    return np.asarray(directions * np.sqrt(1 - (1 + limits.damping * excess) ** -0.5)[:, None], np.float32)


def _axes(faces: Array, limits: Linking) -> Array:
    """Scaled so that `‖axes @ face‖²` is what they add to the variance of a face's cosines with strangers."""
    directions, excess = _main_directions(faces, limits.axes)
    return np.asarray(directions * np.sqrt(excess)[:, None], np.float32)


def _main_directions(rows: Array, most: int) -> tuple[Array, NDArray[np.float64]]:
    """Those of the largest variance, and by how much theirs exceeds the mean of the rest."""
    variances, directions = np.linalg.eigh((rows.T @ rows).astype(float) / len(rows))
    first = len(variances) - min(most, len(variances) // 2)
    excess = np.maximum(variances[first:] - variances[:first].mean(), 0)
    return np.ascontiguousarray(directions[:, first:].T, np.float32), excess
