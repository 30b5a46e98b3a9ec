"""Writes who is in the cast and which appearances are theirs. Its parts write the rest."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from castline.cast.rules import listing, looks
from castline.cast.state import Cast, State
from castline.cast.state.records import NOBODY, RETIRED, UNDESCRIBED, Appearance, Person, Successor, TrackRecord
from castline.cast.state.state import ONLY
from castline.cast.writer.arrivals import ArrivalWriter
from castline.cast.writer.links import LinkWriter
from castline.cast.writer.notes import NoteWriter
from castline.cast.writer.outbox import Outbox
from castline.cast.writer.portraits import PortraitWriter
from castline.likeness import calibration, cues
from castline.likeness.evidence import Array, Indices, as_one_face, assumed, mean_quality, of_track
from castline.messages import Track


class Writer:
    def __init__(self, name: str, state: State, cast: Cast) -> None:
        self._state, self._cast = state, cast
        self.outbox = Outbox(name, state, cast)
        self.arrivals = ArrivalWriter(state, cast, self.outbox)
        self.links = LinkWriter(state, cast)
        self.notes = NoteWriter(state, cast, self.outbox)
        self.portraits = PortraitWriter(name, state, cast)
        self._merges = deque(sorted(state.successors, key=lambda key: state.successors[key].since))
        self._unsettled: dict[int, Appearance | None] = {}
        """The people that this message changed, each with the last appearance to leave them."""

    # The cast as a whole

    def start(self, model: str, epoch: str) -> None:
        self._state.headers.change(ONLY, model=model)
        self.outbox.start(model, epoch)

    def learn_dimension(self, dimension: int) -> None:
        self._state.calibrate(calibration.untaught(self._cast.header.model, dimension, self._cast.tuning))

    def observe(self, stream: str, cue_counts: dict[str, Array]) -> None:
        """Count the stream's new appearances towards the next calibration."""
        cast, state = self._cast, self._state
        observed, unplaced = cast.streams[stream].observed, cast.tuning.centre.unplaced_times_seen
        if new := [appearance for appearance in cast.window(stream) if appearance.id > observed]:
            evidence, novelty = np.array([each.evidence for each in new]), np.array([each.novelty for each in new])
            times_seen = np.array([cast.people[each.person].appearances if each.person else unplaced for each in new])
            state.calibrations.add(
                ONLY, calibration.observed(cast.calibration, evidence, novelty, times_seen, cast.tuning)
            )
        state.streams.change(stream, observed=cast.header.tracks, cue_counts=cue_counts)

    def calibrate(self, evidence: Array, apart: Indices) -> None:
        cast = self._cast
        fitted = calibration.fitted(cast.calibration, evidence, apart, cast.tuning)
        self._state.calibrate(replace(fitted, fitted_at=cast.header.tracks, people=len(cast.people)))

    def settle(self) -> None:
        """Finish a message: let go of people who have no tracks left, and list those who have earned it."""
        state, cast = self._state, self._cast
        for key, leaver in list(self._unsettled.items()):
            if key in cast.people and not cast.people[key].appearances:
                assert leaver is not None
                if heir := cast.person_of(cast.tracks[leaver.tracks[0]]):
                    self._succeed(key, heir)
                else:
                    self.expire(key)
        for key in self._unsettled:
            if (person := cast.people.get(key)) and listing.belongs(cast, person) != person.listed:
                state.people.change(key, listed=not person.listed)
                self.outbox.listed(key, person.listed)
        self.portraits.changed.update(self._unsettled)
        self._unsettled.clear()
        state.people_index.spill()
        self._forget_merged_ids()

    def _forget_merged_ids(self) -> None:
        """But for those that an undo may need."""
        cast, successors = self._cast, self._state.successors
        forgotten = cast.header.tracks - 2 * cast.tuning.memory.horizon
        if not self._merges or successors[self._merges[0]].since >= forgotten:
            return
        corrected = {person for past in cast.corrections.values() if past.stands for person in past.people}
        needed = {each for person in corrected for each in cast.lineage(person)}
        while self._merges and successors[self._merges[0]].since < forgotten:
            if (person := self._merges.popleft()) in needed:
                successors.change(person, since=cast.header.tracks)
                self._merges.append(person)
            else:
                successors.drop(person)

    # Appearances

    def open(self, tracks: list[Track], records: list[TrackRecord]) -> None:
        """Start an appearance, not yet placed, from each new track."""
        state, header = self._state, self._cast.header
        for sighting, (track, record) in enumerate(zip(tracks, records, strict=True), header.sightings + 1):
            row, seconds = of_track(track), listing.counted_seconds(record, self._cast.tuning)
            appearance = Appearance(
                *(record.appearance, record.stream, [record.id], row, row, record.end, seconds, sighting, header.clock),
                quality=assumed(record.quality),
                shown=record.end - record.start,
                cues=cues.of_track(track),
            )
            state.windows[record.stream].put(state.appearances.add(appearance.id, appearance))
            self.outbox.announce(record)
        state.headers.change(ONLY, sightings=header.sightings + len(tracks))

    def absorb(self, appearance: Appearance, other: Appearance) -> None:
        """Make one appearance of two. It keeps the person of the first."""
        self.assign(other, NOBODY)
        self._count(appearance, -1)
        seconds, shown = appearance.seconds, appearance.shown
        for key in other.tracks:
            self.outbox.may_move(track := self._cast.tracks[key], NOBODY)
            seconds += listing.counted_seconds(track, self._cast.tuning, shown)
            shown += track.end - track.start
            self._state.tracks.change(key, appearance=appearance.id)
        pieces = appearance.pieces + other.pieces
        self._state.appearances.change(
            appearance.id,
            tracks=appearance.tracks + other.tracks,
            pieces=pieces,
            evidence=as_one_face(pieces, appearance.novelty),
            quality=mean_quality(pieces),
            seconds=seconds,
            shown=shown,
            cues=cues.added(appearance.cues, other.cues),
            end=max(appearance.end, other.end) if other.stream == appearance.stream else appearance.end,
        )
        self.links.hand_over(other, appearance)
        self._close(other)
        self._bring_forward(appearance)
        self._count(appearance, +1)

    def discount(self, appearance: Appearance, novelty: float) -> None:
        """Lower the weight of an appearance that is not yet placed."""
        self._state.appearances.change(appearance.id, novelty=novelty, evidence=as_one_face(appearance.pieces, novelty))
        self._state.windows[appearance.stream].changed(appearance)

    def count_once(self, first: Appearance, second: Appearance) -> None:
        """Of two appearances of one picture, only the longer counts towards being listed."""
        copy = min(first, second, key=lambda appearance: (appearance.seconds, -appearance.id))
        if not copy.seconds:  # A monitor wall brings each copy here once for every other.
            return
        self._count(copy, -1)
        self._state.appearances.change(copy.id, seconds=0.0)
        self._count(copy, +1)

    def assign(self, appearance: Appearance, person: int) -> None:
        if person == appearance.person:
            return
        for key in appearance.tracks:
            self.outbox.may_move(self._cast.tracks[key], appearance.person)
        if appearance.person:
            self._count(appearance, -1)
        self._state.appearances.change(appearance.id, person=person)
        self._count(appearance, +1)

    def rate(self, appearance: Appearance, confidence: float | None) -> None:
        """Publish a confidence for the whole appearance, on its latest track."""
        self._state.appearances.change(appearance.id, confidence=confidence)
        self.outbox.announce(self._cast.tracks[appearance.tracks[-1]])

    def pin(self, appearance: Appearance) -> None:
        self._state.appearances.change(appearance.id, pinned=True)

    def retire(self, appearances: Iterable[Appearance]) -> None:
        """Take appearances out of the window. Their people keep the looks and inherit the links."""
        rows = defaultdict(list)
        for appearance in appearances:
            for key in appearance.tracks:
                self._state.tracks.change(
                    key, appearance=RETIRED, person=appearance.person, confidence=appearance.confidence
                )
            self.links.hand_over(appearance, appearance.person)
            self._close(appearance)
            if appearance.person and appearance.quality >= self._cast.tuning.quality.poor:
                rows[appearance.person].append(appearance.evidence)
        for person, more in rows.items():
            self.add_looks(person, np.array(more))

    def move_retired(self, track: TrackRecord, person: int, confidence: float | None) -> None:
        """Give a retired track to someone else. One from beyond the horizon is only published."""
        if track.id in self._cast.tracks:
            self.outbox.may_move(track, track.person)
            self._state.tracks.change(track.id, person=person, confidence=confidence)
        else:
            self.outbox.may_move(replace(track, person=person, confidence=confidence), track.person)

    def revise_retired(self, track: TrackRecord, confidence: float | None) -> None:
        """Give its appearance another confidence."""
        if track.confidence == confidence:
            return
        if track.id in self._cast.tracks:
            self._state.tracks.change(track.id, confidence=confidence)
        self.outbox.announce(replace(track, confidence=confidence))

    # People

    def found(self) -> int:
        key, width = self._cast.header.people + 1, self._cast.dimension + 2
        self._state.headers.change(ONLY, people=key)
        self._state.people.add(key, Person(key, np.zeros(width), np.empty((0, width), np.float32), 0))
        return key

    def change_person(self, person: int, **fields: object) -> None:
        """Change some of a person's totals, or none, and have them searched for and listed anew."""
        self._state.people.change(person, **fields)
        self._state.people_index.changed(person)
        self._unsettled.setdefault(person)

    def add_looks(self, person: int, more: Array) -> None:
        if len(more):
            self._state.people.change(
                person, looks=looks.folded(self._cast.scale, self._cast.people[person].looks, more)
            )

    def merge(self, people: Sequence[int], into: int = NOBODY) -> int:
        """Make one person of several. By default the id stays that analysts know, or else that most tracks have."""

        def precedence(person: Person) -> tuple[bool, bool, int, int]:
            return person.id != into, self._cast.description(person.id) == UNDESCRIBED, -person.appearances, person.id

        heir, *others = sorted((self._cast.people[key] for key in people), key=precedence)
        for person in others:
            if not into:
                self.notes.vouch(person.id, heir.id)
            self.add_looks(heir.id, person.looks)
            self.links.add_crowds(heir.id, person.crowds)
            self._succeed(person.id, heir.id)
            self.change_person(
                heir.id,
                evidence=heir.evidence + person.evidence,
                appearances=heir.appearances + person.appearances,
                seconds=heir.seconds + person.seconds,
                last_seen=max(heir.last_seen, person.last_seen),
            )
        return heir.id

    def expire(self, person: int) -> None:
        self.retire(self._cast.members(person))
        self.notes.forget(person)
        self._remove(person, NOBODY)
        self.outbox.expired(person)

    def _count(self, appearance: Appearance, sign: int) -> None:
        """Add an appearance to its person's totals, or take it off."""
        if appearance.person == NOBODY:
            return
        person = self._cast.people[appearance.person]
        if sign > 0:
            evidence, last_seen = person.evidence + appearance.evidence, max(person.last_seen, appearance.clock)
            self._state.members[person.id].add(appearance.id)
        else:
            evidence, last_seen = person.evidence - appearance.evidence, person.last_seen
            self._state.members[person.id].remove(appearance.id)
            self._unsettled[person.id] = appearance
        count, seconds = person.appearances + sign, person.seconds + sign * appearance.seconds
        self.change_person(person.id, evidence=evidence, appearances=count, seconds=seconds, last_seen=last_seen)

    def _bring_forward(self, appearance: Appearance) -> None:
        state = self._state
        state.headers.change(ONLY, sightings=state.header.sightings + 1)
        state.appearances.change(appearance.id, sighting=state.header.sightings, clock=state.header.clock)
        state.windows[appearance.stream].put(appearance)

    def _close(self, appearance: Appearance) -> None:
        self._state.appearances.drop(appearance.id)
        self._state.windows[appearance.stream].remove(appearance)
        if members := self._state.members.get(appearance.person):
            members.discard(appearance.id)
            if not members:
                del self._state.members[appearance.person]

    def _succeed(self, person: int, heir: int) -> None:
        for appearance in self._cast.members(person):
            self._state.appearances.change(appearance.id, person=heir)
            self._state.members[heir].add(appearance.id)
        if self._cast.people[person].listed:  # Unlisted scraps join people all the time, and change nobody.
            self.outbox.changed(heir)
        self.notes.bequeath(person, heir)
        self._remove(person, heir)
        self._state.successors.add(person, Successor(heir, self._cast.header.tracks))
        self._merges.append(person)
        self.change_person(heir)
        self.outbox.merged(person)

    def _remove(self, person: int, heir: int) -> None:
        self.links.bequeath(person, heir)
        if self._state.people.drop(person).portrayal:
            self.portraits.gone.append(person)
        self._state.members.pop(person, None)
        self._state.people_index.discard(person)
