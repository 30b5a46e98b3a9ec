"""Who is in the cast, and which appearances are theirs. Every change to either goes through here."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from operator import attrgetter

import numpy as np

from castline.cast import crowd_spans, evidence, looks
from castline.cast.calibration import Calibration
from castline.cast.cannot_links import CannotLinks
from castline.cast.curation import NOTHING, Curation
from castline.cast.evidence import POOR, Array
from castline.cast.index import PeopleIndex
from castline.cast.ledger import HORIZON, Ledger
from castline.cast.outbox import Outbox
from castline.cast.records import NOBODY, RETIRED, Appearance, Person, Successor, TrackRecord
from castline.cast.state import State
from castline.cast.window import Window
from castline.settings import Settings

SECONDS_TO_LIST = 1.5


class Roster:
    def __init__(self, state: State, ledger: Ledger, outbox: Outbox, settings: Settings, dimension: int) -> None:
        self.state, self.ledger, self.outbox, self.dimension = state, ledger, outbox, dimension
        self.calibration = Calibration(state, settings, dimension)
        self.cannot_links = CannotLinks(state)
        self.curation = Curation(state, outbox)
        self.windows: defaultdict[str, Window] = defaultdict(lambda: Window(self.calibration, dimension))
        self._members: defaultdict[int, set[int]] = defaultdict(set)
        for appearance in sorted(state.appearances.values(), key=attrgetter("sighting")):
            self.windows[appearance.stream].put(appearance)
            self._members[appearance.person].add(appearance.id)
        self._index = PeopleIndex(dimension)
        self._indexed_version = self.calibration.version
        self._unindexed = dict.fromkeys(sorted(state.people, key=lambda key: state.people[key].last_seen))
        self._merges = deque(sorted(state.successors, key=lambda key: state.successors[key].since))
        self._changed: dict[int, Appearance | None] = {}
        """The people that this shot changed, each with the last appearance to leave them."""

    def members(self, *people: int) -> list[Appearance]:
        """The people's appearances in the windows."""
        return [self.state.appearances[key] for person in people for key in sorted(self._members.get(person, ()))]

    def evidence_of(self, people: Iterable[int]) -> Array:
        rows = [self.state.people[person].evidence for person in people]
        return np.array(rows, np.float32).reshape(-1, self.dimension + 2)

    def nearest(self, face: Array, count: int, match: float, enough: float) -> list[int]:
        """People who match at least so well. A recent one who matches well `enough` spares a search of the rest."""
        self._update_index()
        return self._index.nearest(face, count, self.calibration.level(match), self.calibration.level(enough))

    def open(self, track: TrackRecord, row: Array) -> Appearance:
        """Start an appearance, not yet placed, from one new track."""
        seconds = evidence.clear_seconds(track.start, track.end, track.quality)
        appearance = Appearance(track.appearance, track.stream, [track.id], row.copy(), row.copy(), track.end, seconds)
        self._bring_forward(appearance)
        self.outbox.announce(track)
        return appearance

    def absorb(self, appearance: Appearance, other: Appearance) -> None:
        """Make one appearance of two. It keeps the person of the first."""
        self.assign(other, NOBODY)
        self._count(appearance, -1)
        for key in other.tracks:
            self.outbox.may_move(self.state.tracks[key], NOBODY)
            self.state.tracks[key].appearance = appearance.id
            self.state.tracks.touch(key)
        appearance.tracks += other.tracks
        appearance.pieces += other.pieces
        appearance.evidence = evidence.as_one_face(appearance.pieces, appearance.novelty)
        appearance.seconds += other.seconds
        if other.stream == appearance.stream:
            appearance.end = max(appearance.end, other.end)
        self.cannot_links.hand_over(other, appearance)
        self._close(other)
        self._bring_forward(appearance)
        self._count(appearance, +1)

    def discount(self, appearance: Appearance, novelty: float) -> None:
        """Lower the weight of an appearance that is not yet placed."""
        appearance.novelty = novelty
        appearance.evidence = evidence.as_one_face(appearance.pieces, novelty)
        self.windows[appearance.stream].changed(appearance)
        self.state.appearances.touch(appearance.id)

    def found(self) -> int:
        header = self.state.header
        header.people += 1
        width = self.dimension + 2
        self.state.people.add(
            header.people, Person(header.people, np.zeros(width), np.empty((0, width), np.float32), 0)
        )
        return header.people

    def assign(self, appearance: Appearance, person: int) -> None:
        if person == appearance.person:
            return
        for key in appearance.tracks:
            self.outbox.may_move(self.state.tracks[key], appearance.person)
        self._count(appearance, -1)
        appearance.person = person
        self.state.appearances.touch(appearance.id)
        self._count(appearance, +1)

    def withdraw(self, label: str) -> None:
        """Take an appearance from its person for good, retired tracks included."""
        for track in self.ledger.pieces(label):
            if appearance := self.state.appearances.get(track.appearance):
                self.assign(appearance, NOBODY)
                self.retire([appearance])
            self.outbox.may_move(track, track.person)
            track.person = NOBODY
            self.state.tracks.touch(track.id)

    def merge(self, people: Sequence[int], into: int = NOBODY) -> int:
        """Make one person of several. By default the id stays that analysts know, or else that most tracks have."""

        def precedence(person: Person) -> tuple[bool, bool, int, int]:
            return person.id != into, self.curation.said(person.id) == NOTHING, -person.appearances, person.id

        heir, *others = sorted((self.state.people[key] for key in people), key=precedence)
        for person in others:
            heir.evidence += person.evidence
            heir.appearances += person.appearances
            heir.seconds += person.seconds
            heir.last_seen = max(heir.last_seen, person.last_seen)
            self.add_looks(heir, person.looks)
            crowd_spans.add(heir, person.crowds)
            self._succeed(person.id, heir.id)
        return heir.id

    def retire(self, appearances: Iterable[Appearance]) -> None:
        """Take appearances out of the window. Their people keep the looks and inherit the links."""
        rows = defaultdict(list)
        for appearance in appearances:
            for key in appearance.tracks:
                track = self.state.tracks[key]
                track.appearance, track.person = RETIRED, appearance.person
                self.state.tracks.touch(key)
            self.cannot_links.hand_over(appearance, appearance.person)
            self._close(appearance)
            if appearance.person and evidence.mean_quality(appearance.evidence) >= POOR:
                rows[appearance.person].append(appearance.evidence)
        for person, more in rows.items():
            self.add_looks(self.state.people[person], np.array(more))

    def expire(self, person: int) -> None:
        self.retire(self.members(person))
        self.curation.forget(person)
        self._remove(person, NOBODY)
        self.outbox.expired(person)

    def settle(self) -> None:
        """Finish a shot: let go of people who have no tracks left, and list those who have earned it."""
        for key, leaver in list(self._changed.items()):
            if key in self.state.people and not self.state.people[key].appearances:
                assert leaver is not None
                if heir := self.state.person_of(self.state.tracks[leaver.tracks[0]]):
                    self._succeed(key, heir)
                else:
                    self.expire(key)
        for key in self._changed:
            if person := self.state.people.get(key):
                self._relist(person)
        self._changed.clear()
        self._index.spill()
        while self._merges and self.state.successors[self._merges[0]].since < self.state.header.tracks - 2 * HORIZON:
            self.state.successors.drop(self._merges.popleft())

    def _relist(self, person: Person) -> None:
        listed = person.seconds >= (SECONDS_TO_LIST / 2 if person.listed else SECONDS_TO_LIST)
        if facts := self.state.facts.get(person.id):
            named_and_seen = bool(facts.said.name) and person.appearances > len(facts.photos)
            listed = (listed or named_and_seen) and not (facts.said.hidden or facts.said.not_a_face)
        if listed != person.listed:
            person.listed = listed
            self.outbox.listed(person.id, listed)

    def _count(self, appearance: Appearance, sign: int) -> None:
        """Add an appearance to its person's totals, or take it off."""
        if appearance.person == NOBODY:
            return
        person = self.state.people[appearance.person]
        person.appearances += sign
        person.seconds += sign * appearance.seconds
        if sign > 0:
            person.evidence += appearance.evidence
            person.last_seen = max(person.last_seen, appearance.clock)
            self._members[person.id].add(appearance.id)
        else:
            person.evidence -= appearance.evidence
            self._members[person.id].remove(appearance.id)
            self._changed[person.id] = appearance
        self.touch(person.id)

    def touch(self, person: int) -> None:
        """Have a person who changed stored, indexed and listed anew."""
        self.state.people.touch(person)
        self._changed.setdefault(person)
        self._unindexed[person] = None

    def add_looks(self, person: Person, more: Array) -> None:
        if len(more):
            person.looks = looks.fold(person.looks, more, self.calibration)
            self.state.people.touch(person.id)

    def _bring_forward(self, appearance: Appearance) -> None:
        header = self.state.header
        header.sightings += 1
        appearance.sighting, appearance.clock = header.sightings, header.clock
        self.state.appearances.add(appearance.id, appearance)
        self.windows[appearance.stream].put(appearance)

    def _close(self, appearance: Appearance) -> None:
        self.state.appearances.drop(appearance.id)
        self.windows[appearance.stream].remove(appearance)
        if members := self._members.get(appearance.person):
            members.discard(appearance.id)
            if not members:
                del self._members[appearance.person]

    def _succeed(self, person: int, heir: int) -> None:
        for appearance in self.members(person):
            appearance.person = heir
            self.state.appearances.touch(appearance.id)
            self._members[heir].add(appearance.id)
        self.curation.bequeath(person, heir)
        self._remove(person, heir)
        self.state.successors.add(person, Successor(heir, self.state.header.tracks))
        self._merges.append(person)
        self.touch(heir)
        self.outbox.merged(person)

    def _remove(self, person: int, heir: int) -> None:
        self.cannot_links.bequeath(person, heir)
        self.state.people.drop(person)
        self._members.pop(person, None)
        self._unindexed.pop(person, None)
        self._index.discard(person)

    def _update_index(self) -> None:
        if self._indexed_version != self.calibration.version:
            self._indexed_version = self.calibration.version
            self._unindexed = self._index.recent | self._unindexed
        if self._unindexed:
            people = []
            for person in self._unindexed:
                if self.state.people[person].appearances:
                    people.append(person)
                else:
                    self._index.discard(person)
            self._index.put(people, self.calibration.project(self.evidence_of(people)))
            self._unindexed = {}
