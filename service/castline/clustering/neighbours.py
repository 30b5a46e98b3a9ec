"""Each row's first allowed neighbour by cosine (step 5): exactly, or through HNSW for a large table."""

from hashlib import blake2b
from itertools import combinations_with_replacement
from typing import NamedTuple

import hnswlib
import numpy as np
import scipy

from castline.clustering.arrays import Indices, Pairs, Values, Vectors, blocks, unit_rows

EXACT_UP_TO = 100_000
_TILE = 1024
_CANDIDATES = 8
_QUERIES_AT_ONCE = 1024
_INDEX = {"M": 24, "ef_construction": 100, "random_seed": 0}
_QUERY_EF = 48


class Neighbours(NamedTuple):
    """Each row's first neighbour and their cosine: -1 and minus infinity where every other row is ruled out."""

    row: Indices
    cosine: Values


def first_neighbours(vectors: Vectors, cannot_link: Pairs, exact_up_to: int) -> Neighbours:
    units, size = unit_rows(vectors), len(vectors)
    rows = np.arange(size)
    first, second = np.concatenate([cannot_link, cannot_link[:, ::-1], np.column_stack([rows, rows])]).T
    ruled_out = scipy.sparse.csr_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))

    neighbour = (_search_all_pairs if size <= exact_up_to else _search_approximately)(units, ruled_out)
    missing = np.flatnonzero(neighbour < 0)
    for block in blocks(len(missing), size):
        neighbour[missing[block]] = _search_exactly(units, missing[block], ruled_out)

    cosine = np.empty(size, dtype=np.float32)
    for block in blocks(*units.shape):
        cosine[block] = np.einsum("ij,ij->i", units[block], units[neighbour[block]])
    return Neighbours(neighbour, np.where(neighbour < 0, -np.inf, cosine))


def _search_all_pairs(units: Vectors, ruled_out: "scipy.sparse.csr_array") -> Indices:
    """Each tile above the diagonal serves its rows and its columns, which halves the work. Ties go to the lower row."""
    neighbour, best = np.full(len(units), -1), np.full(len(units), -np.inf, units.dtype)

    def offer(cosines: Vectors, asking: int, offered: int) -> None:
        highest = cosines.max(axis=1)
        better = np.flatnonzero(highest > best[asking : asking + len(cosines)])
        neighbour[asking + better], best[asking + better] = offered + cosines[better].argmax(axis=1), highest[better]

    for top, left in combinations_with_replacement(range(0, len(units), _TILE), 2):
        rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
        cosines = units[rows] @ units[columns].T
        cosines[ruled_out[rows, columns].nonzero()] = -np.inf
        offer(cosines, top, left)
        if left > top:
            offer(cosines.T, left, top)
    return neighbour


def _search_exactly(units: Vectors, rows: Indices, ruled_out: "scipy.sparse.csr_array") -> Indices:
    cosines = units[rows] @ units.T
    cosines[ruled_out[rows].nonzero()] = -np.inf
    best = cosines.argmax(axis=1)
    return np.where(np.isfinite(cosines[np.arange(len(rows)), best]), best, -1)


def _search_approximately(units: Vectors, ruled_out: "scipy.sparse.csr_array") -> Indices:
    """Return -1 for the rows that have no allowed neighbour among their candidates."""
    rows, twin = np.arange(len(units)), _twins(units)
    neighbour = _first_allowed(rows, twin[:, None], ruled_out)

    # Copies trap a search among themselves, so only the first of each goes in.
    distinct, lone = np.flatnonzero(twin >= rows), np.flatnonzero(twin == rows)
    index = hnswlib.Index("l2", units.shape[1])  # On unit rows it ranks as cosine does, and tells near-copies apart.
    index.init_index(len(distinct), **_INDEX)
    index.set_ef(_QUERY_EF)
    for block in blocks(len(distinct), units.shape[1]):
        index.add_items(units[distinct[block]], distinct[block], num_threads=1)  # Threads would vary the graph.

    for top in range(0, len(lone), _QUERIES_AT_ONCE):
        asking = lone[top : top + _QUERIES_AT_ONCE]
        try:
            candidates, _ = index.knn_query(units[asking], k=min(_CANDIDATES, len(distinct)))
        except RuntimeError:  # One of these queries reached too few rows.
            continue
        neighbour[asking] = _first_allowed(asking, candidates.astype(np.intp), ruled_out)
    return neighbour


def _twins(units: Vectors) -> Indices:
    """A row's first copy, or for that first copy its last one. A row with no copy is its own twin."""
    rows = np.arange(len(units))
    hashes = np.fromiter((blake2b(row.data, digest_size=16).digest() for row in units), dtype="S16", count=len(units))
    _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
    last = first.copy()
    np.maximum.at(last, kind, rows)
    return np.where(first[kind] == rows, last[kind], first[kind])


def _first_allowed(rows: Indices, candidates: Indices, ruled_out: "scipy.sparse.csr_array") -> Indices:
    allowed = ~ruled_out[rows.repeat(candidates.shape[1]), candidates.ravel()].reshape(candidates.shape)
    return np.where(allowed.any(axis=1), candidates[np.arange(len(rows)), allowed.argmax(axis=1)], -1)
