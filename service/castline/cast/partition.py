"""Step 2, re-partition: C1C over the nodes, with a floor on each link's similarity.

Left to itself C1C merges until only cannot-links stop it. Here the floor stops it, and falls level by level, so
that sure links shape the means on which the doubtful ones are judged.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from castline.cast import scoring
from castline.cast.calibration import Calibration
from castline.cast.evidence import GOOD, POOR, QUALITY, WEIGHT, Array, Indices
from castline.cast.nodes import Nodes, membership
from castline.cast.records import NOBODY
from castline.clustering import link_first_neighbours

FLOORS = (0.54, 0.39, 0.27, 0.17, 0.07, -0.01, -0.01, -0.01)
"""The match that a link needs, at each level."""
LOYALTY = 0.065
"""What two nodes gain by having one person now, which keeps the answer calm."""
SCENE_GAIN, SCENE_CAP = 0.033, 2.5
"""Like `scoring`'s, but capped: two clusters gain by sharing a scene, not by the length of it."""
POOR_ALLOWANCE = 0.16
"""Poorer faces of one person are less alike, so the floor falls with the lower quality, at this rate."""
LEFT_OUT = -1


@dataclass(frozen=True)
class Level:
    """One level of the hierarchy. Every field but `apart` has a row for each cluster, and adds up as they merge."""

    evidence: Array
    weight_by_owner: Array
    appearances: Array
    presence: Array
    apart: Indices

    @classmethod
    def of(cls, nodes: Nodes, taken: NDArray[np.bool_], labels: Indices) -> Self:
        """The lowest level, with each node that is taken on its own."""
        evidence, owners, apart = nodes.evidence[taken], nodes.owners[taken], labels[nodes.apart]
        owned = owners[:, None] == np.unique(owners[owners != NOBODY])
        is_free = (np.flatnonzero(taken) < len(nodes.free)).astype(np.float32)
        presence = nodes.presence[taken][:, taken]
        return cls(evidence, owned * evidence[:, WEIGHT:], is_free, presence, apart[apart.min(axis=1) != LEFT_OUT])

    def merged(self, labels: Indices) -> Self:
        sums = membership(labels, labels.max() + 1)
        return type(self)(
            sums @ self.evidence,
            sums @ self.weight_by_owner,
            sums @ self.appearances,
            sums @ self.presence @ sums.T,
            labels[self.apart],
        )

    def similarities(self, calibration: Calibration) -> Array:
        faces, weight = calibration.project(self.evidence), self.evidence[:, WEIGHT]
        owners = self.weight_by_owner / weight[:, None]
        similarity: Array = faces @ faces.T
        similarity += LOYALTY * (owners @ owners.T)
        presence = self.presence / _lesser(np.maximum(self.appearances, 1))
        similarity += SCENE_GAIN * np.log(np.minimum(presence, SCENE_CAP) + scoring.SCENE_PRIOR)
        similarity -= POOR_ALLOWANCE * (_lesser(self.evidence[:, QUALITY] / weight) - GOOD)
        if crowding := calibration.crowding():
            similarity += _lesser(np.where(self.appearances, 0, -crowding).astype(np.float32))
        similarity[self.apart[:, 0], self.apart[:, 1]] = similarity[self.apart[:, 1], self.apart[:, 0]] = -np.inf
        np.fill_diagonal(similarity, -np.inf)
        return similarity


def _lesser(values: Array) -> Array:
    return np.minimum(values[:, None], values)


def partition(nodes: Nodes, calibration: Calibration) -> Indices:
    """Each node's cluster. Poor faces are `LEFT_OUT`, so that they cannot found or join up people."""
    evidence, is_anchor = nodes.evidence, np.arange(len(nodes.evidence)) >= len(nodes.free)
    taken = is_anchor | (evidence[:, QUALITY] >= POOR * evidence[:, WEIGHT])
    labels = np.where(taken, np.cumsum(taken) - 1, LEFT_OUT)
    if not taken.any():
        return labels
    level = Level.of(nodes, taken, labels)
    similarity = level.similarities(calibration)
    for match in FLOORS:
        neighbour, strength = similarity.argmax(axis=1), similarity.max(axis=1)
        links = strength > calibration.level(match)
        if links.any():
            joined = link_first_neighbours(np.where(links, neighbour, -1), strength, level.apart)
            labels[taken] = joined[labels[taken]]
            level = level.merged(joined)
            similarity = level.similarities(calibration)
    return labels
