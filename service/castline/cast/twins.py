"""Mends a person whom cannot-links hold in two halves.

A link between clear faces is a split screen or a doubled detection, and is overruled. A link with an unclear face more
likely has that face with the wrong person, so the link stands and the face is withdrawn.
"""

import math
from collections import defaultdict

import numpy as np

from castline.cast import crowd_spans
from castline.cast.evidence import CLEAR, Array, assumed, mean_quality
from castline.cast.overlaps import CROWD_ON_SCREEN, EDGE_SECONDS, Spans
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
    rivalry = roster.cannot_links.stored_between(first, second, roster.members(first, second))
    in_crowd = any(crowd_spans.shared(roster.state.people[first], roster.state.people[second]))
    if rivalry.firm or not (rivalry.links or in_crowd) or _analyst_objects(roster, first, second, rivalry):
        return
    if not _outweighed(roster, first, second, rivalry.links, in_crowd=in_crowd):
        return
    crowd_links = _crowd_links(roster, first, second) if in_crowd else []
    if crowd_links is None:
        return
    for link in rivalry.links + crowd_links:
        tracks = [roster.state.tracks[key] for key in link.tracks if key in roster.state.tracks]
        if link.clear or not tracks:
            roster.outbox.override("cannot_link", link.tracks, "same_face")
        elif all(map(roster.state.person_of, tracks)):
            roster.withdraw(min(tracks, key=lambda track: assumed(track.quality)).label)
    roster.cannot_links.lift(first, second, roster.members(first, second))
    roster.merge([first, second])


def fold_doubles(roster: Roster, doubles: dict[int, int]) -> None:
    """Merge people whom a crowd has just founded into those whom they show again. The caller overrides their links."""
    if not (doubles and roster.calibration.known):
        return
    originals: dict[int, int] = {}
    copies = defaultdict(list)
    for person, other in doubles.items():
        if _alike(roster, roster.evidence_of([person, other]), overrules=True, fit=0):
            originals[person] = originals.get(other, other)
            copies[originals[person]].append(person)
    for original, people in copies.items():
        # So many are no family, and their mean shows the face better than the first of them does.
        # Until strangers have been seen, though, they may all be strangers under a model that keeps everyone close.
        are_many = len(people) >= CROWD_ON_SCREEN and roster.calibration.knows_strangers
        crowd_face = roster.evidence_of([original, *people]).sum(axis=0) if are_many else None
        for person in people:
            evidence = roster.evidence_of([person, original])
            evidence[1] = evidence[1] if crowd_face is None else crowd_face
            # The links of the newcomer's own appearances are all the links that the two can have.
            is_linked = roster.cannot_links.stored_between(person, original, roster.members(person)).links
            if not is_linked and _alike(roster, evidence, overrules=True, fit=TWIN_FIT):
                roster.merge([original, person], original)


def _crowd_links(roster: Roster, first: int, second: int) -> list[CannotLink] | None:
    """One link for each track of the smaller half that was in a crowd with the larger. None if they cannot give way."""
    state, links = roster.state, []
    smaller, larger = sorted((state.people[first], state.people[second]), key=lambda each: (each.appearances, each.id))
    for one, other in crowd_spans.shared(smaller, larger):
        if not roster.ledger.remembers(min(one.oldest_track, other.oldest_track)):
            return None
        start, end = max(one.start, other.start), min(one.end, other.end)
        shown = roster.ledger.within(one.stream, start - EDGE_SECONDS, end + EDGE_SECONDS)
        people = list(map(state.person_of, shown))
        own, rivals = ([t for t, p in zip(shown, people, strict=True) if p == each.id] for each in (smaller, larger))
        if any(assumed(track.quality) < CLEAR for track in own + rivals):
            return None
        spans = Spans(rivals)
        for track in own:
            if (beside := spans.overlapping(track.start, track.end)).any():
                links.append(CannotLink((track.id, rivals[beside.argmax()].id), listed=False, clear=True))
    return links


def _analyst_objects(roster: Roster, first: int, second: int, rivalry: Rivalry) -> bool:
    if first not in roster.state.facts and second not in roster.state.facts:
        return bool(rivalry.corrections)
    would_withdraw = not all(link.clear for link in rivalry.links)  # Perhaps a face that the analyst placed.
    return would_withdraw or bool(rivalry.corrections or roster.curation.opposed_among([first, second]))


def _outweighed(roster: Roster, first: int, second: int, links: list[CannotLink], *, in_crowd: bool) -> bool:
    (fewer, smaller), (more, larger) = sorted((roster.state.people[key].appearances, key) for key in (first, second))
    unclear, listed = sum(not link.clear for link in links), sum(link.listed for link in links)
    if fewer < APPEARANCES_PER_WITHDRAWAL * unclear or fewer + more < APPEARANCES_PER_LISTED_LINK * listed:
        return False
    overrules = in_crowd or unclear < len(links)
    return _alike(roster, roster.evidence_of([smaller, larger]), overrules=overrules, fit=TWIN_FIT if overrules else 0)


def _alike(roster: Roster, evidence: Array, *, overrules: bool, fit: float) -> bool:
    """Whether the first row, the smaller half, shows the face of the second."""
    calibration = roster.calibration
    if min(map(mean_quality, evidence)) < CLEAR:
        return False
    half, whole = calibration.project(evidence)
    similarity, half_length, length = float(half @ whole), float(half @ half), float(whole @ whole)
    match, spreads = (TWIN_MATCH, TWIN_SPREADS) if overrules else (HALVES_MATCH, HALVES_SPREADS)
    if similarity < max(calibration.level(match), min(calibration.beyond_strangers(spreads), SURELY_ONE)):
        return False
    # A face's squared length is the length of its mean, so this undoes the scaling in `project`.
    along = similarity * math.sqrt(half_length * length) / (length * length)
    return along >= fit
