"""Takes in a shot with too many overlaps to link pair by pair.

Its faces are placed once, each apart from those that it overlaps. Then they retire at once, along with the earlier
tracks that they overlap, so that no re-partition needs their links. Their people keep the spans instead.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from castline.cast.rules import crowd_spans
from castline.cast.rules.overlaps import Spans
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Appearance, TrackRecord
from castline.cast.steps.place import place_apart
from castline.cast.steps.reunite import reunite_in_crowd
from castline.cast.writer import Writer
from castline.cast.writer.outbox import Reason
from castline.likeness import calibration


class Crowd:
    def __init__(self, cast: Cast, writer: Writer, earlier: list[TrackRecord], new: list[TrackRecord]) -> None:
        """Make it once the shot's listed links are applied."""
        self._cast, self._writer = cast, writer
        self._tracks, self._first_new = earlier + new, len(earlier)
        self._spans = Spans(self._tracks)
        self._people = self._look_up_people()
        self._rows: dict[int, list[int]] = {}
        """Where the tracks of each appearance in a window are."""
        for row, track in enumerate(self._tracks):
            if track.appearance in self._cast.appearances:
                self._rows.setdefault(track.appearance, []).append(row)

    def take_in(self, unplaced: list[Appearance]) -> None:
        appearances = [self._cast.appearances[key] for key in self._rows]
        unplaced = unplaced + self._displace(appearances)
        doubles = place_apart(self._cast, self._writer, unplaced, self._ruled_out, self._note)
        stream = self._cast.streams[name := self._tracks[-1].stream]
        self._writer.observe(name, stream.cue_counts)
        self._calibrate(doubles)
        reunite_in_crowd(self._cast, self._writer, doubles)
        self._people = self._look_up_people()
        self._override(placed={appearance.id for appearance in unplaced})
        self._writer.retire(appearances)
        self._leave_spans()

    def _look_up_people(self) -> NDArray[np.intp]:
        return np.array([self._cast.person_of(track) for track in self._tracks], np.intp)

    def _beside(self, row: int) -> NDArray[np.bool_]:
        """The tracks that overlap this one. Two earlier ones have their link already."""
        beside = self._spans.overlapping(self._tracks[row].start, self._tracks[row].end)
        beside[row] = False
        if row < self._first_new:
            beside[: self._first_new] = False
        return beside

    def _ruled_out(self, appearance: Appearance, person: int) -> bool:
        others = self._people == person
        others[rows := self._rows.get(appearance.id, [])] = False
        return bool(others.any()) and any((others & self._beside(row)).any() for row in rows)

    def _note(self, appearance: Appearance) -> None:
        self._people[self._rows.get(appearance.id, [])] = appearance.person

    def _displace(self, appearances: list[Appearance]) -> list[Appearance]:
        """Free those that have the person of a track beside them, the newest first."""
        displaced = []
        for appearance in reversed(appearances):
            if appearance.person and not appearance.pinned and self._ruled_out(appearance, appearance.person):
                self._writer.assign(appearance, NOBODY)
                self._note(appearance)
                displaced.append(appearance)
        return displaced

    def _calibrate(self, doubles: dict[int, int]) -> None:
        """Learn about strangers from each face and the next, which is as many pairs as faces."""
        if not calibration.is_due(self._cast.calibration, self._cast.header.tracks, self._cast.tuning):
            return
        shown = [(self._cast.appearances[key], self._tracks[rows[-1]]) for key, rows in self._rows.items()]
        shown.sort(key=lambda each: each[1].start)
        spans = Spans([track for _, track in shown])
        apart = (spans.starts[:-1] < spans.ends[1:]) & (spans.starts[1:] < spans.ends[:-1])
        if self._cast.scale.known:
            apart &= np.array([appearance.person not in doubles for appearance, _ in shown[1:]], bool)
        firsts = np.flatnonzero(apart)
        rows = [appearance.evidence for appearance, _ in shown]
        if not self._cast.scale.knows_strangers:  # That takes two sights of one person, and a crowd has one of each.
            people = sorted({appearance.person for appearance, _ in shown} - {NOBODY})
            rows += [look for person in people for look in self._cast.people[person].looks[:1]]
        self._writer.calibrate(np.array(rows), np.stack([firsts, firsts + 1], 1))

    def _override(self, placed: set[int]) -> None:
        """One update for each new track that has the person of an earlier one beside it."""
        for row, track in enumerate(self._tracks[self._first_new :], self._first_new):
            same = np.flatnonzero((self._beside(row) & (self._people == self._people[row]))[:row])
            if self._people[row] == NOBODY or not len(same):
                continue
            other = self._tracks[same[0]]
            reason: Reason = "same_face" if placed & {track.appearance, other.appearance} else "too_late"
            reason = "conflict" if track.appearance == other.appearance else reason
            self._writer.outbox.override("cannot_link", (track.id, other.id), reason)

    def _leave_spans(self) -> None:
        spans = defaultdict(list)
        for track, person in zip(self._tracks, self._people.tolist(), strict=True):
            if person != NOBODY:
                spans[person].append(crowd_spans.span_of(track))
        for person, more in spans.items():
            self._writer.links.add_crowds(person, more)
