from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans

from castline.clustering import flip_mmc, nmi
from castline.clustering.flip.assignment import assign_within_bounds
from castline.clustering.flip.bundle import MAX_PLANES, nrbm
from castline.clustering.flip.features import standardised
from castline.clustering.flip.noise import estimate_noise
from castline.clustering.flip.risk import Losses, Problem
from tests.clustering.tagged import blobs, digits, f1, small_set, with_tags

SEEDS = st.integers(0, 2**32)
TAG_SETS = [np.array(tags) for tags in product((-0.5, 0.5), repeat=3)]


def tiny(seed, items=4, groups=3):
    random = np.random.default_rng(seed)
    features, tags = random.normal(size=(items, 2)), random.choice([-0.5, 0.5], (items, 3))
    problem = Problem(features, tags, groups, 1, items - groups + 1, Losses(*random.uniform(0.1, 1, 3).tolist()), 0.8)
    return problem, random.normal(size=groups * 5)


def enumerated(problem, weights, item, group):
    """Eq. 3 as written: the exact minimum, and what the two inferences make of it."""
    losses, annotated = problem.losses, problem.tags[item]
    labels = list(product(range(problem.groups), TAG_SETS))

    def score(y, tags):
        return weights.reshape(problem.groups, -1)[y] @ np.append(problem.features[item], problem.tag_scale * tags)

    def cost(refined, y, tags):
        loss = losses.tag_loss * (tags != refined).sum() if y == group else 1
        flips = losses.adding * (refined > annotated).sum() + losses.removing * (refined < annotated).sum()
        return score(y, tags) + loss - score(group, refined) + flips

    def worst(refined):
        return max(cost(refined, *label) for label in labels)

    violator = max(labels, key=lambda label: cost(annotated, *label))
    refined = min(TAG_SETS, key=lambda refined: cost(refined, *violator))
    return min(map(worst, TAG_SETS)), worst(refined), refined


@pytest.mark.parametrize("groups", [1, 3])
def test_the_two_inferences_match_enumeration_and_bound_the_exact_cost(groups):
    flips = 0
    for problem, weights in (tiny(seed, groups=groups) for seed in range(8)):
        inference = problem.infer(weights)
        costs = inference.costs
        for item, group in np.ndindex(costs.shape):
            exact, approximate, refined = enumerated(problem, weights, item, group)
            assert costs[item, group] == pytest.approx(approximate)
            assert costs[item, group] >= exact - 1e-9
            assert problem.refined(inference, np.full(len(costs), group))[item].tolist() == refined.tolist()
            flips += (refined != problem.tags[item]).sum()
    assert flips > 10


@pytest.mark.parametrize("seed", range(6))
def test_the_subgradient_matches_finite_differences(seed):
    problem, weights = tiny(seed, items=12)
    steps = np.eye(len(weights)) * 1e-6
    differences = [(problem.risk(weights + step)[0] - problem.risk(weights - step)[0]) / 2e-6 for step in steps]
    assert problem.risk(weights)[1] == pytest.approx(differences, abs=1e-6)


@given(SEEDS, st.integers(1, 6), st.integers(1, 6), st.integers(0, 4), st.booleans())
def test_the_assignment_is_the_cheapest_within_its_bounds(seed, groups, smallest, slack, ties):
    random, largest = np.random.default_rng(seed), smallest + slack
    items = random.integers(groups * smallest, groups * largest + 1)
    costs = (random.normal(size=(items, groups)) + 2 * random.normal(size=groups)).round(0 if ties else 6)
    found = assign_within_bounds(costs, smallest, largest)
    assert all(smallest <= size <= largest for size in np.bincount(found, minlength=groups))
    # One column a seat, with a reward for the seats that must be filled.
    seats = np.repeat(costs, largest, axis=1)
    best = linear_sum_assignment(seats - 1000 * np.tile(np.arange(largest) < smallest, groups))
    assert costs[np.arange(items), found].sum() == pytest.approx(seats[best].sum(), abs=1e-6)


@pytest.mark.parametrize(("size", "tolerance"), [(5, 1e-6), (2 * MAX_PLANES, 1e-3)])
def test_the_solver_reaches_a_known_convex_optimum_and_stops_on_its_gap(size, tolerance):
    centre, strength = np.random.default_rng(size).normal(size=size) * 2, 0.5
    optimum = centre.clip(-1 / strength, 1 / strength)

    def risk(point):
        return np.abs(point - centre).sum(), np.sign(point - centre)

    lowest = risk(optimum)[0] + strength / 2 * optimum @ optimum
    found = nrbm(risk, np.zeros(size), strength, tolerance, 1000)
    assert found.converged
    assert found.value - found.gap - 1e-9 <= lowest <= found.value <= lowest * (1 + 2 * tolerance)
    assert found.point == pytest.approx(optimum, abs=np.sqrt(4 * tolerance * lowest / strength))
    assert not nrbm(risk, np.zeros(size), strength, tolerance, 2).converged


