"""One segment, and how many of them can be grouped at once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_SEGMENTS = 50_000
MAX_VALUES = 25_000_000
"""The features of all segments together."""


class Segment(NamedTuple):
    id: str
    features: NDArray[np.float64]
    tags: Sequence[str]
    people: Mapping[str, float]
    """Seconds on screen by name, where that is known. It only describes the groups."""
