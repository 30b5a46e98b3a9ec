"""Steps 7 to 10 of C1C on any graph, by max-flow min-cut."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from castline.clustering.arrays import ContradictionError, Labels, as_pairs, renumber


def split_by_min_cut(size: int, capacities: Mapping[tuple[int, int], float], cannot_link: ArrayLike) -> Labels:
    """Label the components of a graph of `size` rows, after cutting every cannot-linked pair apart.

    `capacities` maps each undirected edge to a positive number. The paper gives no order for the cuts. Here the
    pair that is dearest to separate goes first, because its cut often separates the cheaper pairs too.

    This is the general form, for graphs of your own. On first neighbours `link_first_neighbours` is much faster.

    >>> split_by_min_cut(4, {(0, 1): 5, (0, 2): 2, (1, 2): 2, (2, 3): 5}, cannot_link=[(0, 3)]).tolist()
    [0, 0, 1, 1]
    """
    import networkx as nx  # Slow to import, and the common path does not need it.

    graph: nx.Graph[int] = nx.empty_graph(size)
    graph.add_weighted_edges_from(((*edge, capacity) for edge, capacity in capacities.items()), weight="capacity")
    pairs = as_pairs(cannot_link).tolist()
    for first, second in pairs:
        if first == second:
            raise ContradictionError(first, second)

    broken = [pair for pair in pairs if nx.has_path(graph, *pair)]
    for first, second in sorted(broken, key=lambda pair: -nx.minimum_cut_value(graph, *pair)):
        cluster = nx.node_connected_component(graph, first)
        if second in cluster:
            _, (one_side, other_side) = nx.minimum_cut(graph.subgraph(cluster), first, second)
            graph.remove_edges_from(list(nx.edge_boundary(graph, one_side, other_side)))

    component = np.empty(size, dtype=np.intp)
    for number, rows in enumerate(nx.connected_components(graph)):
        component[list(rows)] = number
    return renumber(component)