def test_the_solver_descends_a_risk_whose_planes_would_hide_the_minimum():
    def risk(point):
        [distance] = point - 1
        return np.log1p(4 * abs(distance)), np.array([4 * np.sign(distance) / (1 + 4 * abs(distance))])

    found = nrbm(risk, np.zeros(1), 0.1, 1e-4, 200)
    assert found.converged
    assert found.point == pytest.approx([1], abs=0.01)


def test_the_rates_of_noise_are_recovered():
    random, groups = np.random.default_rng(0), np.arange(600) % 4
    belongs = random.random((4, 20)) < 0.3
    noise = estimate_noise(random.random((600, 20)) < np.where(belongs, 0.4, 0.1)[groups], groups, 4)
    assert (noise.own_rate, noise.stray_rate) == pytest.approx((0.4, 0.1), abs=0.02)
    assert (noise.belongs == belongs).all()


def test_on_digits_it_beats_its_baselines_and_cleans_the_tags():
    data = with_tags(*(table[:500] for table in digits()), noise=0.3, seed=0)
    found, fixed = (flip_mmc(data.features, data.tags, 10, flip=flip, max_steps=60) for flip in (True, False))
    both = np.hstack([standardised(data.features), 0.85 * standardised(data.tags)])
    others = [KMeans(10, n_init=5, random_state=0).fit_predict(points) for points in (data.features, both)]
    assert nmi(data.groups, found.groups) > max(nmi(data.groups, groups) for groups in [*others, fixed.groups])
    assert f1(found.tags, data.true_tags) > 0.95 > f1(data.tags, data.true_tags)
    assert f1(found.group_tags[found.groups], data.true_tags) > 0.95
    assert (fixed.tags == data.tags).all()


def test_on_a_small_set_whose_groups_overlap_it_is_level_with_k_means():
    def scores(data):
        found = flip_mmc(data.features, data.tags, 3)
        plain = KMeans(3, n_init=10, random_state=0).fit_predict(np.hstack([data.features, 2 * data.tags]))
        return nmi(data.groups, found.groups), nmi(data.groups, plain), f1(found.tags, data.true_tags)

    ours, k_means, tags = np.mean([scores(small_set("iris", seed)) for seed in range(8)], axis=0)
    assert ours > k_means - 0.02
    assert tags > 0.9


def test_either_clue_is_enough_when_the_other_says_nothing():
    data, random = with_tags(*blobs(90, 3, spread=0.3), noise=0, seed=0), np.random.default_rng(0)
    for features, tags in [
        (data.features, np.ones((90, 1))),
        (data.features * 1e300, random.random((90, 8)) < 0.2),
        (np.zeros((90, 2)), data.tags),
        (random.normal(size=(90, 8)), data.tags),
    ]:
        found = flip_mmc(features, tags, 3)
        assert found.converged
        assert found.groups.tolist() == data.groups.tolist()


@settings(max_examples=12)
@given(SEEDS, st.integers(1, 4), st.integers(1, 3), st.integers(0, 2))
def test_any_input_gives_the_same_groups_within_bounds_each_time(seed, count, smallest, slack):
    random = np.random.default_rng(seed)
    items = random.integers(count * smallest, count * (smallest + slack) + 1)
    features, tags = random.integers(2, size=(items, 2)), random.random((items, 2)) < 0.5
    tags[0, 0] = True
    found, again = (flip_mmc(features, tags, count, min_size=smallest, max_size=smallest + slack) for _ in range(2))
    assert list(dict.fromkeys(found.groups)) == list(range(count))
    assert all(smallest <= size <= smallest + slack for size in np.bincount(found.groups))
    assert all(map(np.array_equal, found, again))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"count": 5}, "ask for 1 to 4"),
        ({"min_size": 3}, "minimum size from 1 to 2"),
        ({"max_size": 1}, "maximum size of 2 or more"),
        ({"tag_weight": np.nan}, "from 0.01 to 100"),
        ({"tags": np.zeros((4, 2))}, "no item has a tag"),
        ({"tags": [["news"]] * 4}, "not all 0 or 1"),
        ({"tags": np.ones((3, 2))}, "one item a row"),
        ({"features": [[1], [1], [1], [1, 2]]}, "ragged"),
        ({"features": [[1], [np.inf], [1], [1]]}, "row 1 of the features"),
        ({"features": np.ones((10**4, 1)), "tags": np.ones((10**4, 1)), "count": 100}, "over the limit"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(change, problem):
    with pytest.raises(ValueError, match=problem):
        flip_mmc(**{"features": np.eye(4), "tags": np.eye(4), "count": 2} | change)
