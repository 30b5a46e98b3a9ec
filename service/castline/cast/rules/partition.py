"""C1C over the nodes, with a floor on each link's similarity.

Left to itself C1C merges until only cannot-links stop it. Here the floor stops it, and falls level by level, so
that sure links shape the means on which the doubtful ones are judged.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from castline.cast.rules.nodes import Nodes, membership
from castline.cast.state.records import NOBODY
from castline.clustering import link_first_neighbours
from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices
from castline.likeness.scale import Scale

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

    def similarities(self, scale: Scale, people: int) -> Array:
        faces, weight = scale.project(self.evidence), self.evidence[:, WEIGHT]
        owners = self.weight_by_owner / weight[:, None]
        similarity: Array = faces @ faces.T
        similarity += scale.tuning.partition.loyalty * (owners @ owners.T)
        presence = self.presence / _lesser(np.maximum(self.appearances, 1))
        similarity += scale.tuning.partition.scene_gain * np.log(
            np.minimum(presence, scale.tuning.partition.scene_cap) + scale.tuning.rule.scene_prior
        )
        similarity -= scale.tuning.partition.poor_allowance * (
            _lesser(self.evidence[:, QUALITY] / weight) - scale.tuning.quality.good
        )
        if crowding := scale.crowding(people):
            similarity += _lesser(np.where(self.appearances, 0, -crowding).astype(np.float32))
        similarity[self.apart[:, 0], self.apart[:, 1]] = similarity[self.apart[:, 1], self.apart[:, 0]] = -np.inf
        np.fill_diagonal(similarity, -np.inf)
        return similarity


def _lesser(values: Array) -> Array:
    return np.minimum(values[:, None], values)


def partition(nodes: Nodes, scale: Scale, people: int) -> Indices:
    """Each node's cluster. Poor faces are `LEFT_OUT`, so that they cannot found or join up people."""
    evidence, is_anchor = nodes.evidence, np.arange(len(nodes.evidence)) >= len(nodes.free)
    taken = is_anchor | (evidence[:, QUALITY] >= scale.tuning.quality.poor * evidence[:, WEIGHT])
    labels = np.where(taken, np.cumsum(taken) - 1, LEFT_OUT)
    if not taken.any():
        return labels
    level = Level.of(nodes, taken, labels)
    similarity = level.similarities(scale, people)
    for match in scale.tuning.partition.floors:
        neighbour, strength = similarity.argmax(axis=1), similarity.max(axis=1)
        links = strength > scale.level(match)
        if links.any():
            joined = link_first_neighbours(np.where(links, neighbour, -1), strength, level.apart)
            labels[taken] = joined[labels[taken]]
            level = level.merged(joined)
            similarity = level.similarities(scale, people)
    return labels
