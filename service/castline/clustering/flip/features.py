"""The feature map: a Gaussian kernel, approximated from a sample of the items by Nyström's method."""

import numpy as np

from castline.clustering.arrays import Values, Vectors

LANDMARKS = 256
WIDTH = 2


def standardised(vectors: Vectors) -> Vectors:
    """Centred, and scaled as a whole to a mean squared length of 1. Equal rows become zeros."""
    scaled = vectors.astype(np.float64) / (np.abs(vectors).max() or 1)
    centred = scaled - scaled.mean(axis=0)
    spread = np.sqrt(np.square(centred).sum(axis=1).mean())
    return np.asarray(centred / spread if spread > 1e-12 else 0 * centred)


def squared_distances(points: Vectors, centres: Vectors) -> Values:
    """Never quite 0, so that they can serve as odds."""
    lengths = np.vecdot(points, points)[:, None] + np.vecdot(centres, centres)
    return np.asarray(np.maximum(lengths - 2 * (points @ centres.T), 1e-12))


def kernel_features(vectors: Vectors, random: np.random.Generator) -> Vectors:
    points = standardised(vectors)
    landmarks = random.permutation(len(points))[:LANDMARKS]
    closeness = np.exp(-squared_distances(points, points[landmarks]) / WIDTH)
    strengths, directions = np.linalg.eigh(closeness[landmarks])
    kept = strengths > 1e-6 * strengths.max()
    return standardised(closeness @ (directions[:, kept] / np.sqrt(strengths[kept])))
