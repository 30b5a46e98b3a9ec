"""The people whom a face would join, and how well it fits each."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance
from castline.likeness import rule
from castline.likeness.evidence import Array, mean_quality


class Option(NamedTuple):
    score: float
    person: int
    resemblance: float


def options_for(cast: Cast, appearance: Appearance, *, in_crowd: bool = False) -> list[Option]:
    """Best first. Cannot-links are left to the caller."""
    scale, quality, limits = cast.scale, cast.tuning.quality, cast.tuning.placement
    face, look_level = cast.face_of(appearance), scale.level(cast.tuning.rule.look_match)
    closest: dict[int, float] = {}
    for similarity, neighbour in cast.nearest_appearances(appearance.stream, face, limits.neighbours, look_level):
        if neighbour.person != NOBODY and mean_quality(neighbour.evidence) >= quality.poor:
            closest.setdefault(neighbour.person, similarity)
    if len(closest) == 1 and not (in_crowd or appearance.apart or appearance.apart_from_people):
        [(person, similarity)] = closest.items()
        if similarity > scale.level(limits.plain_match):  # As for most faces: the same camera, moments ago.
            return [Option(similarity, person, similarity)]
    # A face that is not clear could not stand out in a large cast, so the recent people are enough for it.
    is_clear = mean_quality(appearance.evidence) >= quality.clear
    enough = limits.good_enough_match if is_clear else limits.candidate_match
    nearest = cast.nearest_people(face, limits.candidates, limits.candidate_match, enough)
    people = list(dict.fromkeys([*nearest, *closest]))
    return _ranked(cast, appearance, people, closest) if people else []


def _ranked(cast: Cast, appearance: Appearance, people: list[int], closest: dict[int, float]) -> list[Option]:
    face, looks = cast.face_of(appearance), [cast.people[person].looks for person in people]
    similarities = cast.scale.project(np.concatenate([cast.evidence_of(people), *looks])) @ face
    to_looks, ends = similarities[len(people) :].tolist(), [0, *accumulate(map(len, looks))]
    resemblance = [max([closest.get(person, 0), *to_looks[ends[n] : ends[n + 1]]]) for n, person in enumerate(people)]
    presence, quality = _presence(cast, appearance, people), mean_quality(appearance.evidence)
    scores = rule.score(
        cast.scale, len(cast.people), similarities[: len(people)], np.array(resemblance), presence, quality
    )
    options = map(Option, scores.tolist(), people, resemblance)
    return sorted((option for option in options if option.score > 0), reverse=True)


def _presence(cast: Cast, appearance: Appearance, people: list[int]) -> Array:
    scene = cast.latest(appearance.stream, cast.tuning.placement.scene_appearances)
    shown = np.equal.outer(people, [other.person for other in scene])
    return shown @ rule.presence_of(cast.scale, np.array([appearance.end - other.end for other in scene]))


def likeliest(cast: Cast, row: Array, allowed: Callable[[int], bool]) -> int:
    """Whom a face from outside any scene would join, if anybody."""
    scale, limits = cast.scale, cast.tuning.placement
    [face] = scale.project(row[None])
    people = list(filter(allowed, cast.nearest_people(face, 2 * limits.candidates, limits.candidate_match, np.inf)))
    if not people:
        return NOBODY
    similarity = scale.project(cast.evidence_of(people)) @ face
    resemblance = np.array([(scale.project(cast.people[p].looks) @ face).max(initial=0) for p in people])
    presence = np.ones_like(similarity)  # It counts neither for nor against anyone.
    scores = rule.score(scale, len(cast.people), similarity, resemblance, presence, mean_quality(row))
    return people[int(scores.argmax())] if scores.max() > scale.crowding(len(cast.people)) else NOBODY


def matches_a_merged_look(cast: Cast, appearance: Appearance) -> bool:
    """Whether it shows a look of someone whom an analyst merged, which a re-partition might part again."""
    if not ((notes := cast.notes.get(appearance.person)) and notes.joined):
        return False
    closest = (cast.scale.project(cast.people[appearance.person].looks) @ cast.face_of(appearance)).max(initial=0)
    return bool(closest > cast.scale.level(cast.tuning.placement.plain_match))
