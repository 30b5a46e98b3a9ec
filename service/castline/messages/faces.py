"""A track's biometric data. It travels beside the updates, never in them, so that it can be erased."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

VECTOR = np.dtype("<f2")


class Face(NamedTuple):
    """One that has neither a vector nor a thumbnail says that the track's face was erased."""

    cast: str
    track: str
    vector: bytes | None = None
    """The embedding at unit length, in half precision."""
    jpeg: bytes | None = None

    @classmethod
    def of(cls, cast: str, track: str, embedding: Sequence[float], jpeg: bytes | None = None) -> "Face":
        return cls(cast, track, unit(embedding).astype(VECTOR).tobytes(), jpeg)


def unit(embedding: Sequence[float]) -> NDArray[np.float64]:
    vector = np.fromiter(embedding, np.float64, len(embedding))
    length = math.hypot(*embedding)
    if not 1e-100 < length < 1e100:  # At the ends of the range of floats, the length itself is lost.
        vector /= np.abs(vector).max()
        length = math.hypot(*vector)
    return vector / length
