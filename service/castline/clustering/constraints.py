"""Must-links and cannot-links: where they come from, their closure, and their form at a coarser level."""

import numpy as np
import scipy  # Its parts load on first use, which the live service seldom makes.
from numpy.typing import ArrayLike

from castline.clustering.arrays import ContradictionError, Labels, Pairs, as_pairs, count_clusters, renumber


def overlapping_pairs(start: ArrayLike, end: ArrayLike) -> Pairs:
    """Find the pairs of spans `[start, end)` that overlap, each starting before the other ends.

    In order of start, a span overlaps the run of spans after it that start before its end. The cost is a sort
    and the pairs themselves.

    >>> overlapping_pairs(start=[0, 1, 2, 5], end=[2, 3, 4, 6]).tolist()
    [[0, 1], [1, 2]]
    """
    start, end = np.asarray(start), np.asarray(end)
    order, places = np.lexsort((end, start)), np.arange(len(start))
    runs = np.maximum(np.searchsorted(start[order], end[order]) - places - 1, 0)
    earlier = np.repeat(places, runs)
    steps = np.arange(len(earlier)) - (runs.cumsum() - runs)[earlier] + 1
    return np.column_stack([order[earlier], order[earlier + steps]])


def must_link_components(size: int, must_link: ArrayLike) -> Labels:
    """Label `size` rows by the transitive closure of their must-links.

    >>> must_link_components(5, [(0, 2), (4, 2)]).tolist()
    [0, 1, 0, 2, 0]
    """
    first, second = checked_pairs(must_link, size).T
    graph = scipy.sparse.coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))
    return renumber(scipy.sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.intp))


def lift(cannot_link: Pairs, labels: Labels) -> Pairs:
    """Turn cannot-links between rows into distinct ones between their clusters (step 11)."""
    first, second = labels[cannot_link].T
    if (broken := first == second).any():
        raise ContradictionError(*cannot_link[broken.argmax()].tolist())
    size = count_clusters(labels)
    keys = np.sort(np.minimum(first, second) * size + np.maximum(first, second))
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], size))


def checked_pairs(links: ArrayLike, size: int) -> Pairs:
    given = np.asarray(links)
    if given.size and (given.shape[1:] != (2,) or given.dtype.kind not in "iu"):
        raise ValueError(f"the links are {given.dtype} of shape {given.shape}; give pairs of row numbers")
    pairs = as_pairs(given)
    if len(outside := pairs[(pairs < 0) | (pairs >= size)]):
        raise ValueError(f"a link names row {outside[0]}, but there are {size} rows; number them from 0")
    return pairs
