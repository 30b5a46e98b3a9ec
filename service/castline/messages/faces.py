"""A track's biometric data. It travels beside the updates, never in them, so that it can be erased."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

VECTOR = np.dtype("<f2")
BOX = np.dtype([("time", "<f8"), ("place", "<u2", 4)])
"""The place is in `BOX_STEPS` of the frame."""
BOX_STEPS = 10_000
MAX_BOXES = 512

Box = tuple[float, float, float, float, float]


class Face(NamedTuple):
    """One that has neither a vector nor a thumbnail says that the track's face was erased."""

    cast: str
    track: str
    vector: bytes | None = None
    """The embedding at unit length, in half precision."""
    jpeg: bytes | None = None
    boxes: bytes | None = None
    frames: Sequence[tuple[str, Box]] = ()
    """The names in the media store of the frames that show it, each with its box there."""
    caption: bytes | None = None
    """The name that was printed with it, as the JSON of a `NameCaption`."""

    @classmethod
    def of(cls, cast: str, track: str, embedding: Sequence[float], jpeg: bytes | None = None) -> "Face":
        return cls(cast, track, unit(embedding).astype(VECTOR).tobytes(), jpeg)


def packed_boxes(boxes: Sequence[Box]) -> bytes | None:
    """Of very many, every so-manyth."""
    kept = boxes[:: math.ceil(len(boxes) / MAX_BOXES) or 1]
    rows = [(time, [round(min(max(each, 0), 1) * BOX_STEPS) for each in place]) for time, *place in kept]
    return np.array(rows, BOX).tobytes() or None


def unpacked_boxes(packed: bytes) -> list[Box]:
    rows = np.frombuffer(packed, BOX)
    return list(map(tuple, np.column_stack([rows["time"], rows["place"] / BOX_STEPS]).tolist()))


def unit(embedding: Sequence[float]) -> NDArray[np.float64]:
    vector = np.fromiter(embedding, np.float64, len(embedding))
    length = math.hypot(*embedding)
    if not 1e-100 < length < 1e100:  # At the ends of the range of floats, the length itself is lost.
        vector /= np.abs(vector).max()
        length = math.hypot(*vector)
    return vector / length
