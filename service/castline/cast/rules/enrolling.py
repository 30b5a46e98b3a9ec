"""Whom an enrolment's face and name point to, and whether the two plainly disagree."""

from castline.cast.rules import apart
from castline.cast.rules.candidates import likeliest
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY
from castline.likeness.evidence import Array, mean_quality


def nameless_match(cast: Cast, row: Array) -> int:
    return likeliest(cast, row, lambda person: not ((said := cast.description(person)).name or said.not_a_face))


def clear_named_match(cast: Cast, row: Array) -> int:
    """The person with a name whom the face shows beyond fair doubt, if anybody."""
    needed = cast.scale.level(cast.tuning.analysts.clear_match) + cast.crowding
    if not cast.scale.known:  # Under some models all faces look alike until the cast has seen strangers.
        needed = cast.tuning.placement.repeat_similarity
    person = likeliest(cast, row, lambda person: bool((said := cast.description(person)).name) and not said.not_a_face)
    if not person or _likeness(cast, person, row) < needed:
        return NOBODY
    # A likelier one is mostly another part of the same person, unless the two are known to differ, as twins are.
    best = likeliest(cast, row, lambda _: True)
    return NOBODY if best != person and apart.between(cast, best, person) != apart.UNSEPARATED else person


def is_clear_stranger(cast: Cast, row: Array, person: int) -> bool:
    """Only clear faces can tell."""
    if min(mean_quality(row), mean_quality(cast.people[person].evidence)) < cast.tuning.quality.clear:
        return False
    return _likeness(cast, person, row) < cast.scale.level(cast.tuning.analysts.clear_mismatch)


def _likeness(cast: Cast, person: int, row: Array) -> float:
    """To their mean face, or to the closest of their photos, which may show them at another age."""
    face, photos = cast.scale.project_one(row), cast.notes[person].photos.values()
    return max([cast.similarity_to(person, face), *(float(cast.scale.project_one(photo) @ face) for photo in photos)])
