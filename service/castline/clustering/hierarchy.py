"""FINCH and C1C, after Kalogeiton and Zisserman, "Constrained Video Face Clustering using 1NN Relations" (2020)."""

import numpy as np
from numpy.typing import ArrayLike

from castline.clustering.arrays import Labels, as_pairs, count_clusters
from castline.clustering.constraints import must_link_components
from castline.clustering.groups import Groups
from castline.clustering.level import Level
from castline.clustering.neighbours import EXACT_UP_TO

_PAIR_BY_PAIR_UP_TO = 500


def c1c(
    vectors: ArrayLike, must_link: ArrayLike = (), cannot_link: ArrayLike = (), *, exact_up_to: int = EXACT_UP_TO
) -> list[Labels]:
    """Build the whole hierarchy of the paper's Algorithm 1, and return each level's labels, the finest first.

    Level 0 holds the components of the must-links. Each later level links every cluster to the one whose mean has the
    highest cosine with its own, among those that it is not cannot-linked to, and cuts the links that join a
    cannot-linked pair through others. It ends at one cluster, or when all clusters are cannot-linked to each other.

    Links are pairs of row numbers. If they contradict each other, a `ContradictionError` names the pair. A level of
    more than `exact_up_to` clusters is searched through HNSW.

    >>> faces = [(10, 0), (10, 1), (10, 3), (0, 10), (1, 10)]
    >>> [labels.tolist() for labels in c1c(faces, must_link=[(3, 4)], cannot_link=[(0, 2), (0, 3)])]
    [[0, 1, 2, 3, 3], [0, 0, 1, 1, 1]]
    """
    level = Level.first(vectors, must_link, cannot_link, exact_up_to)
    levels = [level.labels]
    while not level.is_last:
        level = level.merged(level.parents)
        levels.append(level.labels)
    return levels


def finch(vectors: ArrayLike, *, exact_up_to: int = EXACT_UP_TO) -> list[Labels]:
    """Build FINCH's hierarchy, which is C1C's with no constraints: from single rows to one cluster.

    >>> [labels.tolist() for labels in finch([(10, 0), (10, 1), (10, 3), (0, 10), (1, 10)])]
    [[0, 1, 2, 3, 4], [0, 0, 0, 1, 1], [0, 0, 0, 0, 0]]
    """
    return c1c(vectors, exact_up_to=exact_up_to)


def cluster_into(
    vectors: ArrayLike,
    count: int,
    must_link: ArrayLike = (),
    cannot_link: ArrayLike = (),
    *,
    exact_up_to: int = EXACT_UP_TO,
) -> Labels:
    """Make `count` clusters by C1C, or as near to that as it comes. No link is ever broken to get there.

    It climbs to the last level with at least `count` clusters, then merges the closest allowed pair of means, again
    and again. From over 500 clusters, or if that runs into a dead end, it takes the strongest of the links that
    make the next level instead.

    If the must-links leave fewer than `count` clusters, the answer is level 0. If the cannot-links end the hierarchy
    above `count`, it is the last level. So check `labels.max() + 1`.

    >>> faces = [(10, 0), (10, 1), (10, 3), (0, 10), (2, 10)]
    >>> cluster_into(faces, 3).tolist()
    [0, 0, 1, 2, 2]
    >>> cluster_into(faces, 1, cannot_link=[(0, 3)]).tolist()
    [0, 0, 0, 1, 1]
    """
    if count < 1:
        raise ValueError(f"cannot make {count} clusters; ask for at least 1")
    level = Level.first(vectors, must_link, cannot_link, exact_up_to)
    while len(level) > count and not level.is_last:
        if count_clusters(level.parents) < count:
            return _part_way(level, count)
        level = level.merged(level.parents)
    return level.labels


def _part_way(level: Level, count: int) -> Labels:
    """Reach a count that lies between this level's and the next one's."""
    if len(level) <= _PAIR_BY_PAIR_UP_TO and len(merged := _merge_closest_pairs(level, count)) == count:
        return merged.labels
    return _strongest_links(level, count)[level.labels]


def _merge_closest_pairs(level: Level, count: int) -> Level:
    while len(level) > count:
        closest = level.neighbours.cosine.argmax()
        if (neighbour := level.neighbours.row[closest]) < 0:
            break
        level = level.merged(must_link_components(len(level), [(closest, neighbour)]))
    return level


def _strongest_links(level: Level, count: int) -> Labels:
    """Links that lie inside the next level's clusters break no cannot-link, and there are enough of them."""
    neighbour, cosine = level.neighbours
    rows = np.argsort(-cosine, kind="stable")
    rows = rows[(neighbour[rows] >= 0) & (level.parents[rows] == level.parents[neighbour[rows]])]
    groups = Groups(as_pairs(()))
    links = [link for link in zip(rows.tolist(), neighbour[rows].tolist(), strict=True) if groups.join(*link)]
    return must_link_components(len(level), links[: len(level) - count])
