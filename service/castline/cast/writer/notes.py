"""Writes what analysts have said of people, and the corrections that can still be undone."""

from collections import deque
from collections.abc import Set

from msgspec.structs import replace

from castline.cast.rules.names import traces_of
from castline.cast.state import Cast, State
from castline.cast.state.records import Announcements, Notes, PastCorrection
from castline.cast.state.state import ONLY
from castline.cast.writer.outbox import Outbox
from castline.messages.corrections import KEPT_CORRECTIONS


class NoteWriter:
    def __init__(self, state: State, cast: Cast, outbox: Outbox) -> None:
        self._state, self._cast, self._outbox = state, cast, outbox
        self._remembered = deque(sorted(cast.corrections, key=lambda key: cast.corrections[key].number))

    def change(self, person: int, **fields: object) -> Notes:
        """Change some fields of a person's notes, or none. From then on they count as someone an analyst knows."""
        notes = self._state.notes.add(person, self._cast.notes.get(person) or Notes())
        self._outbox.may_describe(person, notes.description)
        was_watched = notes.description.watched
        self._state.notes.change(person, **fields)
        if notes.description.watched != was_watched:
            self._state.notes.change(person, watched_after=None if was_watched else self._cast.header.tracks)
        return notes

    def describe(self, person: int, **fields: object) -> None:
        self.change(person, description=replace(self._cast.description(person), **fields))

    def bequeath(self, person: int, heir: int) -> None:
        if person not in self._cast.notes:
            return
        lost, kept = self._state.notes.drop(person), self.change(heir)
        theirs, own = lost.description, kept.description
        watches = [each.watched_after for each in (lost, kept) if each.watched_after is not None]
        namer = own if own.name else theirs
        self.describe(heir, name=namer.name, role=namer.role, automatic=namer.automatic)
        self.describe(heir, watched=own.watched or theirs.watched)
        photos, mentions = kept.photos | lost.photos, kept.mentions | lost.mentions
        self.change(heir, joined=kept.joined or lost.joined, photos=photos, mentions=mentions)
        self.change(heir, watched_after=min(watches, default=None), on_air_until=lost.on_air_until | kept.on_air_until)
        for stream, visits in lost.visits.items():  # What was announced of either must not be announced again.
            both = [each.announced.get(stream, Announcements()) for each in (lost, kept)]
            forgotten = max((each.forgotten_until for each in both if each.forgotten_until is not None), default=None)
            self.change(
                heir,
                visits=kept.visits | {stream: visits + kept.visits.get(stream, [])},
                announced=kept.announced | {stream: Announcements(both[0].tracks + both[1].tracks, forgotten)},
            )

    def forget(self, person: int) -> None:
        """Let go of a person's photos, and of their names wherever they were published."""
        if person not in self._cast.notes:
            return
        traces, notes = traces_of(self._cast, person), self._state.notes.drop(person)
        for other, seq in traces.mentions:
            self.change(
                other, mentions={key: name for key, name in self._cast.notes[other].mentions.items() if key != seq}
            )
        for correction in traces.corrections:
            self.expunge(correction)
        self._outbox.erased(list(notes.photos), sorted([*notes.mentions, *(seq for _, seq in traces.mentions)]))

    def remember(self, correction: str, past: PastCorrection) -> None:
        self._state.headers.change(ONLY, corrections=past.number)
        self._state.corrections.add(correction, past)
        self._remembered.append(correction)
        if len(self._remembered) > KEPT_CORRECTIONS:
            self._state.corrections.drop(self._remembered.popleft())

    def void(self, correction: str) -> None:
        """Keep only enough of a correction to notice a repeat of it."""
        past = self._cast.corrections[correction]
        self._state.corrections.add(correction, PastCorrection(past.number, past.action))

    def expunge(self, correction: str) -> None:
        """Void one for an erasure. If it described someone, their earlier namings go too: an undo would skip it."""
        gone = self._cast.corrections[correction]
        for key, past in list(self._cast.corrections.items()):
            is_earlier_naming = past.stands and past.action == "name" and past.number < gone.number
            if is_earlier_naming and gone.described_before and past.person in gone.people:
                self.void(key)
        self.void(correction)

    def redirect(self, correction: str, old: Set[int], new: int) -> None:
        """Have a correction be about another id."""
        past = self._cast.corrections[correction]
        if old.isdisjoint(past.people):
            return
        (person, *others), joined, founded = (
            [new if each in old else each for each in ids] for ids in (past.people, past.joined, past.founded or [])
        )
        self._state.corrections.change(
            correction, person=person, others=others, joined=joined, founded=past.founded and founded
        )

    def amend(self, correction: str, person: int, fields: dict[str, object]) -> None:
        """Change what an undo of the correction gives back to its person, or to the heir of a merge."""
        past = self._cast.corrections[correction]
        said, whose = list(past.described_before), 0 if person == past.person else -1
        said[whose] = replace(said[whose], **fields)
        self._state.corrections.change(correction, described_before=said)

    def credit(self, move: str, person: int) -> None:
        """Count someone as founded by a move."""
        self._state.corrections.change(move, founded=[*(self._cast.corrections[move].founded or ()), person])

    def vouch(self, person: int, heir: int) -> None:
        """The engine is merging two namesakes. The name, and any watch, then outlast an undo of the heir's own."""
        if not (said := self._cast.description(person)).name:
            return
        for key, past in self._cast.corrections.items():
            if past.described_before and past.people[-1] == heir:
                self.amend(key, heir, said.trait("name") | (said.trait("watched") if said.watched else {}))
