"""Moves appearances from one person to another on an analyst's word, however long ago they left the window.

The engine no longer has their faces, so the correction brings them along.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from castline.cast import crowd_spans, evidence, scoring
from castline.cast.evidence import POOR, WEIGHT, Array
from castline.cast.linking import SWITCHED
from castline.cast.outbox import private_id
from castline.cast.placement import CANDIDATE_MATCH, CANDIDATES
from castline.cast.records import NOBODY, RETIRED, Appearance, CannotLink, CrowdSpan, Rivalry, TrackRecord
from castline.cast.roster import Roster
from castline.messages import Carried, Remainder

MAX_NEW_LOOKS = 64
LEAST_SHARE = 1 / 3
"""After a merge the smaller half weighs this much beside the larger, so that the index finds it."""

Links = list[tuple[Appearance | int, CannotLink]]


class Bundle(NamedTuple):
    """All tracks of one appearance, and its evidence if any of them brought a face."""

    tracks: list[TrackRecord]
    face: Array | None


def freeze(roster: Roster, person: int) -> None:
    """Take a person's appearances out of the windows, so that no re-partition undoes what is said of them."""
    roster.retire(roster.members(person))
    roster.touch(person)


def bundles(roster: Roster, carried: Iterable[Carried]) -> dict[int, list[Bundle]]:
    """The appearances of these tracks, by the person who has them now."""
    state = roster.state
    groups: defaultdict[tuple[int, str], dict[str, TrackRecord]] = defaultdict(dict)
    faces = defaultdict(list)
    for track in carried:
        record = state.tracks.get(track.id) or _record_of(track)
        key = state.person_of(record), record.label
        groups[key][record.id] = record
        if track.embedding:
            faces[key].append(track.sample())
    found = defaultdict(list)
    for key, tracks in groups.items():
        person, label = key
        tracks |= {piece.id: piece for piece in roster.ledger.pieces(label) if state.person_of(piece) == person}
        face = evidence.as_one_face(evidence.of_tracks(faces[key]).sum(axis=0), 1.0) if faces[key] else None
        found[person].append(Bundle(list(tracks.values()), face))
    return {person: each for person, each in found.items() if person != NOBODY}


def _record_of(track: Carried) -> TrackRecord:
    span = track.stream, track.start, track.end
    return TrackRecord(track.id, 0, *span, track.quality, track.appearance, RETIRED, private_id(track.person))


def move(
    roster: Roster, source: int, groups: Sequence[list[Bundle]], choose: Callable[[list[Bundle], set[int]], int]
) -> list[int]:
    """Give each group to whom `choose` picks, knowing whom its cannot-links rule out. Returns those people."""
    freeze(roster, source)
    links = _take_links(roster, source, [track for group in groups for bundle in group for track in bundle.tracks])
    targets = []
    for group in groups:
        tracks = [track for bundle in group for track in bundle.tracks]
        own = [link for track in tracks for link in links[track.id]]
        crowds = _crowds_of(roster, source, tracks)
        ruled_out = {source, *(_person_at(end) for end, _ in own), *_people_in(roster, crowds)}
        targets.append(target := choose(group, ruled_out))
        crowd_spans.add(roster.state.people[target], crowds)
        for end, link in own:
            if _person_at(end) == target:
                roster.outbox.override("cannot_link", link.tracks, "analyst")
            else:
                roster.cannot_links.add(target, end, [link])
        for track in tracks:
            roster.outbox.may_move(track, source)
            track.person = target
            if track.id in roster.state.tracks:
                roster.state.tracks.touch(track.id)
        _recount(roster, source, target, group)
    return targets


def _crowds_of(roster: Roster, person: int, tracks: list[TrackRecord]) -> list[CrowdSpan]:
    """The spans of those of a person's tracks that were in a crowd."""
    crowds = roster.state.people[person].crowds
    return [
        span for span in map(crowd_spans.span_of, tracks) if any(crowd_spans.holds(crowd, span) for crowd in crowds)
    ]


def _people_in(roster: Roster, crowds: list[CrowdSpan]) -> list[int]:
    people = roster.state.people.values() if crowds else ()
    return [p.id for p in people if any(crowd_spans.overlap(own, crowd) for own in p.crowds for crowd in crowds)]


def _person_at(end: Appearance | int) -> int:
    return end if isinstance(end, int) else end.person


