"""NRBM (Do and Artières): minimises `strength / 2 * |w|² + risk(w)` for a risk that need not be convex or smooth."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from castline.clustering.arrays import Values

MAX_PLANES = 40

Risk = Callable[[Values], tuple[float, Values]]
"""The value and a subgradient at a point."""


class Minimum(NamedTuple):
    point: Values
    value: float
    gap: float
    """How far the planes' own minimum lies below `value`."""
    converged: bool


class _Bundle:
    """Cutting planes `slope @ w + offset` that lie below the risk near the best point."""

    def __init__(self, size: int, strength: float) -> None:
        self.strength = strength
        self.slopes = np.empty((0, size))
        self.products = np.empty((0, 0))
        self.offsets = np.empty(0)
        self.distances = np.empty(0)
        """How far from the best point each plane was made. It must pass at least that far below it."""

    def add(self, slope: Values, offset: float, distance: float) -> None:
        self.slopes = np.vstack([self.slopes, slope])
        self.products = np.pad(self.products, (0, 1))
        self.products[-1] = self.products[:, -1] = self.slopes @ slope
        self.offsets = np.append(self.offsets, offset)
        self.distances = np.append(self.distances, distance)

    def lower_to(self, best: Values, risk: float, moved: float) -> None:
        self.distances += moved
        self.offsets = np.minimum(self.offsets, risk - self.slopes @ best - self.distances)

    def minimise(self) -> tuple[Values, float]:
        """The minimum of the regularised planes, through its dual, and a lower bound on the value there."""
        mix = _on_simplex(self.products / self.strength, self.offsets)
        slope, offset = mix @ self.slopes, float(mix @ self.offsets)
        if len(mix) >= MAX_PLANES:
            # The mixture stands in for the planes that go, so the bound never falls.
            distance, kept = float(mix @ self.distances), np.argsort(mix, kind="stable")[2:]
            self.slopes, self.offsets, self.distances = self.slopes[kept], self.offsets[kept], self.distances[kept]
            self.products = self.products[np.ix_(kept, kept)]
            self.add(slope, offset, distance)
        return -slope / self.strength, offset - float(slope @ slope) / (2 * self.strength)


def nrbm(risk: Risk, start: Values, strength: float, tolerance: float, max_steps: int) -> Minimum:
    """The best point seen, once the gap is below `tolerance` times its value, or after `max_steps`."""

    def penalty(point: Values) -> float:
        return strength / 2 * float(point @ point)

    bundle = _Bundle(len(start), strength)
    point = best = start
    best_risk = best_value = gap = np.inf
    for _ in range(max_steps):
        value, slope = risk(point)
        offset, distance = value - float(slope @ point), penalty(point - best)
        if value + penalty(point) < best_value:
            bundle.lower_to(point, value, distance)
            best, best_risk, best_value, distance = point, value, value + penalty(point), 0
        elif offset > (highest := best_risk - float(slope @ best) - distance):
            # The plane would hide the best point. Lower it, but not so far that this point is tried again.
            level = best_value - penalty(point)
            if level - slope @ point > highest:
                slope = -strength * best
            offset = level - float(slope @ point)
        bundle.add(slope, offset, distance)
        point, bound = bundle.minimise()
        if (gap := best_value - bound) <= tolerance * abs(best_value):
            return Minimum(best, best_value, gap, converged=True)
    return Minimum(best, best_value, gap, converged=False)


def _on_simplex(quadratic: Values, linear: Values) -> Values:
    """Minimise `x @ quadratic @ x / 2 - linear @ x` over non-negative `x` that sum to 1, by augmented Lagrangian."""
    from scipy.optimize import nnls  # Slow to import, and the live service never needs it.

    linear = linear - linear.max()
    stiffness = 100 * (quadratic.diagonal().max() - linear.min()) or 1.0
    root = np.linalg.cholesky(quadratic + stiffness * (1 + 1e-13 * np.eye(len(linear))))
    pull = stiffness
    for _ in range(3):
        mix = nnls(root.T, np.linalg.solve(root, linear + pull), maxiter=100 * len(linear))[0]
        pull += stiffness * (1 - mix.sum())
    return np.asarray(mix / mix.sum())
