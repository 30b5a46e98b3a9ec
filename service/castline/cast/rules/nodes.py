"""What a re-partition works on: one stream's window, and the people in it or near it."""

from dataclasses import dataclass

import numpy as np

from castline.cast.rules import apart
from castline.cast.rules.listing import can_found
from castline.cast.rules.scene import Scene, successive_pairs
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance
from castline.likeness import cues
from castline.likeness.evidence import Array, Indices, Mask, summed


@dataclass(frozen=True)
class Nodes:
    """The appearances that are free to move, then one anchor for all else that each person has."""

    free: list[Appearance]
    anchored: list[int]
    evidence: Array
    owners: Indices
    """Each node's present person."""
    can_found: Mask
    apart: Indices
    """The cannot-linked pairs of nodes."""
    scene: Scene
    """Among the free nodes."""


def gather(cast: Cast, stream: str) -> Nodes:
    window = list(cast.window(stream))
    free = [appearance for appearance in window if not appearance.pinned]
    rows = np.array([appearance.evidence for appearance in free], np.float32).reshape(-1, cast.dimension + 2)
    owners = np.array([appearance.person for appearance in free], np.intp)
    fresh = window[-cast.streams[stream].fresh_tracks :]
    doubted = sorted(_people_of([appearance for appearance in fresh if _may_have_another_part(cast, appearance)]))
    anchored, anchors = _anchors(cast, sorted(_people_of(window) | _people_near(cast, doubted)), rows, owners)
    return Nodes(
        free,
        anchored,
        np.concatenate([rows, anchors]),
        np.concatenate([owners, np.array(anchored, np.intp)]),
        np.array([can_found(appearance, cast.tuning) for appearance in free] + [True] * len(anchored), bool),
        _apart(cast, free, anchored),
        Scene.of(cast, free, *successive_pairs(len(free), cast.tuning.scene.appearances)),
    )


def _people_of(appearances: list[Appearance]) -> set[int]:
    return {appearance.person for appearance in appearances} - {NOBODY}


def _may_have_another_part(cast: Cast, appearance: Appearance) -> bool:
    """A crowd may have left its person in halves, however sure the appearance is."""
    is_sure = (appearance.confidence or 0) >= cast.tuning.confidence.sure
    return not is_sure or bool(appearance.person and cast.people[appearance.person].crowds)


def _people_near(cast: Cast, people: list[int]) -> set[int]:
    near, limits = set[int](), cast.tuning.partition
    for person, face in zip(people, cast.scale.project(cast.evidence_of(people)), strict=True):
        enough = np.inf if cast.people[person].appearances <= limits.newcomer_appearances else limits.near_match
        near.update(cast.nearest_people(face, limits.near_people, limits.near_match + cast.crowding, enough))
    return near


def _anchors(cast: Cast, people: list[int], rows: Array, owners: Indices) -> tuple[list[int], Array]:
    """The people who have more than these rows, and what they have besides."""
    records = [cast.people[person] for person in people]
    slots = np.searchsorted([NOBODY, *people], owners)
    has_more = [person.appearances for person in records] > np.bincount(slots, minlength=len(people) + 1)[1:]
    anchored = [person for person, more in zip(records, has_more.tolist(), strict=True) if more]
    totals = np.array([person.evidence for person in anchored]).reshape(-1, rows.shape[1])
    in_window = summed(rows, slots, len(people) + 1)[1:]
    return [person.id for person in anchored], (totals - in_window[has_more]).astype(np.float32)


def _apart(cast: Cast, free: list[Appearance], anchored: list[int]) -> Indices:
    node_of = {appearance.id: node for node, appearance in enumerate(free)}
    anchor_of = {person: node for node, person in enumerate(anchored, len(free))}
    others = cast.members(*anchored) if len(cast.appearances) > len(free) else []
    pairs: list[int] = []
    for node, appearance in [
        *enumerate(free),
        *((anchor_of[each.person], each) for each in others if each.id not in node_of),
    ]:
        for key in appearance.apart:
            other = node_of[key] if key in node_of else anchor_of.get(cast.appearances[key].person, -1)
            if other > node:
                pairs += node, other
        for person in appearance.apart_from_people:
            if (other := anchor_of.get(cast.resolve(person), -1)) >= 0:
                pairs += node, other
    pairs += [anchor_of[person] for pair in apart.pairs_among(cast, anchored) for person in pair]
    return np.array(pairs, np.intp).reshape(-1, 2)


def recount_cues(cast: Cast, stream: str, nodes: Nodes) -> dict[str, Array]:
    """The stream's counts for each cue in its window, with the pairs that are new since they were last counted.

    Clear faces say which pairs are one person, and those or cannot-links which are two.
    """
    scene, known = nodes.scene, cast.streams[stream]
    if not scene.cosines:
        return {}
    is_new = np.array([appearance.id > known.observed for appearance in nodes.free])
    is_clear = np.array([each.quality >= cast.tuning.quality.clear and each.person != NOBODY for each in nodes.free])
    is_apart = np.zeros((len(nodes.owners),) * 2, bool)
    is_apart[nodes.apart[:, 1], nodes.apart[:, 0]] = True
    counts = is_new[scene.later] & (scene.nearness > cast.tuning.cues.least_nearness)
    are_clear = counts & is_clear[scene.later] & is_clear[scene.earlier]
    same = are_clear & (nodes.owners[scene.later] == nodes.owners[scene.earlier])
    different = (are_clear & ~same) | (counts & is_apart[scene.later, scene.earlier])
    return {
        cue: cues.counted(known.cue_counts.get(cue), cosines[same[pairs]], cosines[different[pairs]], cast.tuning.cues)
        for cue, (pairs, cosines) in scene.cosines.items()
    }
