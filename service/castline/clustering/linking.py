"""One level of C1C: join first neighbours (Eq. 1), then cut until no cannot-link is broken (steps 6 to 10)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castline.clustering.arrays import ContradictionError, Indices, Labels, Pairs, as_pairs, renumber
from castline.clustering.groups import Groups


def link_first_neighbours(neighbour: ArrayLike, strength: ArrayLike, cannot_link: ArrayLike = ()) -> Labels:
    """Cluster rows by their first neighbours, and split each cluster that breaks a cannot-link by minimum cuts.

    Row `i` has an edge to row `neighbour[i]`, or none if that is -1. The clusters are the connected components.
    Eq. 1 also joins rows that share a neighbour. Those edges connect nothing new, and they get no capacity in a cut.

    Only the order of `strength` matters: an edge outweighs all weaker edges together, and of two equal edges the
    earlier row's is the stronger. A minimum cut is then the weakest edge on the path between the pair. The pair with
    the dearest cut is split first, so no cut could be undone. `split_by_min_cut` gives the same clusters, slowly.

    >>> link_first_neighbours([1, 0, 1, 2, -1], [0.9, 0.9, 0.4, 0.7, 0.0]).tolist()
    [0, 0, 0, 0, 1]
    >>> link_first_neighbours([1, 0, 1, 2, -1], [0.9, 0.9, 0.4, 0.7, 0.0], cannot_link=[(0, 3)]).tolist()
    [0, 0, 1, 1, 2]
    """
    neighbour, cannot_link = np.asarray(neighbour, dtype=np.intp), as_pairs(cannot_link)
    target = np.where(neighbour < 0, np.arange(len(neighbour)), neighbour)
    component, cycle_rows = _follow(target)
    broken = cannot_link[component[cannot_link[:, 0]] == component[cannot_link[:, 1]]]
    if len(broken):
        rows = np.flatnonzero(_mask(component[broken[:, 0]], len(target))[component])
        rows = rows[np.argsort(-np.asarray(strength, dtype=float)[rows], kind="stable")]
        component[rows] = _regrow(rows, target, _weakest_of_cycles(rows, component, cycle_rows), broken)
    return renumber(component)


def _follow(target: Indices) -> tuple[Indices, Indices]:
    """Every walk along the edges ends in a cycle. Return its lowest row, and a row of it, for each start."""
    lowest = np.arange(len(target))
    for _ in range(len(target).bit_length()):  # Each round doubles the length of the walk.
        lowest = np.minimum(lowest, lowest[target])
        target = target[target]
    return lowest[target], target


def _weakest_of_cycles(strongest_first: Indices, component: Indices, cycle_rows: Indices) -> set[int]:
    """A cut through a cycle always takes its weakest edge too, so leaving that edge out gives a tree."""
    on_cycle = strongest_first[_mask(cycle_rows, len(component))[strongest_first]]
    return set(dict(zip(component[on_cycle].tolist(), on_cycle.tolist(), strict=True)).values())


def _regrow(strongest_first: Indices, target: Indices, left_out: set[int], cannot_link: Pairs) -> list[int]:
    """Put the trees' edges back in order. One that would join a cannot-linked pair is that pair's minimum cut."""
    if len(loops := cannot_link[cannot_link[:, 0] == cannot_link[:, 1]]):
        raise ContradictionError(*loops[0].tolist())
    groups, rows = Groups(cannot_link), strongest_first.tolist()
    for row, other in zip(rows, target[strongest_first].tolist(), strict=True):
        if row not in left_out:
            groups.join(row, other)
    return [groups.find(row) for row in rows]


def _mask(rows: Indices, size: int) -> NDArray[np.bool_]:
    mask = np.zeros(size, dtype=bool)
    mask[rows] = True
    return mask
