"""Mends a person whom cannot-links hold in two halves, as after a split screen or a doubled detection."""

import math

import numpy as np

from castline.cast.evidence import CLEAR, mean_quality
from castline.cast.records import NOBODY
from castline.cast.roster import Roster

TWIN_MATCH, TWIN_SPREADS, TWIN_SURELY = 0.3, 4.0, 0.85
TWIN_FIT = 0.85
"""The smaller half must lie this far along the larger one's mean, where the larger's own faces average 1."""
APPEARANCES_PER_LISTED_LINK = 8


def reunite_among(roster: Roster, people: list[int]) -> None:
    faces = roster.calibration.project(roster.evidence_of(people))
    for first, second in np.argwhere(np.triu(faces @ faces.T, 1) >= _twin_similarity(roster)).tolist():
        reunite(roster, roster.state.resolve(people[first]), roster.state.resolve(people[second]))


def reunite(roster: Roster, first: int, second: int) -> None:
    """Merge two people who are kept apart although they show one face, and publish each link that this breaks."""
    if first == second or NOBODY in (first, second) or not _one_face(roster, first, second):
        return
    members = roster.members(first, second)
    rivalry = roster.cannot_links.between(first, second, members)
    appearances = sum(roster.state.people[person].appearances for person in (first, second))
    if rivalry.firm or not rivalry.links or not all(link.clear for link in rivalry.links):
        return
    if APPEARANCES_PER_LISTED_LINK * sum(link.listed for link in rivalry.links) > appearances:
        return
    for link in rivalry.links:
        roster.outbox.override("cannot_link", link.tracks, "same_face")
    roster.cannot_links.lift(first, second, members)
    roster.merge([first, second])


def _one_face(roster: Roster, first: int, second: int) -> bool:
    people = sorted((first, second), key=lambda person: (roster.state.people[person].appearances, person))
    evidence = roster.evidence_of(people)
    if not roster.calibration.known or min(map(mean_quality, evidence)) < CLEAR:
        return False
    smaller, larger = roster.calibration.project(evidence)
    similarity, own, other = float(smaller @ larger), float(smaller @ smaller), float(larger @ larger)
    # A face's squared length is the length of its mean, so this undoes the scaling in `project`.
    along = similarity * math.sqrt(own * other)
    return similarity >= _twin_similarity(roster) and along >= TWIN_FIT * other * other


def _twin_similarity(roster: Roster) -> float:
    calibration = roster.calibration
    return max(calibration.level(TWIN_MATCH), min(calibration.beyond_strangers(TWIN_SPREADS), TWIN_SURELY))
