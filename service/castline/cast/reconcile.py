"""Step 3, reconcile: turns a new partition into the fewest changes to the people that exist."""

from collections import Counter, defaultdict

import numpy as np

from castline.cast.evidence import QUALITY, WEIGHT, Indices
from castline.cast.partition import Nodes, cluster, gather, one_hot
from castline.cast.records import NOBODY
from castline.cast.roster import Roster
from castline.cast.twins import TWIN_MATCH, reunite

LOOK_FROM, LOOK_GAIN = 0.3, 1.0
SCENE_GAIN, SCENE_PRIOR = 0.04, 0.1
JOIN, JOIN_POOR = 0.0, 0.3
CLEAR_GAIN = 0.05
STAY = 0.03


def repartition(roster: Roster, stream: str, fresh: int) -> None:
    nodes = gather(roster, stream, fresh)
    if not nodes.free:
        return
    if roster.calibration.due():
        count = len(nodes.free)
        roster.calibration.fit(
            nodes.evidence[:count], nodes.apart[(nodes.apart < count).all(axis=1)], nodes.owners[:count]
        )
    labels = cluster(nodes, roster.calibration)
    if labels.max() < 0:
        return
    people = _identify(roster, nodes, labels)
    labels = _refine(roster, nodes, labels, people)
    for appearance in nodes.free:
        pass
    moves = []
    for appearance, label in zip(nodes.free, labels.tolist(), strict=False):
        if label >= 0 and not people[label]:
            people[label] = roster.found()
        person = people[label] if label >= 0 else NOBODY
        if person != appearance.person:
            moves.append((appearance, person))
            roster.assign(appearance, NOBODY)
    for appearance, person in moves:
        assert person not in roster.cannot_links.forbidden(appearance)
        roster.assign(appearance, person)
    _reunite_twins(roster, [person for person in people if person and roster.state.people[person].appearances])


def _identify(roster: Roster, nodes: Nodes, labels: Indices) -> list[int]:
    """Each cluster's person: that of its anchors, else the one that it has most of, else nobody yet."""
    people = [NOBODY] * (labels.max() + 1)
    anchors = defaultdict(list)
    for person, label in zip(nodes.anchored, labels[len(nodes.free) :].tolist(), strict=True):
        anchors[label].append(person)
    for label, anchored in anchors.items():
        people[label] = roster.merge(anchored)
    taken = {NOBODY, *people}
    overlaps = Counter(zip(labels.tolist(), (appearance.person for appearance in nodes.free), strict=False))
    for (label, person), _ in overlaps.most_common():
        if label >= 0 and not people[label] and person not in taken:
            people[label] = person
            taken.add(person)
    return people


def _refine(roster: Roster, nodes: Nodes, labels: Indices, people: list[int]) -> Indices:
    calibration, count = roster.calibration, len(nodes.free)
    members = one_hot(labels, len(people))
    sums = members @ nodes.evidence
    rows, own = nodes.evidence[:count], labels[:count]
    faces = calibration.project(rows)
    scores = faces @ calibration.project(sums).T
    shared = np.flatnonzero((own >= 0) & (members.sum(axis=1)[own] > 1))
    rest = sums[own[shared]] - rows[shared]
    rest[:, WEIGHT] = np.maximum(rest[:, WEIGHT], 1e-6)
    alone = np.flatnonzero((own >= 0) & (members.sum(axis=1)[own] == 1))
    scores[shared, own[shared]] = np.vecdot(faces[shared], calibration.project(rest))
    look_from = calibration.level(LOOK_FROM)
    looks = [(label, roster.state.people[person].looks) for label, person in enumerate(people) if person]
    look_labels = np.concatenate([own, *(np.full(len(rows), label) for label, rows in looks)])
    resemblance = (
        faces
        @ np.concatenate([faces, *([calibration.project(np.concatenate([r for _, r in looks]))] if looks else [])]).T
    )
    np.fill_diagonal(resemblance, -1)
    resemblance[:, look_labels < 0] = -1
    face, look = np.nonzero(resemblance > look_from)
    bonus = np.zeros_like(scores)
    np.maximum.at(bonus, (face, look_labels[look]), resemblance[face, look] - look_from)
    scores += LOOK_GAIN * bonus + SCENE_GAIN * np.log(nodes.presence[:count] @ members.T + SCENE_PRIOR)
    scores -= members @ nodes.crowding
    quality = rows[:, QUALITY] / rows[:, WEIGHT]
    scores -= (calibration.floor + (JOIN - JOIN_POOR * (0.9 - quality)) * (1 - calibration.floor))[:, None]
    scores[alone, own[alone]] = 0
    owners = np.array([appearance.person for appearance in nodes.free])
    scores += CLEAR_GAIN * ((owners[:, None] == np.array(people)) & (owners[:, None] != NOBODY))
    placed = np.flatnonzero(own >= 0)
    scores[placed, own[placed]] = np.maximum(scores[placed, own[placed]], 1e-3) + STAY
    best = scores.argmax(axis=1)
    top = scores.max(axis=1)
    labels = labels.copy()
    for node in sorted(np.flatnonzero((best != own) & (top > 0)).tolist(), key=lambda node: -top[node]):
        others = nodes.apart[(nodes.apart == node).any(axis=1)].ravel()
        taken = labels[others[others != node]]
        scores[node, taken[taken >= 0]] = -np.inf
        if scores[node].max() > 0:
            labels[node] = scores[node].argmax()
    return labels


def _reunite_twins(roster: Roster, people: list[int]) -> None:
    faces = roster.calibration.project(roster.evidence_of(people))
    for first, second in np.argwhere(np.triu(faces @ faces.T, 1) >= roster.calibration.level(TWIN_MATCH)).tolist():
        reunite(roster, roster.state.resolve(people[first]), roster.state.resolve(people[second]))
