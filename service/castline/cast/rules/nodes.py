"""What a re-partition works on: one stream's window, and the people in it or near it."""

from dataclasses import dataclass

import numpy as np

from castline.cast.rules import apart
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance
from castline.likeness import rule
from castline.likeness.evidence import Array, Indices


@dataclass(frozen=True)
class Nodes:
    """The appearances that are free to move, then one anchor for all else that each person has."""

    free: list[Appearance]
    anchored: list[int]
    evidence: Array
    owners: Indices
    """Each node's present person."""
    apart: Indices
    """The cannot-linked pairs of nodes."""
    presence: Array
    """How close in time each two nodes are. An anchor is close to nothing."""


def gather(cast: Cast, stream: str, fresh: int) -> Nodes:
    """`fresh` says how many of the window's appearances may have changed since it was last gathered."""
    window = list(cast.window(stream))
    free = [appearance for appearance in window if not appearance.pinned]
    rows = np.array([appearance.evidence for appearance in free], np.float32).reshape(-1, cast.dimension + 2)
    owners = np.array([appearance.person for appearance in free], np.intp)
    people = _people_of(window) | _people_near(cast, sorted(_people_of(window[-fresh:])))
    anchored, anchors = _anchors(cast, sorted(people), rows, owners)
    presence = np.zeros((len(free) + len(anchored),) * 2, np.float32)
    ends = np.array([appearance.end - free[-1].end for appearance in free], np.float32)
    presence[: len(free), : len(free)] = rule.presence_of(cast.scale, ends[:, None] - ends)
    np.fill_diagonal(presence, 0)
    owners = np.concatenate([owners, np.array(anchored, np.intp)])
    return Nodes(free, anchored, np.concatenate([rows, anchors]), owners, _apart(cast, free, anchored), presence)


def membership(labels: Indices, count: int) -> Array:
    """The matrix that sums nodes into their clusters."""
    members: Array = (np.arange(count)[:, None] == labels).astype(np.float32)
    return members


def _people_of(appearances: list[Appearance]) -> set[int]:
    return {appearance.person for appearance in appearances} - {NOBODY}


def _people_near(cast: Cast, people: list[int]) -> set[int]:
    near, limits = set(), cast.tuning.partition
    for person, face in zip(people, cast.scale.project(cast.evidence_of(people)), strict=True):
        enough = np.inf if cast.people[person].appearances <= limits.newcomer_appearances else limits.near_match
        near.update(cast.nearest_people(face, limits.near_people, limits.near_match, enough))
    return near


def _anchors(cast: Cast, people: list[int], rows: Array, owners: Indices) -> tuple[list[int], Array]:
    """The people who have more than these rows, and what they have besides."""
    owned = np.array(people, np.intp)[:, None] == owners
    has_more = np.array([cast.people[person].appearances for person in people]) > owned.sum(axis=1)
    anchored = [person for person, more in zip(people, has_more.tolist(), strict=True) if more]
    totals = np.array([cast.people[person].evidence for person in anchored]).reshape(-1, rows.shape[1])
    return anchored, (totals - owned[has_more].astype(float) @ rows).astype(np.float32)


def _apart(cast: Cast, free: list[Appearance], anchored: list[int]) -> Indices:
    node_of = {appearance.id: node for node, appearance in enumerate(free)}
    anchor_of = {person: node for node, person in enumerate(anchored, len(free))}
    held = [(anchor_of[other.person], other) for other in cast.members(*anchored) if other.id not in node_of]
    pairs = []
    for node, appearance in [*enumerate(free), *held]:
        for key in appearance.apart:
            other = node_of[key] if key in node_of else anchor_of.get(cast.appearances[key].person, -1)
            if other > node:
                pairs.append((node, other))
        for person in appearance.apart_from_people:
            if (other := anchor_of.get(cast.resolve(person), -1)) >= 0:
                pairs.append((node, other))
    pairs += [(anchor_of[first], anchor_of[second]) for first, second in apart.pairs_among(cast, anchored)]
    return np.array(pairs, np.intp).reshape(-1, 2)
