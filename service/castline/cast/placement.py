"""Step 1, place: gives each new face its first answer."""

from collections.abc import Callable
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from castline.cast import scoring
from castline.cast.evidence import CLEAR, POOR, Array, mean_quality
from castline.cast.records import NOBODY, Appearance
from castline.cast.roster import Roster
from castline.cast.twins import reunite

CANDIDATES, CANDIDATE_MATCH = 5, -0.4
NEIGHBOURS, PLAIN_MATCH = 8, 0.45
GOOD_ENOUGH_MATCH = 0.3
SCENE_APPEARANCES = 24
REPEAT, REPEAT_NOVELTY = 0.97, 0.001
"""A face this similar to one of its person's is the same frames again, and weighs this much."""


class Option(NamedTuple):
    score: float
    person: int
    resemblance: float


def place(roster: Roster, appearances: list[Appearance]) -> None:
    """Place a shot's faces together: the surest first, so that a doubtful face cannot take another's person."""
    if not appearances:
        return
    options = {appearance.id: _options(roster, appearance) for appearance in appearances}
    people_before = roster.state.header.people
    for appearance in sorted(appearances, key=lambda appearance: _doubt(appearance, options[appearance.id])):
        if roster.state.header.people > people_before:  # It may be someone whom this shot has just founded.
            options[appearance.id] = _options(roster, appearance)
        _choose(roster, appearance, options[appearance.id])
    for appearance in appearances:
        if ranked := options[appearance.id]:
            reunite(roster, appearance.person, roster.state.resolve(ranked[0].person))


def place_apart(
    roster: Roster,
    appearances: list[Appearance],
    ruled_out: Callable[[Appearance, int], bool],
    on_placed: Callable[[Appearance], None],
) -> dict[int, int]:
    """Place faces whose cannot-links are not all stored.

    Returns each person who was founded for want of a choice, in order, with the best choice that was ruled out.
    """
    passed_over: dict[int, int] = {}
    for appearance in sorted(appearances, key=lambda appearance: _doubt(appearance, _options(roster, appearance))):
        ranked, people_before = _options(roster, appearance, has_rivals=True), roster.state.header.people
        _choose(roster, appearance, [option for option in ranked if not ruled_out(appearance, option.person)])
        on_placed(appearance)
        if ranked and appearance.person > people_before:
            passed_over[appearance.person] = ranked[0].person
    return passed_over


def _doubt(appearance: Appearance, ranked: list[Option]) -> tuple[float, float]:
    return -ranked[0].score if ranked else 0.0, -mean_quality(appearance.evidence)


def _choose(roster: Roster, appearance: Appearance, ranked: list[Option]) -> None:
    forbidden = roster.cannot_links.forbidden(appearance)
    if choice := next((option for option in ranked if option.person not in forbidden), None):
        if choice.resemblance > REPEAT:
            roster.discount(appearance, REPEAT_NOVELTY)
        roster.assign(appearance, choice.person)
        appearance.pinned = _matches_a_merged_look(roster, appearance)
    elif mean_quality(appearance.evidence) >= POOR:
        roster.assign(appearance, roster.found())
    times_seen = roster.state.people[appearance.person].appearances if appearance.person else SCENE_APPEARANCES // 6
    roster.calibration.observe(appearance.evidence, appearance.novelty, times_seen)


def _matches_a_merged_look(roster: Roster, appearance: Appearance) -> bool:
    if not ((facts := roster.state.facts.get(appearance.person)) and facts.joined):
        return False
    looks = roster.calibration.project(roster.state.people[appearance.person].looks)
    closest = (looks @ roster.windows[appearance.stream].face_of(appearance)).max(initial=0)
    return bool(closest > roster.calibration.level(PLAIN_MATCH))


def _options(roster: Roster, appearance: Appearance, *, has_rivals: bool = False) -> list[Option]:
    """The people whom the face would join, best first."""
    calibration, window = roster.calibration, roster.windows[appearance.stream]
    face = window.face_of(appearance)
    closest: dict[int, float] = {}
    for similarity, neighbour in window.nearest(face, NEIGHBOURS, scoring.look_threshold(calibration)):
        if neighbour.person != NOBODY and mean_quality(neighbour.evidence) >= POOR:
            closest.setdefault(neighbour.person, similarity)
    if len(closest) == 1 and not (has_rivals or appearance.apart or appearance.barred):
        [(person, similarity)] = closest.items()
        if similarity > calibration.level(PLAIN_MATCH):  # As for most faces: the same camera, moments ago.
            return [Option(similarity, person, similarity)]
    # A face that is not clear could not stand out in a large cast, so the recent people are enough for it.
    enough = GOOD_ENOUGH_MATCH if mean_quality(appearance.evidence) >= CLEAR else CANDIDATE_MATCH
    people = list(dict.fromkeys([*roster.nearest(face, CANDIDATES, CANDIDATE_MATCH, enough), *closest]))
    return _ranked(roster, appearance, people, closest) if people else []


def _ranked(roster: Roster, appearance: Appearance, people: list[int], closest: dict[int, float]) -> list[Option]:
    face = roster.windows[appearance.stream].face_of(appearance)
    looks = [roster.state.people[person].looks for person in people]
    similarities = roster.calibration.project(np.concatenate([roster.evidence_of(people), *looks])) @ face
    to_looks, ends = similarities[len(people) :].tolist(), [0, *accumulate(map(len, looks))]
    resemblance = [max([closest.get(person, 0), *to_looks[ends[n] : ends[n + 1]]]) for n, person in enumerate(people)]
    presence, quality = _presence(roster, appearance, people), mean_quality(appearance.evidence)
    scores = scoring.score(roster.calibration, similarities[: len(people)], np.array(resemblance), presence, quality)
    options = map(Option, scores.tolist(), people, resemblance)
    return sorted((option for option in options if option.score > 0), reverse=True)


def _presence(roster: Roster, appearance: Appearance, people: list[int]) -> Array:
    scene = list(islice(reversed(roster.windows[appearance.stream].appearances.values()), SCENE_APPEARANCES))
    shown = np.equal.outer(people, [other.person for other in scene])
    return shown @ scoring.presence_of(np.array([appearance.end - other.end for other in scene]))
