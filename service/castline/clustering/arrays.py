"""The kinds of array that the package passes around, and the small operations on them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.intp]
Labels = NDArray[np.intp]
"""Each row's cluster. Clusters are numbered from 0, in the order of their first rows."""
Pairs = NDArray[np.intp]
"""Pairs of row numbers, of shape (m, 2)."""
Vectors = NDArray[np.floating]
Values = NDArray[np.floating]
Mask = NDArray[np.bool_]

_BLOCK_VALUES = 2**22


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


def as_vectors(vectors: ArrayLike) -> Vectors:
    """Check a table of vectors. Single precision is kept, so that a large table is not copied."""
    table = np.asarray(vectors)
    table = table if table.dtype == np.float32 else table.astype(np.float64, copy=False)
    if table.ndim != 2:
        raise ValueError(f"the vectors have the shape {table.shape}; give a table with one vector a row")
    for problem, rows in (("is not finite", ~np.isfinite(table).all(axis=1)), ("is all zeros", ~table.any(axis=1))):
        if rows.any():
            raise ValueError(f"row {rows.argmax()} of the vectors {problem}; leave it out")
    return table


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slice the rows of a table so that one block takes a bounded amount of memory."""
    height = max(_BLOCK_VALUES // max(width, 1), 1)
    return (slice(top, top + height) for top in range(0, rows, height))


def unit_rows(vectors: Vectors) -> NDArray[np.float32]:
    """Scale each row to length 1, from any finite scale. A row of zeros stays as it is.

    >>> unit_rows(np.array([[1e300, 0], [0, -1e-300]])).tolist()
    [[1.0, 0.0], [0.0, -1.0]]
    """
    units = np.empty(vectors.shape, dtype=np.float32)
    for block in blocks(*vectors.shape):
        peak = np.abs(vectors[block]).max(axis=1, keepdims=True)
        scaled = vectors[block] / np.where(peak > 0, peak, 1)  # Squares of these neither overflow nor vanish.
        units[block] = scaled / np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1)
    return units


def renumber(groups: Indices) -> Labels:
    """Turn group numbers below `len(groups)` into labels, without sorting."""
    rows = np.arange(len(groups))
    first_row = np.full(len(groups), len(groups))
    np.minimum.at(first_row, groups, rows)
    leader = first_row[groups]
    labels: Labels = (leader == rows).cumsum()[leader] - 1
    return labels


def count_clusters(labels: Labels) -> int:
    return int(labels.max(initial=-1)) + 1
