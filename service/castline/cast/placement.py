"""Step 1, place: gives each new face its first answer."""

import math
from collections import defaultdict
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from castline.cast.evidence import POOR, mean_quality
from castline.cast.records import NOBODY, Appearance
from castline.cast.roster import Roster
from castline.cast.twins import reunite

CANDIDATES = 5
NEIGHBOURS = 8
LOOK_FROM, LOOK_GAIN = 0.3, 1.5
SCENE_SECONDS, SCENE_APPEARANCES, SCENE_GAIN, SCENE_PRIOR = 30.0, 24, 0.05, 0.1
JOIN, JOIN_POOR = -0.05, 0.3
REPEAT, REPEAT_NOVELTY = 0.97, 0.02


class Option(NamedTuple):
    score: float
    """Above zero, this person is likelier than someone new."""
    person: int
    resemblance: float
    """The similarity of their closest look or appearance."""


def place(roster: Roster, appearances: list[Appearance]) -> None:
    """Place a shot's faces together: the surest first, so that a doubtful face cannot take another's person."""
    options = {appearance.id: _options(roster, appearance) for appearance in appearances}
    founded = False
    for appearance in sorted(appearances, key=lambda a: _urgency(a, options[a.id])):
        ranked = _options(roster, appearance) if founded else options[appearance.id]
        forbidden = roster.cannot_links.forbidden(appearance)
        choice = next((option for option in ranked if option.person not in forbidden), None)
        if choice and choice.resemblance > REPEAT:
            roster.discount(appearance, REPEAT_NOVELTY)
        if choice:
            roster.assign(appearance, choice.person)
        elif mean_quality(appearance.evidence) >= POOR:
            roster.assign(appearance, roster.found())
            founded = True
        if appearance.person != NOBODY:
            earlier = roster.state.people[appearance.person].appearances - 1
        else:
            earlier = 3
        roster.calibration.observe(appearance.evidence, appearance.novelty, earlier)
        options[appearance.id] = ranked
    for appearance in appearances:
        if ranked := options[appearance.id]:
            reunite(roster, appearance.person, roster.state.resolve(ranked[0].person))


def _urgency(appearance: Appearance, ranked: list[Option]) -> tuple[float, float]:
    return -ranked[0].score if ranked else 0.0, -mean_quality(appearance.evidence)


def _options(roster: Roster, appearance: Appearance) -> list[Option]:
    """The people whom the face would join, best first."""
    calibration, window, people = roster.calibration, roster.windows[appearance.stream], roster.state.people
    face = window.face_of(appearance)
    look_from = calibration.level(LOOK_FROM)
    closest: dict[int, float] = {}
    for similarity, neighbour in window.nearest(face, NEIGHBOURS, look_from):
        closest.setdefault(neighbour.person, similarity)
    closest.pop(NOBODY, None)
    candidates = list(dict.fromkeys([*roster.nearest(face, CANDIDATES, calibration.level(-0.4)), *closest]))
    if not candidates:
        return []
    looks = [people[person].looks for person in candidates]
    similarities = (calibration.project(np.concatenate([roster.evidence_of(candidates), *looks])) @ face).tolist()
    ends = list(accumulate(map(len, looks), initial=len(candidates)))
    presence, crowding = _presence(roster, appearance), calibration.crowding()
    needed = calibration.level(JOIN - JOIN_POOR * (0.9 - mean_quality(appearance.evidence)))
    options = []
    for index, person in enumerate(candidates):
        resemblance = max([closest.get(person, look_from), *similarities[ends[index] : ends[index + 1]]])
        score = similarities[index] - needed + LOOK_GAIN * (resemblance - look_from)
        score += SCENE_GAIN * math.log(presence[person] + SCENE_PRIOR) - (0 if presence[person] else crowding)
        if score > 0:
            options.append(Option(score, person, resemblance))
    return sorted(options, reverse=True)


def _presence(roster: Roster, appearance: Appearance) -> defaultdict[int, float]:
    """How much each person was on screen just before: a scene keeps cutting between the same few people."""
    presence: defaultdict[int, float] = defaultdict(float)
    for other in islice(reversed(roster.windows[appearance.stream].appearances.values()), SCENE_APPEARANCES):
        presence[other.person] += math.exp(-abs(appearance.end - other.end) / SCENE_SECONDS)
    return presence
