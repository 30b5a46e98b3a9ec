"""Mends a person whom cannot-links hold in two halves.

A link between clear faces is a split screen or a doubled detection, and is overruled. A link with an unclear face more
likely has that face with the wrong person, so the link stands and the face is withdrawn.
"""

import math

import numpy as np

from castline.cast.evidence import CLEAR, assumed, mean_quality
from castline.cast.records import NOBODY, CannotLink, Rivalry
from castline.cast.roster import Roster

TWIN_MATCH, TWIN_SPREADS = 0.3, 4.0
"""Overruling takes this match, and so many standard deviations above strangers."""
HALVES_MATCH, HALVES_SPREADS = 0.1, 3.6
"""The same for withdrawing."""
SURELY_ONE = 0.85
"""This similarity is enough however widely strangers spread."""
TWIN_FIT = 0.85
"""To overrule, the smaller half lies this far along the larger's mean, where the larger's own faces average 1."""
APPEARANCES_PER_LISTED_LINK, APPEARANCES_PER_WITHDRAWAL = 8, 6


def reunite_among(roster: Roster, people: list[int]) -> None:
    faces = roster.calibration.project(roster.evidence_of(people))
    for first, second in np.argwhere(np.triu(faces @ faces.T, 1) >= roster.calibration.level(HALVES_MATCH)).tolist():
        reunite(roster, roster.state.resolve(people[first]), roster.state.resolve(people[second]))


def reunite(roster: Roster, first: int, second: int) -> None:
    """Merge two people who are kept apart although they are one."""
    if first == second or NOBODY in (first, second) or not roster.calibration.known:
        return
    rivalry = roster.cannot_links.between(first, second, roster.members(first, second))
    if rivalry.firm or not rivalry.links or _analyst_objects(roster, first, second, rivalry):
        return
    if not _outweighed(roster, first, second, rivalry.links):
        return
    for link in rivalry.links:
        tracks = [roster.state.tracks[key] for key in link.tracks if key in roster.state.tracks]
        if link.clear or not tracks:
            roster.outbox.override("cannot_link", link.tracks, "same_face")
        elif all(map(roster.state.person_of, tracks)):
            roster.withdraw(min(tracks, key=lambda track: assumed(track.quality)).label)
    roster.cannot_links.lift(first, second, roster.members(first, second))
    roster.merge([first, second])


def _analyst_objects(roster: Roster, first: int, second: int, rivalry: Rivalry) -> bool:
    if first not in roster.state.facts and second not in roster.state.facts:
        return bool(rivalry.corrections)
    would_withdraw = not all(link.clear for link in rivalry.links)  # Perhaps a face that the analyst placed.
    return would_withdraw or bool(rivalry.corrections or roster.curation.opposed_among([first, second]))


def _outweighed(roster: Roster, first: int, second: int, links: list[CannotLink]) -> bool:
    calibration = roster.calibration
    (fewer, smaller), (more, larger) = sorted((roster.state.people[key].appearances, key) for key in (first, second))
    unclear, listed = sum(not link.clear for link in links), sum(link.listed for link in links)
    if fewer < APPEARANCES_PER_WITHDRAWAL * unclear or fewer + more < APPEARANCES_PER_LISTED_LINK * listed:
        return False
    evidence = roster.evidence_of([smaller, larger])
    if min(map(mean_quality, evidence)) < CLEAR:
        return False
    half, whole = calibration.project(evidence)
    similarity, half_length, length = float(half @ whole), float(half @ half), float(whole @ whole)
    match, spreads = (HALVES_MATCH, HALVES_SPREADS) if unclear == len(links) else (TWIN_MATCH, TWIN_SPREADS)
    if similarity < max(calibration.level(match), min(calibration.beyond_strangers(spreads), SURELY_ONE)):
        return False
    # A face's squared length is the length of its mean, so this undoes the scaling in `project`.
    along = similarity * math.sqrt(half_length * length) / (length * length)
    return unclear == len(links) or along >= TWIN_FIT
