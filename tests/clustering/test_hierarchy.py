import tracemalloc
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from castline.clustering import (
    ContradictionError,
    b_cubed,
    best_level,
    c1c,
    cluster_into,
    finch,
    link_first_neighbours,
    must_link_components,
)
from tests.clustering.samples import finch_clust, sample


def same_partition(first, second):
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def together(labels, pairs):
    return [labels[first] == labels[second] for first, second in pairs]


def counts(levels):
    return [labels.max() + 1 for labels in levels]


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


@st.composite
def problems(draw):
    """Small vectors with many copies and opposites, and links that do not contradict each other."""
    vectors = draw(st.lists(st.tuples(*[st.integers(-2, 2)] * 3).filter(any), min_size=1, max_size=16))
    links = st.tuples(*[st.integers(0, len(vectors) - 1)] * 2)
    must_link = draw(st.lists(links, max_size=4))
    component = must_link_components(len(vectors), must_link)
    return vectors, must_link, [(a, b) for a, b in draw(st.lists(links, max_size=40)) if component[a] != component[b]]


@pytest.mark.parametrize("seed", range(4))
def test_without_constraints_the_partitions_are_those_of_finch_clust(seed):
    vectors = sample(700, 30, dimension=16, seed=seed).vectors
    vectors *= np.random.default_rng(seed).uniform(0.2, 5, (700, 1))
    theirs, their_counts, _ = finch_clust()(vectors)
    ours = finch(vectors)
    assert counts(ours) == [700, *their_counts, 1]
    assert all(map(same_partition, ours[1:], theirs.T))
    for count in (4, 17, 60):
        assert same_partition(cluster_into(vectors, count), finch_clust()(vectors, count)[2])


def test_each_level_follows_algorithm_1_from_the_level_before():
    vectors, _, must_link, cannot_link = sample(300, 12, dimension=8, noise=2)
    for labels, next_labels in pairwise(c1c(vectors, must_link, cannot_link)):
        means = np.array([vectors[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)])
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        cosines, (first, second) = means @ means.T, labels[cannot_link].T
        cosines[first, second] = cosines[second, first] = -np.inf
        np.fill_diagonal(cosines, -np.inf)
        neighbour = np.where(np.isinf(cosines).all(axis=1), -1, cosines.argmax(axis=1))
        parents = link_first_neighbours(neighbour, cosines.max(axis=1), labels[cannot_link])
        assert parents[labels].tolist() == next_labels.tolist()


@pytest.mark.parametrize("exact_up_to", [100, 0])
@given(problems())
def test_levels_nest_keep_every_link_and_end_when_nothing_can_merge(exact_up_to, problem):
    vectors, must_link, cannot_link = problem
    levels = c1c(*problem, exact_up_to=exact_up_to)
    assert levels[0].tolist() == must_link_components(len(vectors), must_link).tolist()
    for labels in levels:
        assert all(together(labels, must_link))
        assert not any(together(labels, cannot_link))
    for fine, coarse in pairwise(levels):
        assert len(set(zip(fine, coarse, strict=True))) == fine.max() + 1 > coarse.max() + 1
    kept_apart = {tuple(sorted(levels[-1][list(pair)])) for pair in cannot_link}
    assert kept_apart == set(combinations(range(levels[-1].max() + 1), 2))


@given(problems(), st.integers(1, 17))
def test_every_count_in_the_range_of_the_hierarchy_is_reached(problem, count):
    _, must_link, cannot_link = problem
    sizes, labels = counts(c1c(*problem)), cluster_into(problem[0], count, must_link, cannot_link)
    assert len(set(labels)) == np.clip(count, sizes[-1], sizes[0])
    assert all(together(labels, must_link))
    assert not any(together(labels, cannot_link))


def test_a_row_passes_over_a_cannot_linked_neighbour_for_the_next():
    vectors = at_angles(0, 5, -10, -13, 12)
    assert c1c(vectors)[1].tolist() == [0, 0, 1, 1, 0]
    assert c1c(vectors, cannot_link=[(0, 1)])[1].tolist() == [0, 1, 0, 0, 1]


