"""Chooses a level of a hierarchy when the number of clusters is not known."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from castline.clustering.arrays import Labels, Vectors, as_vectors, unit_rows
from castline.clustering.level import group_means


def best_level(vectors: ArrayLike, levels: Sequence[Labels]) -> Labels:
    """Pick the level of `c1c` or `finch` at which sharing a cluster correlates best with a pair's cosine.

    This point-biserial correlation needs no threshold, so it suits any embedder. Each cluster of level 0 counts as
    one point, as the pieces of one track are one piece of evidence. A level with all points apart or all together
    scores 0, and a tie goes to the finer level.

    >>> from castline.clustering import finch
    >>> faces = [(10, 0), (10, 1), (10, 3), (0, 10), (1, 10)]
    >>> best_level(faces, finch(faces)).tolist()
    [0, 0, 0, 1, 1]
    """
    finest = levels[0]
    points = unit_rows(group_means(as_vectors(vectors), finest))
    _, first_rows = np.unique(finest, return_index=True)
    all_pairs, all_cosines = _pairs_within(points, np.zeros(len(points), dtype=np.intp))

    def correlation(labels: Labels) -> float:
        """Times the standard deviation of all the cosines, which is the same at every level."""
        pairs, cosines = _pairs_within(points, labels[first_rows])
        if pairs in (0, all_pairs):
            return 0.0
        return float((cosines - pairs * all_cosines / all_pairs) / np.sqrt(float(pairs * (all_pairs - pairs))))

    return max(levels, key=correlation)


def _pairs_within(units: Vectors, labels: Labels) -> tuple[int, float]:
    """Count the ordered pairs that share a cluster, and sum their cosines from the length of each cluster's sum."""
    sizes, means = np.bincount(labels), group_means(units, labels)
    return int(sizes @ (sizes - 1)), float(sizes**2 @ np.einsum("ij,ij->i", means, means)) - len(labels)
