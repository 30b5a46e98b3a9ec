"""How well clusters agree with true labels. Both may be numbers or strings, and all scores run from 0 to 1."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from castline.clustering.arrays import Indices, Values


class BCubed(NamedTuple):
    precision: float
    recall: float
    f: float


class _Cells(NamedTuple):
    """The filled cells of the contingency table, each with its share of the weight."""

    truth: Indices
    cluster: Indices
    share: Values


def wcp(truth: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Weighted clustering purity: the share of rows that have their cluster's commonest label.

    The paper counts frames: to do the same, give each track's frames as its weight.

    >>> wcp(["a", "a", "b", "b"], [0, 0, 0, 1])
    0.75
    """
    cells = _cells(truth, clusters, weights)
    largest = np.zeros(cells.cluster.max() + 1)
    np.maximum.at(largest, cells.cluster, cells.share)
    return float(largest.sum())


def nmi(truth: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Normalised mutual information, `2 I(Y; C) / (H(Y) + H(C))`. One label in one cluster scores 1.

    >>> round(nmi(["a", "a", "b", "b"], [0, 0, 0, 1]), 3)
    0.344
    """
    cells = _cells(truth, clusters, weights)
    if len(cells.share) == 1:
        return 1.0
    entr = scipy.special.entr
    margins = entr(np.bincount(cells.truth, cells.share)).sum() + entr(np.bincount(cells.cluster, cells.share)).sum()
    return float(np.clip(2 * (margins - entr(cells.share).sum()) / margins, 0, 1))


def b_cubed(truth: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None) -> BCubed:
    """Average over rows the share of its cluster that has its label, and the share of its label in its cluster.

    >>> [round(score, 3) for score in b_cubed(["a", "a", "b", "b"], [0, 0, 0, 1])]
    [0.667, 0.75, 0.706]
    """
    cells = _cells(truth, clusters, weights)
    precision, recall = (
        float((cells.share**2 / np.bincount(side, cells.share)[side]).sum()) for side in (cells.cluster, cells.truth)
    )
    return BCubed(precision, recall, 2 * precision * recall / (precision + recall))


def _cells(truth: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None) -> _Cells:
    label, cluster = (np.unique(np.asarray(side), return_inverse=True)[1] for side in (truth, clusters))
    weight = np.ones(label.shape) if weights is None else np.asarray(weights, dtype=float)
    if label.ndim != 1 or not label.shape == cluster.shape == weight.shape:
        raise ValueError("the labels, clusters and weights differ in shape; give one of each for every row")
    if (weight < 0).any() or not 0 < weight.sum() < np.inf:
        raise ValueError("there is nothing to score; give at least one row, and finite weights that are not negative")
    counted = weight > 0
    keys, cell = np.unique((label * len(label) + cluster)[counted], return_inverse=True)
    return _Cells(keys // len(label), keys % len(label), np.bincount(cell, weight[counted]) / weight.sum())
