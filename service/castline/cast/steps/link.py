"""Step 1, link: must-links join tracks into appearances, and cannot-links go to their store.

Where two links conflict, a listed one outranks one inferred from overlap, and otherwise the earlier one stands.
"""

from collections.abc import Iterable

from castline.cast.rules.apart import forbidden
from castline.cast.rules.doubles import is_shown_twice
from castline.cast.rules.mismatch import are_two_people
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance, CannotLink, TrackRecord
from castline.cast.writer import Writer
from castline.cast.writer.arrivals import Pair
from castline.cast.writer.links import End
from castline.cast.writer.outbox import Reason
from castline.likeness.evidence import WEIGHT, assumed
from castline.messages import Shot


class Linker:
    def __init__(self, cast: Cast, writer: Writer) -> None:
        self._cast, self._writer = cast, writer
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
                self._writer.outbox.override("must_link", (first.id, second.id), reason)
            else:
                self._writer.arrivals.join_labels(first, second)
        for first, second in overlapping:
            self._keep_apart(first, second, listed=False)
        affected = (self._cast.appearances[key] for key in dict.fromkeys(t.appearance for t in self._affected))
        return [appearance for appearance in affected if appearance.person == NOBODY]

    def _due(self, shot: Shot, arrived: list[TrackRecord]) -> tuple[list[list[TrackRecord]], list[list[TrackRecord]]]:
        """The listed links whose tracks are both here. The others wait."""
        if not (self._cast.waiting or shot.must_link or shot.cannot_link):
            return [], []
        waited = [self._writer.arrivals.stop_waiting(track.id) for track in arrived if track.id in self._cast.waiting]
        must, must_wait = self._sort_out([pair for links in waited for pair in links.must] + shot.must_link)
        cannot, cannot_wait = self._sort_out([pair for links in waited for pair in links.cannot] + shot.cannot_link)
        self._writer.arrivals.keep_waiting(must_wait, cannot_wait)
        return must, cannot

    def _sort_out(self, pairs: list[Pair]) -> tuple[list[list[TrackRecord]], list[Pair]]:
        tracks, due, early = self._cast.tracks, [], []
        for first, second in pairs:
            if first in tracks and second in tracks:
                due.append([tracks[first], tracks[second]])
            else:
                early.append((first, second))
        return due, early

    def _end(self, track: TrackRecord) -> End:
        return self._cast.appearances.get(track.appearance) or self._cast.resolve(track.person)

    def _keep_apart(self, first: TrackRecord, second: TrackRecord, *, listed: bool) -> None:
        tracks, ends = (first.id, second.id), (self._end(first), self._end(second))
        if isinstance(ends[0], Appearance) and ends[0] is ends[1]:
            self._writer.outbox.override("cannot_link", tracks, "conflict")
            return
        if (
            not listed
            and isinstance(ends[0], Appearance)
            and isinstance(ends[1], Appearance)
            and is_shown_twice(self._cast, ends[0], ends[1])
        ):
            self._writer.outbox.override("cannot_link", tracks, "same_face")
            self._writer.count_once(ends[0], ends[1])
            return
        if self._cast.person_of(first) == self._cast.person_of(second) != NOBODY:
            movable = [end for end in ends if isinstance(end, Appearance) and not end.pinned]
            if not movable:
                self._writer.outbox.override("cannot_link", tracks, "too_late")
                return
            self._displace(min(movable, key=lambda appearance: float(appearance.evidence[WEIGHT])))
        clear = min(assumed(first.quality), assumed(second.quality)) >= self._cast.tuning.quality.clear
        self._writer.links.add(*ends, [CannotLink(tracks, listed, clear)])

    def _join(self, first: TrackRecord, second: TrackRecord) -> Reason | None:
        """Apply a must-link, or say why it cannot hold."""
        match self._end(first), self._end(second):
            case Appearance() as one, Appearance() as other:
                return None if one is other else self._unite(*sorted((one, other), key=_precedence))
            case (Appearance() as appearance, int(person)) | (int(person), Appearance() as appearance):
                return self._pin(appearance, person, first.confidence or second.confidence)
            case one, other:
                return None if one == other else "too_late"

    def _unite(self, appearance: Appearance, other: Appearance) -> Reason | None:
        opposed = appearance.apart.get(other.id, [])
        clashes = appearance.person in forbidden(self._cast, other)
        if other.pinned and other.person != appearance.person:
            return "too_late"
        if any(link.listed for link in opposed) or (clashes and appearance.pinned):
            return "conflict"
        if are_two_people(self._cast.scale, appearance.evidence, other.evidence):
            return "different_faces"
        for link in opposed:
            self._writer.outbox.override("cannot_link", link.tracks, "conflict")
        if clashes:
            self._displace(appearance)
        self._writer.absorb(appearance, other)
        return None

    def _pin(self, appearance: Appearance, person: int, confidence: float | None) -> Reason | None:
        if person == NOBODY or (appearance.pinned and appearance.person != person):
            return "too_late"
        if person in forbidden(self._cast, appearance):
            return "conflict"
        if are_two_people(self._cast.scale, appearance.evidence, self._cast.evidence_of([person])[0]):
            return "different_faces"
        self._writer.pin(appearance)
        self._writer.assign(appearance, person)
        self._writer.rate(appearance, confidence)
        return None

    def _displace(self, appearance: Appearance) -> None:
        self._writer.assign(appearance, NOBODY)
        self._affected.append(self._cast.tracks[appearance.tracks[0]])


def _precedence(appearance: Appearance) -> tuple[bool, bool, int]:
    return not appearance.pinned, appearance.person == NOBODY, appearance.id
