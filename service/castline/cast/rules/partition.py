"""C1C over the nodes, with a floor on each link's score.

Left to itself C1C merges until only cannot-links stop it. Here the floor stops it, and falls level by level, so
that sure links shape the means on which the doubtful ones are judged.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from castline.cast.rules.nodes import Nodes
from castline.cast.rules.scene import pooled
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.clustering import link_first_neighbours
from castline.likeness import rule
from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices, summed

LEFT_OUT = -1


@dataclass(frozen=True)
class Level:
    """One level of the hierarchy. The first three fields have a row for each cluster, and the rest for each pair."""

    evidence: Array
    owners: Indices
    """The present person of the cluster's heaviest part."""
    appearances: Array
    apart: Indices
    in_scene: Indices
    nearness: Array
    cue_odds: Array | None

    @classmethod
    def of(cls, nodes: Nodes, labels: Indices, cue_odds: Array | None) -> Self:
        """The lowest level, with each node on its own that is not left out."""
        taken, apart, scene = np.flatnonzero(nodes.can_found), labels[nodes.apart], nodes.scene
        pairs = np.flatnonzero(nodes.can_found[scene.later] & nodes.can_found[scene.earlier])
        return cls(
            nodes.evidence[taken],
            nodes.owners[taken],
            (taken < len(nodes.free)).astype(np.float32),
            apart[apart.min(axis=1) != LEFT_OUT],
            labels[np.array([scene.later[pairs], scene.earlier[pairs]])],
            scene.nearness[pairs],
            None if cue_odds is None else cue_odds[pairs],
        )

    def merged(self, labels: Indices) -> Self:
        count, by_weight = labels.max() + 1, self.evidence[:, WEIGHT].argsort(kind="stable")
        owners = np.empty(count, np.intp)
        owners[labels[by_weight]] = self.owners[by_weight]
        evidence = summed(self.evidence, labels, count).astype(np.float32)
        appearances = np.bincount(labels, self.appearances)
        pairs = labels[self.apart], labels[self.in_scene], self.nearness, self.cue_odds
        return type(self)(evidence, owners, appearances.astype(np.float32), *pairs)

    def first_neighbours(self, cast: Cast) -> tuple[Indices, Array]:
        """Each cluster's best partner and their score. Only the few with the closest faces or cues are scored."""
        limits, faces = cast.tuning.partition, cast.scale.project(self.evidence)
        closeness, own = faces @ faces.T, np.arange(len(faces))[:, None]
        nearness = self._between_clusters(self.nearness)
        cues = np.zeros((1, 1), np.float32)
        if self.cue_odds is not None:
            cues = self._between_clusters(self.nearness * self.cue_odds)
            cues = pooled(cues + cues.T, nearness + nearness.T, cast.tuning.cues)
            closeness += cast.tuning.rule.cue_gain / 2 * cues
        closeness[self.apart[:, 0], self.apart[:, 1]] = closeness[self.apart[:, 1], self.apart[:, 0]] = -np.inf
        closeness[own, own] = -np.inf
        others, closest = best_columns(closeness, limits.partners)
        quality = self.evidence[:, QUALITY] / self.evidence[:, WEIGHT]
        fewer = np.minimum(self.appearances[own], self.appearances[others])
        scores = rule.score(
            cast.scale,
            similarity=closest if self.cue_odds is None else np.vecdot(faces[own], faces[others]),
            quality=np.minimum(quality[own], quality[others]),
            resemblance=np.zeros(1, np.float32),
            presence=np.minimum(
                (nearness[own, others] + nearness[others, own]) / np.maximum(fewer, 1), limits.most_presence
            ),
            cues=cues if self.cue_odds is None else cues[own, others],
            crowding=np.full(1, cast.crowding, np.float32),
        )
        scores += limits.loyalty * ((self.owners[own] == self.owners[others]) & (self.owners[own] != NOBODY))
        scores[closest == -np.inf] = -np.inf
        best = scores.argmax(axis=1)[:, None]
        return others[own, best][:, 0], scores[own, best][:, 0]

    def _between_clusters(self, values: Array) -> Array:
        """Sum a value of the scene's pairs, into the row of the later cluster and the column of the earlier."""
        count = len(self.evidence)
        return np.bincount(self.in_scene[0] * count + self.in_scene[1], values, count * count).reshape(count, count)  # type: ignore[return-value]


def best_columns(matrix: Array, count: int) -> tuple[Indices, Array]:
    """Each row's highest few, and their values. It uses the matrix up."""
    rows, columns, values = np.arange(len(matrix)), [], []
    for _ in range(count):
        columns.append(best := matrix.argmax(axis=1))
        values.append(matrix[rows, best])
        matrix[rows, best] = -np.inf
    return np.array(columns).T, np.array(values).T


def partition(cast: Cast, nodes: Nodes, cue_odds: Array | None) -> Indices:
    """Each node's cluster. Poor faces are `LEFT_OUT`, so that they cannot found or join up people."""
    taken, limits = nodes.can_found, cast.tuning.partition
    labels = np.where(taken, np.cumsum(taken) - 1, LEFT_OUT)
    if not taken.any():
        return labels
    level = Level.of(nodes, labels, cue_odds)
    neighbour, strength = level.first_neighbours(cast)
    for number, match in enumerate(limits.floors, 1):
        links = strength > (match + limits.floor_shift) * (1 - cast.scale.floor)
        if links.any():
            joined = link_first_neighbours(np.where(links, neighbour, -1), strength, level.apart)
            labels[taken] = joined[labels[taken]]
            if number < len(limits.floors):
                level = level.merged(joined)
                neighbour, strength = level.first_neighbours(cast)
    return labels
