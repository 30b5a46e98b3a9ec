"""The shapes of array that the package passes around, and the error for arrays that it cannot use."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.intp]
Labels = NDArray[np.intp]
"""Each row's cluster. Clusters are numbered from 0, in the order of their first rows."""
Pairs = NDArray[np.intp]
"""Pairs of row numbers, of shape (m, 2)."""


class ContradictionError(ValueError):
    """The two rows in `pair` are cannot-linked, but must-links join them."""

    def __init__(self, first: int, second: int) -> None:
        super().__init__(first, second)
        self.pair = (first, second)

    def __str__(self) -> str:
        first, second = self.pair
        return f"rows {first} and {second} are cannot-linked but must be in one cluster; remove one of the links"


def as_pairs(pairs: ArrayLike) -> Pairs:
    return np.asarray(pairs, dtype=np.intp).reshape(-1, 2)


def renumber(groups: Indices) -> Labels:
    """Turn group numbers below `len(groups)` into labels, without sorting."""
    rows = np.arange(len(groups))
    first_row = np.full(len(groups), len(groups))
    np.minimum.at(first_row, groups, rows)
    leader = first_row[groups]
    return (leader == rows).cumsum()[leader] - 1


def count_clusters(labels: Labels) -> int:
    return int(labels.max(initial=-1)) + 1
