"""Evidence: any number of faces, summed into one row `weight * [embedding..., quality, 1]`.

A track, a look and a person are all kept in this form, so joining them is addition, and no change of calibration
makes a stored row stale.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from castline.messages import Sample, Track
from castline.messages.faces import unit

Array = NDArray[np.float32]
Indices = NDArray[np.intp]

QUALITY, WEIGHT = -2, -1
ASSUMED_QUALITY = 0.7


def assumed(quality: float | None) -> float:
    return ASSUMED_QUALITY if quality is None else quality


def weight_of(quality: float) -> float:
    return quality * quality + 1e-3


def of_tracks(tracks: Sequence[Track | Sample]) -> Array:
    """One row for each track, whatever the scale of its embedding."""
    rows = np.empty((len(tracks), len(tracks[0].embedding) + 2), np.float32)
    for row, track in zip(rows, tracks, strict=True):
        quality = assumed(track.quality)
        weight = weight_of(quality)
        row[:QUALITY] = unit(track.embedding) * weight
        row[QUALITY], row[WEIGHT] = weight * quality, weight
    return rows


def mean_quality(row: Array) -> float:
    return float(row[QUALITY] / row[WEIGHT])


def as_one_face(pieces: Array, novelty: float) -> Array:
    """Count the summed pieces of an appearance as one face, since they share a pose and a light."""
    row: Array = pieces / pieces[WEIGHT]
    embedding = row[:QUALITY]
    embedding /= max(float(embedding @ embedding) ** 0.5, 1e-6)
    row *= novelty * weight_of(float(row[QUALITY]))
    return row


def project(rows: Array, centre: Array) -> Array:
    """Turn rows of evidence into faces, whose dot product is their similarity.

    For the centred means `a` and `b` that is `a·b / sqrt(‖a‖‖b‖)`, half-way between their cosine and average
    linkage. Each row's result is the same in any batch, which a restore relies on.
    """
    means = rows / rows[:, WEIGHT:]
    embeddings = means[:, :QUALITY]
    faces: Array = embeddings - centre[0]
    faces -= means[:, QUALITY:WEIGHT] * centre[1]
    length = np.vecdot(faces, faces)
    member_length = length + np.abs(1 - np.vecdot(embeddings, embeddings))
    faces /= np.sqrt(np.sqrt(length * member_length + 1e-12))[:, None]
    return faces
