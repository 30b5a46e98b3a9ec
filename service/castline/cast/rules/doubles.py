"""Whether two people who were on screen together are one person after all.

A link between clear faces is then a split screen or a doubled detection. A link with an unclear face more likely has
that face with the wrong person.
"""

import math

import numpy as np

from castline.cast.rules import apart, crowd_spans
from castline.cast.rules.overlaps import EDGE_SECONDS, Spans
from castline.cast.rules.scene import Scene
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance, CannotLink, Separation
from castline.likeness.evidence import Array, assumed, mean_quality
from castline.likeness.scale import Scale


def is_shown_twice(cast: Cast, first: Appearance, second: Appearance) -> bool:
    """Whether two faces on screen together are one picture, as on a monitor wall or in a mirror, however poor."""
    limits, similarity = cast.tuning.doubles, float(cast.face_of(first).dot(cast.face_of(second)))
    if similarity < limits.same_picture_with_cues or not cast.scale.knows_strangers:
        return False
    pair = Scene.of(cast, [first, second], np.array([1]), np.array([0]))
    return similarity >= limits.same_picture or bool(pair.cue_odds(cast, first.stream) >= limits.same_picture_odds)


def suspects_among(cast: Cast, people: list[int]) -> list[tuple[int, int]]:
    """The pairs that are alike enough for a closer look."""
    faces, least = cast.scale.project(cast.evidence_of(people)), cast.scale.level(cast.tuning.doubles.withdraw_match)
    return [(people[one], people[other]) for one, other in np.argwhere(np.triu(faces @ faces.T, 1) >= least).tolist()]


def links_that_give_way(cast: Cast, first: int, second: int) -> list[CannotLink] | None:
    """The links between two people who are one. None if they are two, or if nothing keeps them apart."""
    if first == second or NOBODY in (first, second) or not cast.scale.known:
        return None
    separation = apart.stored_between(cast, first, second, cast.members(first, second))
    in_crowd = apart.shared_a_crowd(cast, first, second)
    if separation.firm or not (separation.links or in_crowd) or _analyst_objects(cast, first, second, separation):
        return None
    if not _outweighed(cast, first, second, separation.links, in_crowd=in_crowd):
        return None
    crowd_links = _crowd_links(cast, first, second) if in_crowd else []
    return None if crowd_links is None else separation.links + crowd_links


def _crowd_links(cast: Cast, first: int, second: int) -> list[CannotLink] | None:
    """One link for each track of the smaller half that was in a crowd with the larger. None if they cannot give way."""
    links = []
    smaller, larger = sorted((cast.people[first], cast.people[second]), key=lambda each: (each.appearances, each.id))
    for one, other in crowd_spans.shared(smaller, larger):
        if not cast.remembers(min(one.oldest_track, other.oldest_track)):
            return None
        start, end = max(one.start, other.start), min(one.end, other.end)
        shown = cast.tracks_within(one.stream, start - EDGE_SECONDS, end + EDGE_SECONDS)
        people = list(map(cast.person_of, shown))
        own, theirs = ([t for t, p in zip(shown, people, strict=True) if p == each.id] for each in (smaller, larger))
        if any(assumed(track.quality) < cast.tuning.quality.clear for track in own + theirs):
            return None
        spans = Spans(theirs)
        for track in own:
            if (beside := spans.overlapping(track.start, track.end)).any():
                links.append(CannotLink((track.id, theirs[beside.argmax()].id), listed=False, clear=True))
    return links


def _analyst_objects(cast: Cast, first: int, second: int, separation: Separation) -> bool:
    if cast.separations.get(apart.pair(first, second), apart.UNSEPARATED).unmerged:
        return True
    if first not in cast.notes and second not in cast.notes:
        return bool(separation.corrections)
    would_withdraw = not all(link.clear for link in separation.links)  # Perhaps a face that the analyst placed.
    return would_withdraw or bool(separation.corrections or apart.described_apart(cast, [first, second]))


def _outweighed(cast: Cast, first: int, second: int, links: list[CannotLink], *, in_crowd: bool) -> bool:
    limits = cast.tuning.doubles
    (fewer, smaller), (more, larger) = sorted((cast.people[key].appearances, key) for key in (first, second))
    unclear, listed = sum(not link.clear for link in links), sum(link.listed for link in links)
    if (
        fewer < limits.appearances_per_withdrawal * unclear
        or fewer + more < limits.appearances_per_listed_link * listed
    ):
        return False
    overrules = in_crowd or unclear < len(links)
    evidence = cast.evidence_of([smaller, larger])
    return alike(cast.scale, evidence, overrules=overrules, fit=limits.overrule_fit if overrules else 0)


def alike(scale: Scale, evidence: Array, *, overrules: bool, fit: float) -> bool:
    """Whether the first row, the smaller half, shows the face of the second."""
    limits = scale.tuning.doubles
    if min(map(mean_quality, evidence)) < scale.tuning.quality.clear:
        return False
    half, whole = scale.project(evidence)
    similarity, half_length, length = float(half @ whole), float(half @ half), float(whole @ whole)
    match = limits.overrule_match if overrules else limits.withdraw_match
    spreads = limits.overrule_spreads if overrules else limits.withdraw_spreads
    if similarity < max(scale.level(match), min(scale.beyond_strangers(spreads), limits.surely_one)):
        return False
    # A face's squared length is the length of its mean, so this undoes the scaling in `project`.
    along = similarity * math.sqrt(half_length * length) / (length * length)
    return along >= fit
