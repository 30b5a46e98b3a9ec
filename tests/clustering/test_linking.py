import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from castline.clustering import ContradictionError, link_first_neighbours, split_by_min_cut


@st.composite
def graphs(draw):
    """Any neighbours at all: chains, stars, long cycles and loops, with tied and negative strengths."""
    size = draw(st.integers(2, 14))
    row = st.integers(0, size - 1)
    neighbour = draw(st.lists(st.integers(-1, size - 1), min_size=size, max_size=size))
    strength = draw(st.lists(st.integers(-4, 4).map(float), min_size=size, max_size=size))
    return neighbour, strength, draw(st.lists(st.tuples(row, row).filter(lambda pair: pair[0] != pair[1]), max_size=10))


def capacities(neighbour, strength):
    """Powers of two, so that each edge outweighs all the weaker ones together."""
    weakest_first = sorted(range(len(neighbour)), key=lambda row: (strength[row], -row))
    return {
        (min(row, neighbour[row]), max(row, neighbour[row])): 2**rank
        for rank, row in enumerate(weakest_first)
        if neighbour[row] not in (-1, row)
    }


@given(graphs())
def test_without_cannot_links_the_clusters_are_the_components_of_equation_1(graph):
    neighbour, strength, _ = graph
    first, rows = np.array(neighbour)[:, None], np.arange(len(neighbour))[:, None]
    adjacent = (first == rows.T) | (rows == first.T) | ((first == first.T) & (first >= 0))
    assert link_first_neighbours(neighbour, strength).tolist() == connected_components(adjacent)[1].tolist()


@settings(max_examples=400)
@given(graphs())
def test_the_fast_cut_is_the_general_minimum_cut(graph):
    neighbour, strength, cannot_link = graph
    labels = link_first_neighbours(neighbour, strength, cannot_link)
    assert labels.tolist() == split_by_min_cut(len(neighbour), capacities(neighbour, strength), cannot_link).tolist()
    assert all(labels[first] != labels[second] for first, second in cannot_link)


def test_a_ring_is_cut_in_its_two_weakest_places():
    labels = link_first_neighbours([1, 2, 3, 4, 5, 0], [9, 1, 8, 7, 2, 6], [(0, 3)])
    assert labels.tolist() == [0, 0, 1, 1, 1, 0]


def test_a_cut_that_a_later_cut_would_make_needless_is_not_made():
    labels = link_first_neighbours([-1, 0, 1, 2], [0, 1, 5, 9], [(0, 3), (1, 3)])
    assert labels.tolist() == [0, 0, 1, 1]


def test_a_long_chain_and_a_large_star_are_cut_once():
    size = 100_000
    strength = np.abs(np.arange(size) - 70_000)
    assert np.bincount(link_first_neighbours(np.arange(size) - 1, strength, [(0, size - 1)])).tolist() == [
        70_000,
        30_000,
    ]
    assert np.bincount(link_first_neighbours(np.zeros(size, int), strength, [(1, 2)])).tolist() == [size - 1, 1]


def test_no_rows_give_no_labels():
    assert link_first_neighbours([], [], np.empty((0, 2), int)).tolist() == []


def test_a_row_cannot_be_cut_from_itself():
    with pytest.raises(ContradictionError, match="rows 1 and 1"):
        link_first_neighbours([1, 0], [1, 1], [(1, 1)])
    with pytest.raises(ContradictionError, match="rows 1 and 1"):
        split_by_min_cut(2, {(0, 1): 1}, [(1, 1)])
