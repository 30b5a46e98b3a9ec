"""Gives each appearance a second look, now that the scene around it is known on both sides."""

from typing import NamedTuple

import numpy as np

from castline.cast.rules.nodes import Nodes
from castline.cast.rules.partition import LEFT_OUT, best_columns
from castline.cast.rules.scene import pooled
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.likeness import rule
from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices, summed


class Verdict(NamedTuple):
    labels: Indices
    """Each free node's cluster."""
    reviewed: list[tuple[int, float, float]]
    """Each node that had a second look, with its score in that cluster and its best score in another."""


def refine(cast: Cast, nodes: Nodes, labels: Indices, people: list[int], cue_odds: Array | None) -> Verdict:
    """Move appearances to the cluster that they fit best, and place the poor faces. No cannot-link is broken."""
    count, limits = len(nodes.free), cast.tuning.partition
    cluster_of = {person: label for label, person in enumerate(people) if person != NOBODY}
    present = np.array([cluster_of.get(appearance.person, LEFT_OUT) for appearance in nodes.free])
    held_by = np.where(labels[:count] == LEFT_OUT, present, labels[:count])
    sure = cast.tuning.confidence.sure
    is_open = np.array([(each.confidence or 0) < sure for each in nodes.free])
    asked = np.flatnonzero(is_open | (labels[:count] != present))
    if not len(asked):
        return Verdict(labels[:count], [])
    held_by, present = held_by[asked], present[asked]
    choices, plain = _scores(cast, nodes, labels, people, cue_odds, asked, np.array([held_by, present]).T)
    scores = plain + limits.gain_to_move * (choices == present[:, None])
    scores[:, 0] = np.where(held_by == LEFT_OUT, -np.inf, np.maximum(scores[:, 0], 0) + limits.gain_to_leave)
    best, labels = scores.max(axis=1), labels.copy()
    movers = np.flatnonzero((choices[np.arange(len(asked)), scores.argmax(axis=1)] != labels[asked]) & (best > 0))
    for row in movers[np.argsort(-best[movers], kind="stable")].tolist():
        opposed = labels[nodes.apart[:, ::-1][nodes.apart == asked[row]]].tolist()
        for score, label in sorted(zip(scores[row].tolist(), choices[row].tolist(), strict=True), reverse=True):
            if score > 0 and label not in opposed:
                labels[asked[row]] = label
                break
    is_chosen = choices == labels[asked, None]
    own, rivals = (np.where(mask, plain, -np.inf).max(axis=1).tolist() for mask in (is_chosen, ~is_chosen))
    return Verdict(labels[:count], list(zip(asked.tolist(), own, rivals, strict=True)))


def _scores(
    cast: Cast, nodes: Nodes, labels: Indices, people: list[int], cue_odds: Array | None, asked: Indices, given: Indices
) -> tuple[Indices, Array]:
    """Each appearance's likeliest clusters, the `given` ones first, and how well it fits each without its own part."""
    scale, count, width = cast.scale, len(nodes.free), len(people) + 1
    labels = labels % width  # Those left out become the last cluster, which nobody may choose.
    rows, own, every = nodes.evidence[asked], labels[asked], np.arange(len(asked))
    sums, all_faces = summed(nodes.evidence, labels, width), scale.project(nodes.evidence[:count])
    faces = all_faces[asked]
    similarity = np.full((len(asked), width), -np.inf, np.float32)
    similarity[:, :-1] = faces @ scale.project(sums[:-1].astype(np.float32)).T
    shared = np.flatnonzero((np.bincount(labels)[own] > 1) & (own < width - 1))
    similarity[every, own] = -np.inf
    others = scale.project((sums[own[shared]] - rows[shared]).astype(np.float32))
    similarity[shared, own[shared]] = np.vecdot(faces[shared], others)

    scene = nodes.scene
    cells = np.concatenate([scene.later * width + labels[scene.earlier], scene.earlier * width + labels[scene.later]])

    def by_cluster(of_pairs: Array) -> Array:
        return np.bincount(cells, np.tile(of_pairs, 2), count * width).reshape(count, width)[asked].astype(np.float32)

    presence, closeness = by_cluster(scene.nearness), similarity.copy()
    cues: Array = np.zeros((1, 1), np.float32)
    if cue_odds is not None:
        cues = pooled(by_cluster(scene.nearness * cue_odds), presence, cast.tuning.cues)
        closeness += cast.tuning.rule.cue_gain / 2 * cues

    closest, resemblances = _closest_looks(cast, all_faces, labels[:count], asked, people)
    choices = np.column_stack(
        [given % width, closest[:, 1], best_columns(closeness, cast.tuning.partition.partners)[0]]
    )
    chosen = every[:, None], choices
    scores = rule.score(
        scale,
        similarity=similarity[chosen],
        quality=rows[:, QUALITY:WEIGHT] / rows[:, WEIGHT:],
        resemblance=(choices == closest[:, :1]) * resemblances[:, :1]
        + (choices == closest[:, 1:]) * resemblances[:, 1:],
        presence=presence[chosen],
        cues=cues if cue_odds is None else cues[chosen],
        crowding=np.full(1, cast.crowding, np.float32),
    )
    return np.where(choices == width - 1, LEFT_OUT, choices), scores


def _closest_looks(cast: Cast, faces: Array, own: Indices, asked: Indices, people: list[int]) -> tuple[Indices, Array]:
    """The two clusters that hold each face's closest looks or other appearances, and how close those are."""
    looks = [cast.looks_of(person) if person else faces[:0] for person in people]
    cluster_of = np.concatenate([own, np.repeat(np.arange(len(people)), list(map(len, looks)))])
    similarity, every = faces[asked] @ np.concatenate([faces, *looks]).T, np.arange(len(asked))
    similarity[every, asked] = 0
    similarity[:, np.flatnonzero(cluster_of == len(people))] = 0
    first = similarity.argmax(axis=1)
    closest = similarity[every, first]
    similarity *= cluster_of.astype(np.int16) != cluster_of[first, None].astype(np.int16)
    second = similarity.argmax(axis=1)
    return cluster_of[np.array([first, second]).T], np.array([closest, similarity[every, second]]).T
