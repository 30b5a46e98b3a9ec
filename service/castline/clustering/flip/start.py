"""First guesses at the groups. The objective has many local minima, so where the solver starts matters."""

from collections.abc import Iterable, Iterator

import numpy as np

from castline.clustering.arrays import Indices, Mask, Values, Vectors, renumber
from castline.clustering.flip.features import squared_distances, standardised
from castline.clustering.flip.left_out import LeftOut
from castline.clustering.flip.noise import estimate_noise
from castline.clustering.flip.risk import Problem

_BLENDS = [(0.5, 0.6), (1, 0.6), (2, 0.6)] * 4
"""Weights of the given tags and of the features, beside the tags that the features predict."""
_LLOYD_ROUNDS = 20
_REFITS = 4
_STRETCH = 1.5
"""Least squares falls short of the margin that the loss asks for."""


def rough_groupings(
    features: Vectors, left_out: LeftOut, tags: Mask, count: int, tag_weight: float, random: np.random.Generator
) -> Iterator[Indices]:
    """Runs of k-means on several blends of features and tags."""
    given = standardised(tags.astype(float))
    predicted = standardised(left_out.predict(given))
    for of_tags, of_features in _BLENDS:
        points = np.hstack([tag_weight * (predicted + of_tags * given), of_features * features], dtype=np.float32)
        yield _k_means(points, count, random)


def best_start(problem: Problem, guesses: Iterable[Indices], ridge: float) -> tuple[Indices, Values]:
    """Fit weights to each guess by least squares and reassign, a few times. The lowest objective wins."""
    features, count = problem.features, problem.groups
    fit = np.linalg.solve(features.T @ features + ridge * np.eye(features.shape[1]), features.T)

    def refitted(groups: Indices) -> tuple[Indices, Values]:
        for _ in range(_REFITS):
            of_features = _STRETCH * fit @ (np.eye(count)[groups] - 1 / count)
            belongs = estimate_noise(problem.tags > 0, groups, count).belongs
            weights = problem.weights(of_features.T, np.where(belongs, 1, -1) * problem.losses.tag_loss)
            before, groups = groups, problem.assign(problem.infer(weights))
            if (groups == before).all():
                break
        return groups, weights

    def objective(start: tuple[Indices, Values]) -> float:
        groups, weights = start
        return problem.risk(weights)[0] + ridge / len(groups) / 2 * float(weights @ weights)

    distinct = {renumber(groups).tobytes(): groups for groups in guesses}
    return min(map(refitted, distinct.values()), key=objective)


def _k_means(points: Vectors, count: int, random: np.random.Generator) -> Indices:
    """Greedy k-means++, then Lloyd's rounds. Unlike SciPy's, it bears fewer distinct points than groups."""
    centres = points[random.integers(len(points), size=count)]
    nearest = squared_distances(points, centres[:1])[:, 0].astype(np.float64)
    for group in range(1, count):
        trials = points[random.choice(len(points), size=5, p=nearest / nearest.sum())]
        outcomes = np.minimum(squared_distances(points, trials), nearest[:, None])
        best = outcomes.sum(axis=0).argmin()
        centres[group], nearest = trials[best], outcomes[:, best]
    for _ in range(_LLOYD_ROUNDS):
        groups: Indices = squared_distances(points, centres).argmin(axis=1)
        members = np.eye(count, dtype=points.dtype)[groups].T
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres)
    return groups
