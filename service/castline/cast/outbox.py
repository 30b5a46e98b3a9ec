"""Collects what a shot changed, and publishes only the net effect."""

from collections.abc import Iterator
from typing import Any, Literal

from castline.cast.records import NOBODY, TrackRecord
from castline.cast.state import State
from castline.messages import Assigned, Expired, Listed, Merged, Overridden, Shot, Started, Update, Watched

Link = Literal["must_link", "cannot_link"]
Reason = Literal["different_faces", "same_face", "conflict", "too_late"]


def public_id(person: int) -> str | None:
    return None if person == NOBODY else f"p{person}"


class Outbox:
    def __init__(self, cast: str, state: State) -> None:
        self._cast, self._state = cast, state
        self._empty()

    def _empty(self) -> None:
        self._updates: list[Update] = []
        self._published_people = self._state.header.people
        self._tracks: dict[str, tuple[TrackRecord, int | None]] = {}
        self._overrides: dict[tuple[Link, tuple[str, str]], Reason] = {}
        self._merged: list[int] = []
        self._listings: list[tuple[int, bool]] = []
        self._expired: list[int] = []

    def start(self, model: str, epoch: str) -> None:
        self._publish(Started, model=model, epoch=epoch)

    def announce(self, track: TrackRecord) -> None:
        """Publish the track, whether or not its person changes."""
        self._tracks[track.id] = track, None

    def may_move(self, track: TrackRecord, person: int) -> None:
        """Publish the track unless it ends up with the person that it has now."""
        self._tracks.setdefault(track.id, (track, person))

    def override(self, link: Link, tracks: tuple[str, str], reason: Reason) -> None:
        self._overrides.setdefault((link, tracks), reason)

    def merged(self, person: int) -> None:
        self._merged.append(person)

    def listed(self, person: int, listed: bool) -> None:
        self._listings.append((person, listed))

    def expired(self, person: int) -> None:
        self._expired.append(person)

    def close(self, shot: Shot, since: float) -> list[Update]:
        for (link, tracks), reason in self._overrides.items():
            self._publish(Overridden, link=link, tracks=tracks, reason=reason)
        for person in self._published(self._merged):
            if into := self._state.resolve(person):
                self._publish(Merged, person=public_id(person), into=public_id(into))
            else:
                self._expired.append(person)
        for track, before in self._tracks.values():
            person = self._state.person_of(track)
            if before is None or self._state.resolve(before) != person:
                self._assign(track, person)
        for person, listed in self._listings:
            self._publish(Listed, person=public_id(person), listed=listed)
        for person in self._published(self._expired):
            self._publish(Expired, person=public_id(person))
        self._publish(Watched, stream=shot.stream, start=shot.start, end=shot.end, since=since)
        updates = self._updates
        self._empty()
        return updates

    def _published(self, people: list[int]) -> Iterator[int]:
        """Someone who came and went within this shot was never announced, and needs no farewell."""
        return (person for person in people if person <= self._published_people)

    def _assign(self, track: TrackRecord, person: int) -> None:
        self._publish(
            Assigned,
            track=track.id,
            person=public_id(person),
            stream=track.stream,
            start=track.start,
            end=track.end,
            appearance=track.label,
            quality=track.quality,
        )

    def _publish(self, kind: type[Update], **fields: Any) -> None:
        self._state.header.seq += 1
        self._updates.append(kind(cast=self._cast, seq=self._state.header.seq, **fields))
