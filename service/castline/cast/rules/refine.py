"""Gives each appearance a second look, now that the scene around it is known on both sides."""

import numpy as np

from castline.cast.rules.nodes import Nodes, membership
from castline.cast.rules.partition import LEFT_OUT
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.likeness import rule
from castline.likeness.evidence import QUALITY, WEIGHT, Array, Indices


def refine(cast: Cast, nodes: Nodes, labels: Indices, people: list[int]) -> Indices:
    """Move appearances to the cluster that they fit best, and place the poor faces. No cannot-link is broken."""
    count = len(nodes.free)
    owners = np.array([appearance.person for appearance in nodes.free])
    is_present = (owners[:, None] == people) & (owners[:, None] != NOBODY)
    held_by = np.where((labels[:count] == LEFT_OUT) & is_present.any(axis=1), is_present.argmax(axis=1), labels[:count])
    scores = _scores(cast, nodes, labels, people) + cast.tuning.partition.gain_to_move * is_present
    held = np.flatnonzero(held_by != LEFT_OUT)
    scores[held, held_by[held]] = np.maximum(scores[held, held_by[held]], 0) + cast.tuning.partition.gain_to_leave
    best, labels = scores.max(axis=1), labels.copy()
    movers = np.flatnonzero((scores.argmax(axis=1) != labels[:count]) & (best > 0))
    for node in movers[np.argsort(-best[movers], kind="stable")].tolist():
        opposed = nodes.apart[:, ::-1][nodes.apart == node]
        scores[node, labels[opposed][labels[opposed] != LEFT_OUT]] = -np.inf
        if scores[node].max() > 0:
            labels[node] = scores[node].argmax()
    return labels


def _scores(cast: Cast, nodes: Nodes, labels: Indices, people: list[int]) -> Array:
    """How well each appearance fits each cluster, judged without its own part in it."""
    scale, count = cast.scale, len(nodes.free)
    members = membership(labels, len(people))
    sums, rows, own = members.astype(float) @ nodes.evidence, nodes.evidence[:count], labels[:count]
    faces = scale.project(rows)
    similarity = faces @ scale.project(sums.astype(np.float32)).T
    company = np.where(own == LEFT_OUT, 0, members.sum(axis=1)[own])
    shared, alone = np.flatnonzero(company > 1), np.flatnonzero(company == 1)
    others = scale.project((sums[own[shared]] - rows[shared]).astype(np.float32))
    similarity[shared, own[shared]] = np.vecdot(faces[shared], others)
    similarity[alone, own[alone]] = -1
    resemblance, presence = _resemblance(cast, faces, own, people), nodes.presence[:count] @ members.T
    return rule.score(
        scale, len(cast.people), similarity, resemblance, presence, rows[:, QUALITY:WEIGHT] / rows[:, WEIGHT:]
    )


def _resemblance(cast: Cast, faces: Array, labels: Indices, people: list[int]) -> Array:
    """Each face's similarity to the closest look or other appearance in each cluster."""
    no_looks = np.empty((0, cast.dimension + 2), np.float32)
    looks = [cast.people[person].looks if person else no_looks for person in people]
    cluster_of = np.concatenate([labels, np.repeat(np.arange(len(people)), list(map(len, looks)))])
    similarity = faces @ np.concatenate([faces, cast.scale.project(np.concatenate(looks))]).T
    np.fill_diagonal(similarity, -1)
    order = np.argsort(cluster_of, kind="stable")
    clusters, starts = np.unique(cluster_of[order], return_index=True)
    closest = np.zeros((len(faces), len(people) + 1), np.float32)  # The last column takes those left out.
    closest[:, clusters] = np.maximum.reduceat(similarity[:, order], starts, axis=1)
    return closest[:, :-1]
