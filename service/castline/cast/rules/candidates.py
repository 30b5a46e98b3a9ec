"""The people whom a face would join, and how well it fits each."""

import math
from collections import defaultdict
from collections.abc import Callable, Container
from typing import NamedTuple

import numpy as np

from castline.cast.rules.scene import Scene, pooled
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance
from castline.likeness import rule
from castline.likeness.evidence import Array, mean_quality


class Option(NamedTuple):
    score: float
    person: int
    resemblance: float


def options_for(cast: Cast, appearance: Appearance, taken: Container[int] | None) -> list[Option]:
    """Best first, with those that fall short. A plain match is the only option, unless that person may be `taken`."""
    scale, limits, is_clear = cast.scale, cast.tuning.placement, appearance.quality >= cast.tuning.quality.clear
    closest, poor = dict[int, float](), cast.tuning.quality.poor
    for similarity, key in cast.nearest_appearances(appearance, limits.neighbours, scale.look_level):
        neighbour = cast.appearances[key]
        if neighbour.person not in closest and neighbour.person and neighbour.quality >= poor:
            closest[neighbour.person] = similarity
    taken = taken if is_clear or not appearance.cues else None
    if plain := _plain_match(cast, appearance, closest, taken):  # The same camera, moments ago.
        return plain
    # A face that is not clear could not stand out in a large cast, so the recent people are enough for it.
    enough = limits.good_enough_match if is_clear else limits.candidate_match
    face, crowding = cast.face_of(appearance), cast.crowding
    similarities = cast.nearest_people(face, limits.candidates, limits.candidate_match, enough)
    matching = {
        person: similarity for person, similarity in similarities.items() if similarity > scale.floor + crowding
    }
    if plain := _plain_match(cast, appearance, closest | matching, taken):
        return plain
    presence, cues = _scene_of(cast, appearance)
    least = scale.level(limits.candidate_match) + crowding
    hinted = {*closest, *(person for person, odds in cues.items() if odds > 0)}
    hinted.update(person for person, similarity in similarities.items() if similarity > least or person in presence)
    options = []
    for person in hinted:
        similarity = similarities[person] if person in similarities else cast.similarity_to(person, face)
        resemblance = max(closest.get(person, 0.0), cast.resemblance_to(person, face))
        if resemblance > scale.look_level and _was_merged(cast, person):
            similarity = max(similarity, resemblance)
        scene = presence.get(person, 0.0), cues.get(person, 0.0)
        options.append(_option(cast, person, similarity, appearance.quality, resemblance, *scene))
    return sorted(options, reverse=True)


def _plain_match(
    cast: Cast, appearance: Appearance, matches: dict[int, float], taken: Container[int] | None
) -> list[Option]:
    """The one person who matches, if they match so well that neither looks nor the scene could change the answer."""
    if len(matches) != 1 or taken is None:
        return []
    [(person, similarity)] = matches.items()
    if similarity <= cast.scale.level(cast.tuning.placement.plain_match) or person in taken:
        return []
    return [_option(cast, person, similarity, appearance.quality, similarity, rule.NEUTRAL, 0.0)]


def _option(
    cast: Cast, person: int, similarity: float, quality: float, resemblance: float, presence: float, cues: float
) -> Option:
    crowding = 0.0 if presence else cast.crowding
    score = rule.score(
        cast.scale,
        similarity=similarity,
        quality=quality,
        resemblance=resemblance,
        presence=presence,
        cues=cues,
        crowding=crowding,
    )
    return Option(score, person, resemblance)


def _scene_of(cast: Cast, appearance: Appearance) -> tuple[dict[int, float], dict[int, float]]:
    """How present each person in the scene is, and the log-odds that the appearance's cues give for them."""
    limits, end = cast.tuning.scene, appearance.end
    others = [other for other in cast.latest(appearance.stream, limits.appearances) if other.person]
    presence, odds = defaultdict[int, float](float), defaultdict[int, float](float)
    for other in others:
        presence[other.person] += math.exp(-abs(end - other.end) / limits.seconds)
    if appearance.cues and others:
        scene = Scene.of(cast, [*others, appearance], np.full(len(others), len(others)), np.arange(len(others)))
        weighted = scene.nearness * scene.cue_odds(cast, appearance.stream)
        for other, each in zip(others, weighted.tolist(), strict=True):
            odds[other.person] += each
    return presence, {person: float(pooled(each, presence[person], cast.tuning.cues)) for person, each in odds.items()}


def likeliest(cast: Cast, row: Array, allowed: Callable[[int], bool]) -> int:
    """Whom a face from outside any scene would join, if anybody."""
    face, limits = cast.scale.project_one(row), cast.tuning.placement
    options = [
        _option(cast, person, similarity, mean_quality(row), cast.resemblance_to(person, face), rule.NEUTRAL, 0.0)
        for person, similarity in cast.nearest_people(
            face, 2 * limits.candidates, limits.candidate_match, np.inf
        ).items()
        if allowed(person)
    ]
    return max(options).person if options and max(options).score > cast.crowding else NOBODY


def _was_merged(cast: Cast, person: int) -> bool:
    """By an analyst. Then each look speaks for the person as their mean does, which may be like none of them."""
    return person in cast.notes and bool(cast.notes[person].joined)


def matches_a_merged_look(cast: Cast, appearance: Appearance) -> bool:
    """Whether it shows a look of someone whom an analyst merged, which a re-partition might part again."""
    if not _was_merged(cast, appearance.person):
        return False
    resemblance = cast.resemblance_to(appearance.person, cast.face_of(appearance))
    return resemblance > cast.scale.level(cast.tuning.placement.plain_match)
