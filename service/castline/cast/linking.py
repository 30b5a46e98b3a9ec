"""Applies a shot's links. Must-links join tracks into appearances; cannot-links go to their store.

Where two links conflict, a listed one outranks one inferred from overlap, and otherwise the earlier one stands.
"""

from collections import OrderedDict
from collections.abc import Iterable

import numpy as np

from castline.cast.evidence import CLEAR, WEIGHT, Array, assumed, mean_quality
from castline.cast.outbox import Reason
from castline.cast.records import NOBODY, Appearance, CannotLink, TrackRecord, WaitingLinks
from castline.cast.roster import Roster
from castline.messages import Shot

WAIT_SECONDS = 3 * 3600.0
MAX_AWAITED_TRACKS, MAX_LINKS_AWAITING_ONE = 10_000, 100
SWITCHED = -0.08
"""Clear faces that match worse than this are two people, whatever the tracker says."""

Pair = tuple[str, str]


class Linker:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._ledger, self._state = roster, roster.ledger, roster.state
        waiting = self._state.waiting
        self._awaited = OrderedDict.fromkeys(sorted(waiting, key=lambda key: (waiting[key].since, key)))
        self._affected: list[TrackRecord] = []

    def link(
        self, shot: Shot, tracks: list[TrackRecord], overlapping: Iterable[tuple[TrackRecord, TrackRecord]]
    ) -> list[Appearance]:
        """Returns the appearances that now need a person: new ones, and those that a link has displaced."""
        self._affected = list(tracks)
        must, cannot = self._due(shot, tracks)
        for first, second in cannot:
            self._keep_apart(first, second, listed=True)
        for first, second in must:
            if reason := self._join(first, second):
                self._roster.outbox.override("must_link", (first.id, second.id), reason)
                continue
            for track in self._ledger.join_labels(first, second):
                self._roster.outbox.announce(track)
        for first, second in overlapping:
            self._keep_apart(first, second, listed=False)
        affected = (self._state.appearances[key] for key in dict.fromkeys(t.appearance for t in self._affected))
        return [appearance for appearance in affected if appearance.person == NOBODY]

    def _due(self, shot: Shot, arrived: list[TrackRecord]) -> tuple[list[list[TrackRecord]], list[list[TrackRecord]]]:
        """The listed links whose tracks are both here. The others wait."""
        waiting, header = self._state.waiting, self._state.header
        if not (waiting or shot.must_link or shot.cannot_link):
            return [], []
        must, cannot = [], []
        for track in arrived:
            if track.id in waiting:
                links = self._stop_waiting(track.id)
                must += links.must
                cannot += links.cannot
        awaited: dict[str, WaitingLinks] = {}
        due = (
            self._sort_out(must + shot.must_link, "must", awaited),
            self._sort_out(cannot + shot.cannot_link, "cannot", awaited),
        )
        self._awaited.update(dict.fromkeys(sorted(awaited)))
        while waiting:
            oldest = next(iter(self._awaited))
            if len(waiting) <= MAX_AWAITED_TRACKS and waiting[oldest].until >= header.clock:
                break
            self._stop_waiting(oldest)
        return due

    def _sort_out(self, pairs: Iterable[Pair], kind: str, awaited: dict[str, WaitingLinks]) -> list[list[TrackRecord]]:
        tracks, waiting, header = self._state.tracks, self._state.waiting, self._state.header
        due = []
        for pair in pairs:
            missing = [key for key in pair if key not in tracks]
            if not missing:
                due.append([tracks[key] for key in pair])
                continue
            if missing[0] not in waiting:
                awaited[missing[0]] = waiting.add(missing[0], WaitingLinks(header.shots, header.clock + WAIT_SECONDS))
            links = getattr(waiting[missing[0]], kind)
            if len(links) < MAX_LINKS_AWAITING_ONE:
                links.append(pair)
                waiting.touch(missing[0])
        return due

    def _stop_waiting(self, track: str) -> WaitingLinks:
        del self._awaited[track]
        return self._state.waiting.drop(track)

    def _end(self, track: TrackRecord) -> Appearance | int:
        return self._state.appearances.get(track.appearance) or self._state.resolve(track.person)

    def _keep_apart(self, first: TrackRecord, second: TrackRecord, *, listed: bool) -> None:
        tracks, ends = (first.id, second.id), (self._end(first), self._end(second))
        if isinstance(ends[0], Appearance) and ends[0] is ends[1]:
            self._roster.outbox.override("cannot_link", tracks, "conflict")
            return
        if self._state.person_of(first) == self._state.person_of(second) != NOBODY:
            movable = [end for end in ends if isinstance(end, Appearance) and not end.pinned]
            if not movable:
                self._roster.outbox.override("cannot_link", tracks, "too_late")
                return
            self._displace(min(movable, key=lambda appearance: float(appearance.evidence[WEIGHT])))
        clear = min(assumed(first.quality), assumed(second.quality)) >= CLEAR
        self._roster.cannot_links.add(*ends, [CannotLink(tracks, listed, clear)])

    def _join(self, first: TrackRecord, second: TrackRecord) -> Reason | None:
        """Apply a must-link, or say why it cannot hold."""
        match self._end(first), self._end(second):
            case Appearance() as one, Appearance() as other:
                return None if one is other else self._unite(*sorted((one, other), key=_precedence))
            case (Appearance() as appearance, int(person)) | (int(person), Appearance() as appearance):
                return self._pin(appearance, person)
            case one, other:
                return None if one == other else "too_late"

    def _unite(self, appearance: Appearance, other: Appearance) -> Reason | None:
        opposed = appearance.apart.get(other.id, [])
        clashes = appearance.person in self._roster.cannot_links.forbidden(other)
        if other.pinned and other.person != appearance.person:
            return "too_late"
        if any(link.listed for link in opposed) or (clashes and appearance.pinned):
            return "conflict"
        if self._different_faces(appearance.evidence, other.evidence):
            return "different_faces"
        for link in opposed:
            self._roster.outbox.override("cannot_link", link.tracks, "conflict")
        if clashes:
            self._displace(appearance)
        self._roster.absorb(appearance, other)
        return None

    def _pin(self, appearance: Appearance, person: int) -> Reason | None:
        if person == NOBODY or (appearance.pinned and appearance.person != person):
            return "too_late"
        if person in self._roster.cannot_links.forbidden(appearance):
            return "conflict"
        if self._different_faces(appearance.evidence, self._roster.evidence_of([person])[0]):
            return "different_faces"
        appearance.pinned = True
        self._state.appearances.touch(appearance.id)
        self._roster.assign(appearance, person)
        return None

    def _different_faces(self, first: Array, second: Array) -> bool:
        calibration = self._roster.calibration
        if min(mean_quality(first), mean_quality(second)) < CLEAR or calibration.plainly_alike(first, second):
            return False
        faces = calibration.project(np.array([first, second]))
        return float(faces[0] @ faces[1]) < calibration.level(SWITCHED)

    def _displace(self, appearance: Appearance) -> None:
        self._roster.assign(appearance, NOBODY)
        self._affected.append(self._state.tracks[appearance.tracks[0]])


def _precedence(appearance: Appearance) -> tuple[bool, bool, int]:
    return not appearance.pinned, appearance.person == NOBODY, appearance.id