def _take_links(roster: Roster, source: int, tracks: list[TrackRecord]) -> defaultdict[str, Links]:
    moving, firm = {track.id for track in tracks}, roster.cannot_links.firm_rivals(source)
    links: defaultdict[str, Links] = defaultdict(list)
    for end, link in roster.cannot_links.take(source, moving):
        links[next(key for key in link.tracks if key in moving)].append((end, link))
    for track in tracks if firm else ():  # A firm rivalry has let go of its links, but the ledger has the overlaps.
        for other in roster.ledger.within(track.stream, track.start, track.end):
            if (rival := roster.state.person_of(other)) in firm:
                links[track.id].append((rival, CannotLink((track.id, other.id), listed=False, clear=True)))
    return links


def _recount(roster: Roster, source: int, target: int, group: list[Bundle]) -> None:
    loser, gainer = roster.state.people[source], roster.state.people[target]
    seconds = sum(evidence.clear_seconds(t.start, t.end, t.quality) for bundle in group for t in bundle.tracks)
    loser.seconds, loser.appearances = max(0.0, loser.seconds - seconds), max(1, loser.appearances - len(group))
    gainer.seconds += seconds
    gainer.last_seen = max(gainer.last_seen, loser.last_seen)
    _add_faces(roster, target, [bundle.face for bundle in group if bundle.face is not None], len(group))


def _add_faces(roster: Roster, key: int, faces: Sequence[Array], appearances: int) -> None:
    """Count so many appearances, of which these faces are a sample."""
    person = roster.state.people[key]
    person.appearances += appearances
    if faces:
        person.evidence += np.sum(faces, axis=0) * (appearances / len(faces))
    best = sorted(faces, key=evidence.mean_quality, reverse=True)[:MAX_NEW_LOOKS]
    roster.add_looks(person, np.array([face for face in best if evidence.mean_quality(face) >= POOR]))
    roster.touch(key)


def rebuild(roster: Roster, key: int, remainder: Remainder | None) -> None:
    """Make a person anew from what they keep, since their mean and looks still hold the faces that left."""
    if remainder is None or (remainder.appearances and not remainder.faces):
        return
    person, photos = roster.state.people[key], list(roster.curation.edit(key).photos.values())
    person.evidence[:] = np.sum(photos, axis=0)
    person.appearances, person.looks = len(photos), person.looks[:0]
    _add_faces(roster, key, list(evidence.of_tracks(remainder.faces)) if remainder.faces else [], remainder.appearances)


def join(roster: Roster, person: int, into: int) -> Rivalry:
    """Merge two people whatever keeps them apart. Returns what did."""
    freeze(roster, person)
    freeze(roster, into)
    rivalry = roster.cannot_links.between(person, into, [])
    for link in rivalry.links:
        roster.outbox.override("cannot_link", link.tracks, "analyst")
    roster.cannot_links.lift(person, into, [])
    smaller, larger = sorted((roster.state.people[key].evidence for key in (person, into)), key=lambda row: row[WEIGHT])
    smaller *= max(1.0, LEAST_SHARE * larger[WEIGHT] / smaller[WEIGHT])
    roster.curation.edit(into).joined = True
    roster.merge([person, into], into)
    return rivalry


def likeliest(roster: Roster, row: Array, allowed: Callable[[int], bool]) -> int:
    """Whom a face from outside any scene would join, if anybody."""
    calibration = roster.calibration
    [face] = calibration.project(row[None])
    people = list(filter(allowed, roster.nearest(face, 2 * CANDIDATES, CANDIDATE_MATCH, np.inf)))
    if not people:
        return NOBODY
    similarity = calibration.project(roster.evidence_of(people)) @ face
    resemblance = np.array([(calibration.project(roster.state.people[p].looks) @ face).max(initial=0) for p in people])
    presence = np.ones_like(similarity)  # It counts neither for nor against anyone.
    scores = scoring.score(calibration, similarity, resemblance, presence, evidence.mean_quality(row))
    return people[int(scores.argmax())] if scores.max() > calibration.crowding() else NOBODY


def show_several_people(roster: Roster, rows: Array) -> bool:
    """Whether one of these faces is no more like the others than a stranger would be."""
    if len(rows) < 2:
        return False
    faces, others = roster.calibration.project(rows), roster.calibration.project(rows.sum(axis=0) - rows)
    return bool(np.vecdot(faces, others).min() < roster.calibration.level(SWITCHED))
