"""Gives each appearance a second look, now that the scene around it is known on both sides."""

import numpy as np

from castline.cast import scoring
from castline.cast.evidence import QUALITY, WEIGHT, Array, Indices
from castline.cast.nodes import Nodes, membership
from castline.cast.partition import LEFT_OUT
from castline.cast.records import NOBODY
from castline.cast.roster import Roster

CLEAR_GAIN = 0.035
"""How much better another person must fit than the present one."""
STAY = 0.04
"""How much better another cluster must fit than the one that C1C chose."""


def refine(roster: Roster, nodes: Nodes, labels: Indices, people: list[int]) -> Indices:
    """Move appearances to the cluster that they fit best, and place the poor faces. No cannot-link is broken."""
    count = len(nodes.free)
    owners = np.array([appearance.person for appearance in nodes.free])
    is_present = (owners[:, None] == people) & (owners[:, None] != NOBODY)
    held_by = np.where((labels[:count] == LEFT_OUT) & is_present.any(axis=1), is_present.argmax(axis=1), labels[:count])
    scores = _scores(roster, nodes, labels, people) + CLEAR_GAIN * is_present
    held = np.flatnonzero(held_by != LEFT_OUT)
    scores[held, held_by[held]] = np.maximum(scores[held, held_by[held]], 0) + STAY
    best, labels = scores.max(axis=1), labels.copy()
    movers = np.flatnonzero((scores.argmax(axis=1) != labels[:count]) & (best > 0))
    for node in movers[np.argsort(-best[movers], kind="stable")].tolist():
        opposed = nodes.apart[:, ::-1][nodes.apart == node]
        scores[node, labels[opposed][labels[opposed] != LEFT_OUT]] = -np.inf
        if scores[node].max() > 0:
            labels[node] = scores[node].argmax()
    return labels


def _scores(roster: Roster, nodes: Nodes, labels: Indices, people: list[int]) -> Array:
    """How well each appearance fits each cluster, judged without its own part in it."""
    calibration, count = roster.calibration, len(nodes.free)
    members = membership(labels, len(people))
    sums, rows, own = members.astype(float) @ nodes.evidence, nodes.evidence[:count], labels[:count]
    faces = calibration.project(rows)
    similarity = faces @ calibration.project(sums.astype(np.float32)).T
    company = np.where(own == LEFT_OUT, 0, members.sum(axis=1)[own])
    shared, alone = np.flatnonzero(company > 1), np.flatnonzero(company == 1)
    others = calibration.project((sums[own[shared]] - rows[shared]).astype(np.float32))
    similarity[shared, own[shared]] = np.vecdot(faces[shared], others)
    similarity[alone, own[alone]] = -1
    resemblance, presence = _resemblance(roster, faces, own, people), nodes.presence[:count] @ members.T
    return scoring.score(calibration, similarity, resemblance, presence, rows[:, QUALITY:WEIGHT] / rows[:, WEIGHT:])


def _resemblance(roster: Roster, faces: Array, labels: Indices, people: list[int]) -> Array:
    """Each face's similarity to the closest look or other appearance in each cluster."""
    no_looks = np.empty((0, roster.dimension + 2), np.float32)
    looks = [roster.state.people[person].looks if person else no_looks for person in people]
    cluster_of = np.concatenate([labels, np.repeat(np.arange(len(people)), list(map(len, looks)))])
    similarity = faces @ np.concatenate([faces, roster.calibration.project(np.concatenate(looks))]).T
    np.fill_diagonal(similarity, -1)
    order = np.argsort(cluster_of, kind="stable")
    clusters, starts = np.unique(cluster_of[order], return_index=True)
    closest = np.zeros((len(faces), len(people) + 1), np.float32)  # The last column takes those left out.
    closest[:, clusters] = np.maximum.reduceat(similarity[:, order], starts, axis=1)
    return closest[:, :-1]