def test_a_count_is_reached_from_a_large_level_by_its_strongest_links():
    vectors, people, must_link, cannot_link = sample(6000, 300)
    for count in (5000, 900):
        labels = cluster_into(vectors, count, must_link, cannot_link)
        assert labels.max() + 1 == count
        assert b_cubed(people, labels).precision > 0.99
        assert not any(together(labels, cannot_link))


def test_a_contradiction_names_the_pair():
    with pytest.raises(ContradictionError, match="rows 3 and 1 ") as raised:
        c1c(np.eye(4), must_link=[(1, 2), (2, 3)], cannot_link=[(0, 1), (3, 1)])
    assert raised.value.pair == (3, 1)


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1e-30), ("f4", 1e37), ("f8", 1e-300), ("f8", 1e300)])
def test_the_scale_does_not_matter(dtype, scale):
    vectors = sample(200, 8, dimension=16).vectors.astype(dtype)
    assert np.array_equal(finch(vectors * scale), finch(vectors))


def test_hnsw_finds_the_people_that_exact_search_finds_and_repeats_itself():
    vectors, people, *links = sample(2000, 100, dimension=64, noise=0.7)
    labels = cluster_into(vectors, 100, *links, exact_up_to=0)
    assert b_cubed(people, labels).f > 0.99 * b_cubed(people, cluster_into(vectors, 100, *links)).f
    assert labels.tolist() == cluster_into(vectors, 100, *links, exact_up_to=0).tolist()


def test_hnsw_looks_past_a_crowd_of_cannot_linked_candidates():
    crowd = list(combinations(range(30), 2))
    labels = c1c(at_angles(*np.linspace(0, 3, 30), 40), cannot_link=crowd, exact_up_to=0)[1]
    assert labels.tolist() == [*range(30), 29]


@pytest.mark.parametrize("exact_up_to", [10_000, 0])
def test_thousands_of_copies_take_little_memory(exact_up_to):
    vectors = np.tile(np.eye(2, 8, dtype=np.float32), (5000, 1))
    tracemalloc.start()
    levels = c1c(vectors, cannot_link=np.arange(10_000).reshape(-1, 2), exact_up_to=exact_up_to)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert levels[-1].tolist() == [0, 1] * 5000
    assert peak < 40e6  # One byte for each pair would be 100e6.


def test_the_best_level_is_the_one_with_the_people():
    vectors, people, *_ = sample(1000, 50, noise=0.5)
    assert b_cubed(people, best_level(vectors, finch(vectors))).f > 0.97


def test_the_best_level_has_the_highest_correlation():
    vectors = sample(200, 9, dimension=8, noise=1.5).vectors
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    levels, (first, second) = finch(vectors), np.triu_indices(200, 1)
    cosines = (vectors @ vectors.T)[first, second]
    best = max(levels[1:-1], key=lambda labels: np.corrcoef(labels[first] == labels[second], cosines)[0, 1])
    assert best_level(vectors, levels) is best


@pytest.mark.parametrize("rows", [0, 1])
def test_too_few_rows_to_link_give_one_level(rows):
    vectors = np.ones((rows, 3))
    [labels] = c1c(vectors)
    assert labels.tolist() == best_level(vectors, [labels]).tolist() == cluster_into(vectors, 2).tolist() == [0] * rows


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2], 1), "shape"),
        (([[1, 2], [1, np.nan]], 1), "row 1 of the vectors is not finite"),
        (([[0, 0], [1, 2]], 1), "row 0 of the vectors is all zeros"),
        ((np.eye(2), 0), "at least 1"),
        ((np.eye(2), 1, [(0, 2)]), "names row 2"),
        ((np.eye(2), 1, [], [(-1, 0)]), "names row -1"),
        ((np.eye(3), 1, [(0, 1, 2)]), "give pairs"),
        ((np.eye(3), 1, [(0.5, 1)]), "give pairs"),
    ],
)
def test_bad_arguments_are_explained(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        cluster_into(*arguments)
