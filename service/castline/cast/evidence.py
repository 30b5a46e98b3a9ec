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
POOR = 0.3
"""A face under this quality may join a person, but not found or move one."""
CLEAR = 0.6
"""A face needs this quality to overrule a link, or to calibrate the cast."""
COUNTS_FULLY = 0.8
GOOD = 0.9
"""The quality of a clear frontal face, for which the floor is set."""


def assumed(quality: float | None) -> float:
    return ASSUMED_QUALITY if quality is None else quality


def clear_seconds(start: float, end: float, quality: float | None) -> float:
    """Time on screen, as it counts towards being listed."""
    share = 1.0 if quality is None else min(max((quality - POOR) / (COUNTS_FULLY - POOR), 0.0), 1.0)
    return (end - start) * share**2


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
