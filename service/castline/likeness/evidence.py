"""Evidence: any number of faces, summed into one row `weight * [embedding..., quality, 1]`.

A track, a look and a person are all kept in this form, so joining them is addition, and no change of calibration
makes a stored row stale.
"""

import math
import struct
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from castline.messages import Sample, Track
from castline.messages.faces import unit

Array = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Quality = TypeVar("Quality", float, NDArray[np.floating])

QUALITY, WEIGHT = -2, -1
ASSUMED_QUALITY = 0.7
_ROUNDER = np.array(1.5 * 2**12, np.float32)
"""Adding this and taking it off again rounds a single-precision number to a multiple of 2⁻¹¹."""


def assumed(quality: float | None) -> float:
    return ASSUMED_QUALITY if quality is None else quality


def weight_of(quality: Quality) -> Quality:
    return quality * quality + 1e-3


def of_track(track: Track | Sample) -> Array:
    return of_face(track.embedding, assumed(track.quality))


def of_face(embedding: Sequence[float], quality: float) -> Array:
    """Whatever the scale of its embedding."""
    if not 1e-100 < (length := math.hypot(*embedding)) < 1e100:
        embedding, length = unit(embedding).tolist(), 1.0
    row = np.empty(len(embedding) + 2)
    struct.pack_into(f"{len(row)}d", row.data, 0, *embedding, quality * length, length)  # Twice as fast as np.array.
    row *= weight_of(quality) / length
    return row.astype(np.float32)


def of_tracks(tracks: Sequence[Track | Sample]) -> Array:
    return np.array([of_track(track) for track in tracks])


def of_faces(units: NDArray[np.floating], qualities: NDArray[np.floating]) -> Array:
    rows = np.column_stack([units, qualities, np.ones(len(units))])
    return np.asarray(rows * weight_of(qualities)[:, None], np.float32)


def mean_quality(row: NDArray[np.floating]) -> float:
    return float(row.item(QUALITY) / row.item(WEIGHT))


def as_one_face(pieces: Array, novelty: float) -> Array:
    """Count the summed pieces of an appearance as one face, since they share a pose and a light."""
    row: Array = pieces / pieces[WEIGHT]
    embedding = row[:QUALITY]
    embedding /= max(float(embedding @ embedding) ** 0.5, 1e-6)
    row *= novelty * weight_of(float(row[QUALITY]))
    return row


def summed(rows: NDArray[np.floating], labels: Indices, count: int) -> NDArray[np.float64]:
    """Add up the rows that share a label."""
    width = rows.shape[1]
    cells = (labels * width)[:, None] + np.arange(width)
    return np.bincount(cells.ravel(), rows.ravel(), count * width).reshape(count, width).astype(float, copy=False)


def project(rows: Array, centre: Array) -> Array:
    """Turn rows of evidence into faces, whose dot product is their similarity.

    For the centred means `a` and `b` that is `a·b / sqrt(‖a‖‖b‖)`, half-way between their cosine and average
    linkage.

    Faces are rounded so coarsely that their dot products are exact. So a similarity is the same in any batch and any
    order of summing, which a restore relies on.
    """
    means = rows / rows[:, WEIGHT:]
    embeddings = means[:, :QUALITY]
    faces: Array = embeddings - (centre[0] + means[:, QUALITY:WEIGHT] * centre[1])
    return _rounded(faces / _divisor(np.vecdot(faces, faces), np.vecdot(embeddings, embeddings))[:, None])


def project_one(row: Array, centre: Array) -> Array:
    """The same for one row, to the last bit, in a third of the time."""
    mean = row / row[WEIGHT]
    embedding = mean[:QUALITY]
    face: Array = embedding - (centre[0] + mean[QUALITY] * centre[1])
    return _rounded(face / _divisor(np.vecdot(face, face), np.vecdot(embedding, embedding)))


def _divisor(centred: Array, plain: Array) -> Array:
    """From the squared lengths of a mean. What the plain one lacks of 1 is how far its faces scatter."""
    return np.sqrt(np.sqrt(centred * (centred + abs(1 - plain)) + 1e-12))


def _rounded(faces: Array) -> Array:
    faces += _ROUNDER
    faces -= _ROUNDER
    return faces
