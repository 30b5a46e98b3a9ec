"""Predicts each item's values from all the other items, so that its own noise is not repeated."""

import numpy as np

from castline.clustering.arrays import Values, Vectors

_RIDGES = 0.25, 1, 4, 16, 64


class LeftOut:
    """Ridge regression on the features, with the ridge that predicts best."""

    def __init__(self, features: Vectors) -> None:
        self._basis, strengths, _ = np.linalg.svd(features, full_matrices=False)
        self._kept = [strengths**2 / (strengths**2 + ridge) for ridge in _RIDGES]
        self._leverages = [(self._basis**2 @ kept)[:, None] for kept in self._kept]

    def predict(self, values: Values) -> Values:
        """`values` is centred, and has a row for each item."""
        projected = self._basis.T @ values
        guesses = (
            (self._basis @ (kept[:, None] * projected) - leverage * values) / (1 - leverage)
            for kept, leverage in zip(self._kept, self._leverages, strict=True)
        )
        return np.asarray(min(guesses, key=lambda guess: float(np.square(guess - values).sum())))
