"""Several simulated channels that share their people, with what a monitor would know of them beforehand."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from castline.messages import Shot, Track
from castline.messages.corrections import Photo
from castline.messages.directory import EnrolIdentity
from castline.messages.schedule import Change, Listing
from castline.messages.shots import NameCaption, Span
from castline.simulator.broadcast import MODEL, Broadcast, made_up_name, true_person
from castline.simulator.seeds import seed_of

FIRST_CHANNEL = "simulated-news"
TITLES = "The Briefing", "Round Table", "Question Hour", "Late Edition", "Town Hall"
PARTIES = "Harbour Party", "Meadow Party", "Summit Party"
JOBS = "Economist", "Correspondent", "Historian", "Nurse", "Farmer"
PROGRAMME_SECONDS, BREAK_SECONDS = 300, 30
"""Each programme ends in an advert break."""
TAGGED = 0.3
WATCHED = "lead-4"
PHOTO_SHOTS = 600
"""The gallery's photos come from so many shots of a channel that is never shown."""


@dataclass(frozen=True)
class Network:
    """The leads and every other guest are enrolled, with a party. The other guests' names are printed under them."""

    seed: int
    channels: int
    start: float

    @property
    def names(self) -> list[str]:
        return [FIRST_CHANNEL, *(f"simulated-{number}" for number in range(2, self.channels + 1))]

    def shots(self) -> Iterator[Shot]:
        """Endless, in the order of their ends. Each channel is a cast of its own."""
        for shot in heapq.merge(*map(self._broadcast, self.names), key=lambda shot: shot.end):
            changes = {"cast": None, "tracks": self._captioned(shot), "breaks": _breaks_in(shot)}
            yield shot.model_copy(update=changes)

    def gallery(self) -> Iterator[EnrolIdentity]:
        best: dict[str, Track] = {}
        sittings = replace(self._broadcast("photos"), cuts=2, new_guests=1)
        for track in (track for shot in islice(sittings, PHOTO_SHOTS) for track in shot.tracks):
            if _is_enrolled(person := true_person(track.id)):
                best[person] = max(track, best.get(person, track), key=lambda each: each.quality or 0)
        namesakes_dropped = {self._name_of(person): person for person in sorted(best)}
        for name, person in namesakes_dropped.items():
            photo = Photo.model_validate(best[person].model_dump() | {"id": f"photo-{person}"})
            yield EnrolIdentity(
                id=f"enrol-{person}",
                by="the demo",
                at=self.start,
                name=name,
                model=MODEL,
                photos=[photo],
                attributes={"party": PARTIES[_number(person) % len(PARTIES)]},
                watch=person == WATCHED,
            )

    def schedule(self, start: float, end: float) -> Change:
        slots = range(int(start // PROGRAMME_SECONDS), int(end // PROGRAMME_SECONDS) + 1)
        length = 1000 * PROGRAMME_SECONDS

        def listing(number: int, channel: str) -> Listing:
            titles = {slot * length: TITLES[(slot + 2 * number) % len(TITLES)] for slot in slots}
            covered = slots.start * length, slots.stop * length
            return Listing(channel, "programme", [covered], [(at, at + length, title) for at, title in titles.items()])

        return Change([listing(*each) for each in enumerate(self.names)])

    def _broadcast(self, channel: str) -> Broadcast:
        return Broadcast(channel, seed=self.seed, cast=FIRST_CHANNEL, start=self.start, captions=TAGGED)

    def _name_of(self, person: str) -> str:
        return made_up_name(seed_of(self.seed, FIRST_CHANNEL), person)

    def _captioned(self, shot: Shot) -> list[Track]:
        """A close-up that is tagged gets the name printed too, as it begins."""
        if len(shot.tracks) != 1 or not shot.tags or shot.must_link:
            return shot.tracks
        [track] = shot.tracks
        if _is_enrolled(person := true_person(track.id)):
            return shot.tracks
        role = JOBS[_number(person) % len(JOBS)]
        caption = NameCaption(name=self._name_of(person), role=role, confidence=0.95, time=track.start)
        return [track.model_copy(update={"caption": caption})]


def _number(person: str) -> int:
    return int(person.rpartition("-")[2])


def _is_enrolled(person: str) -> bool:
    return person.startswith("lead") or (person.startswith("guest") and _number(person) % 2 == 0)


def _breaks_in(shot: Shot) -> list[Span] | None:
    programme_end = (shot.start // PROGRAMME_SECONDS + 1) * PROGRAMME_SECONDS
    start, end = max(shot.start, programme_end - BREAK_SECONDS), min(shot.end, programme_end)
    return [Span(start=start, end=end)] if start < end else None
