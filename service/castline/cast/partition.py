"""Step 2, re-partition: C1C over a window's appearances and the people near them."""

from dataclasses import dataclass

import numpy as np

from castline.cast.calibration import Calibration
from castline.cast.evidence import POOR, QUALITY, WEIGHT, Array, Indices
from castline.cast.records import NOBODY, Appearance
from castline.cast.roster import Roster
from castline.clustering import link_first_neighbours

FLOORS = (0.55, 0.4, 0.28, 0.18, 0.08, 0.0)
LOYALTY = 0.03
SCENE_GAIN, SCENE_PRIOR, SCENE_SECONDS, SCENE_FROM = 0.02, 0.1, 30.0, 0.2
ANCHOR_MARGIN = 0.03
LOOK_GAIN, LOOK_FROM = 0.0, 0.3
FLOOR = 0.0


@dataclass
class Nodes:
    """What C1C clusters: the appearances that are free to move, then an anchor for all else of each person."""

    free: list[Appearance]
    anchored: list[int]
    evidence: Array
    owners: Indices
    """Each node's present person."""
    apart: Indices
    """The cannot-linked pairs of nodes."""
    crowding: Array
    presence: Array


def gather(roster: Roster, stream: str, fresh: int) -> Nodes:
    window, state = list(roster.windows[stream].appearances.values()), roster.state
    free = [appearance for appearance in window if not appearance.pinned]
    present = {appearance.person for appearance in window} - {NOBODY}
    near = _people_near(roster, sorted({appearance.person for appearance in window[-fresh:]} - {NOBODY}))
    people = sorted(present | near)
    rows = np.array([appearance.evidence for appearance in free], np.float32).reshape(-1, roster.dimension + 2)
    owners = np.array([appearance.person for appearance in free], np.intp)
    owned = np.array(people, np.intp)[:, None] == owners
    has_rest = np.array([state.people[person].appearances for person in people]) > owned.sum(axis=1)
    anchored = [person for person, rest in zip(people, has_rest.tolist(), strict=True) if rest]
    totals = np.array([state.people[person].evidence for person in anchored]).reshape(-1, roster.dimension + 2)
    anchors = (totals - owned[has_rest].astype(float) @ rows).astype(np.float32)
    crowding = np.zeros(len(free) + len(anchored), np.float32)
    crowding[len(free) :] = [0 if person in present else roster.calibration.crowding() for person in anchored]
    ends = np.array([appearance.end for appearance in free])
    ends = (ends - ends[-1:]).astype(np.float32)
    presence = np.zeros((len(crowding),) * 2, np.float32)
    presence[: len(free), : len(free)] = np.exp(np.maximum(np.abs(ends[:, None] - ends) / -SCENE_SECONDS, -20))
    np.fill_diagonal(presence, 0)
    all_owners = np.concatenate([owners, np.array(anchored, np.intp)])
    return Nodes(
        free, anchored, np.concatenate([rows, anchors]), all_owners, _apart(roster, free, anchored), crowding, presence
    )


def _people_near(roster: Roster, people: list[int]) -> set[int]:
    faces = roster.calibration.project(roster.evidence_of(people))
    floor = roster.calibration.level(-0.1)
    return {
        other
        for person, face in zip(people, faces, strict=True)
        for other in roster.nearest(face, 3, floor, thorough=roster.state.people[person].appearances <= 8)
    }


def _apart(roster: Roster, free: list[Appearance], anchored: list[int]) -> Indices:
    state = roster.state
    node_of = {appearance.id: node for node, appearance in enumerate(free)}
    anchor_of = {person: node for node, person in enumerate(anchored, len(free))}
    held = [appearance for appearance in roster.members(*anchored) if appearance.id not in node_of]
    pairs = []
    for node, appearance in [*enumerate(free), *((anchor_of[appearance.person], appearance) for appearance in held)]:
        for key in appearance.apart:
            other = node_of[key] if key in node_of else anchor_of.get(state.appearances[key].person, -1)
            if other > node:
                pairs.append((node, other))
        for person in appearance.barred:
            if (other := anchor_of.get(state.resolve(person), -1)) >= 0:
                pairs.append((node, other))
    people = set(anchored)
    for person, node in anchor_of.items():
        pairs += [
            (node, anchor_of[rival])
            for rival in sorted(roster.cannot_links.rivals_among(person, people))
            if rival > person
        ]
    return np.array(pairs, np.intp).reshape(-1, 2)


def one_hot(labels: Indices, count: int) -> Array:
    return (np.arange(count)[:, None] == labels).astype(np.float32)


def cluster(nodes: Nodes, calibration: Calibration) -> Indices:
    """Run C1C with a floor on each link that falls in steps, so that sure links shape the means for doubtful ones.

    Returns each node's cluster. Poor faces are left out, with -1.
    """
    evidence = nodes.evidence
    taken = evidence[:, QUALITY] >= POOR * evidence[:, WEIGHT]
    taken[len(nodes.free) :] = True
    labels = np.where(taken, np.cumsum(taken) - 1, -1)
    if not taken.any():
        return labels
    apart = labels[nodes.apart[taken[nodes.apart].all(axis=1)]]
    people = np.unique(nodes.owners[nodes.owners != NOBODY])
    is_anchor = np.arange(len(evidence)) >= len(nodes.free)
    tally = np.column_stack(
        [nodes.crowding, is_anchor, ~is_anchor, (nodes.owners[:, None] == people) * evidence[:, WEIGHT:]]
    ).astype(np.float32)[taken]
    evidence, presence = evidence[taken], nodes.presence[taken][:, taken]
    similarity = None
    for match in FLOORS:
        floor = calibration.level(match + FLOOR)
        for _ in range(4 if match == FLOORS[-1] else 1):
            if similarity is None:
                faces = calibration.project(evidence)
                similarity = faces @ faces.T
                shares = tally[:, 3:] / evidence[:, WEIGHT:]
                similarity += LOYALTY * (shares @ shares.T)
                anchored = np.minimum(tally[:, 1], 1)
                similarity -= ANCHOR_MARGIN * anchored[:, None] * anchored + np.maximum(tally[:, :1], tally[:, 0])
                if match <= SCENE_FROM:
                    seen = np.maximum(tally[:, 2], 1)
                    similarity += SCENE_GAIN * np.log(presence / np.minimum(seen[:, None], seen) + SCENE_PRIOR)
                similarity[apart[:, 0], apart[:, 1]] = similarity[apart[:, 1], apart[:, 0]] = -np.inf
                np.fill_diagonal(similarity, -np.inf)
            neighbour = similarity.argmax(axis=1)
            strength = similarity[np.arange(len(neighbour)), neighbour]
            if strength.max() <= floor:
                if match > SCENE_FROM:
                    similarity = None
                break
            joined = link_first_neighbours(np.where(strength > floor, neighbour, -1), strength, apart)
            sums = one_hot(joined, joined.max() + 1)
            evidence, tally, presence, apart = sums @ evidence, sums @ tally, sums @ presence @ sums.T, joined[apart]
            labels[taken] = joined[labels[taken]]
            similarity = None
    return labels
