"""Collects what a message changed, and publishes only the net effect."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from castline.cast.state import Cast, State
from castline.cast.state.records import NOBODY, Description, TrackRecord
from castline.cast.state.state import ONLY
from castline.messages import (
    Assigned,
    Corrected,
    Correction,
    Enrolled,
    Erased,
    Expired,
    Flagged,
    Kept,
    Listed,
    Merged,
    Named,
    Overridden,
    Shot,
    Spotted,
    Started,
    Tagged,
    Update,
    Watched,
)

Link = Literal["must_link", "cannot_link"]
Reason = Literal["different_faces", "same_face", "conflict", "too_late", "analyst"]

TAGS_AT_ONCE, ERASED_AT_ONCE = 100, 500
"""So that no update outgrows a broker's default message size."""


def public_id(person: int) -> str | None:
    return None if person == NOBODY else f"p{person}"


def private_id(person: str) -> int:
    return int(person[1:]) if re.fullmatch(r"p[1-9][0-9]*", person) else NOBODY


class Outbox:
    def __init__(self, name: str, state: State, cast: Cast) -> None:
        self._name, self._state, self._cast = name, state, cast
        self.relabels = 0
        """How many tracks have been published with another person than before."""
        self._empty()

    def _empty(self) -> None:
        self._updates: list[Update] = []
        self._published_people, self._published_tracks = self._state.header.people, self._state.header.tracks
        self._tracks: dict[str, TrackRecord] = {}
        self._announced: set[str] = set()
        self._published_with: dict[str, int] = {}
        self._overrides: dict[tuple[Link, tuple[str, str]], Reason] = {}
        self._merged: list[int] = []
        self._changed: list[int] = []
        self._described: dict[int, Description] = {}
        self._listings: list[tuple[int, bool]] = []
        self._notices: list[tuple[type[Update], dict[str, Any]]] = []
        self._expired: list[int] = []

    def start(self, model: str, epoch: str) -> None:
        self._publish(Started, model=model, epoch=epoch)

    def announce(self, track: TrackRecord) -> None:
        """Publish the track, whether or not its person changes."""
        self._tracks[track.id] = track
        self._announced.add(track.id)

    def may_move(self, track: TrackRecord, person: int) -> None:
        """Publish the track unless it ends up with the person that it has now."""
        if track.number <= self._published_tracks:
            self._tracks.setdefault(track.id, track)
            self._published_with.setdefault(track.id, person)

    def may_describe(self, person: int, said: Description) -> None:
        """Publish whatever ends up differing from what is said of the person now."""
        self._described.setdefault(person, said)

    def override(self, link: Link, tracks: tuple[str, str], reason: Reason) -> None:
        self._overrides.setdefault((link, tracks), reason)

    def merged(self, person: int) -> None:
        self._merged.append(person)

    def changed(self, *people: int) -> None:
        """Who they are has changed, so a correction that was written before now is stale."""
        self._changed += people

    def listed(self, person: int, listed: bool) -> None:
        self._listings.append((person, listed))

    def enrolled(self, photo: str, person: int) -> None:
        self._notices.append((Enrolled, {"photo": photo, "person": public_id(person)}))

    def spotted(self, person: int, track: TrackRecord) -> None:
        fields = {"person": public_id(person), "track": track.id, "stream": track.stream, "start": track.start}
        self._notices.append((Spotted, fields))

    def tagged_again(self, kept: Kept) -> None:
        self._notices.append((Tagged, kept.model_dump()))

    def erased(self, tracks: list[str], redacted: list[int]) -> None:
        for first in range(0, max(len(tracks), len(redacted)), ERASED_AT_ONCE):
            share = slice(first, first + ERASED_AT_ONCE)
            self._notices.append((Erased, {"tracks": tracks[share], "redacted": redacted[share]}))

    def expired(self, person: int) -> None:
        self._expired.append(person)

    def moves(self) -> Iterator[tuple[TrackRecord, int, int]]:
        """The published tracks that have another person by now, each with the former and the present one."""
        for key, published in self._published_with.items():
            if (former := self._cast.resolve(published)) != (person := self._cast.person_of(self._tracks[key])):
                yield self._tracks[key], former, person

    def heirs(self) -> Iterator[int]:
        """Those into whom someone published has been merged."""
        return map(self._cast.resolve, self._published(self._merged))

    def close(self, shot: Shot, since: float, breaks: list[tuple[float, float]]) -> list[Update]:
        self._publish_changes(None)
        for first in range(0, len(shot.tags), TAGS_AT_ONCE):
            tags = shot.tags[first : first + TAGS_AT_ONCE]
            self._publish(Tagged, stream=shot.stream, start=shot.start, end=shot.end, tags=tags)
        self._publish(Watched, stream=shot.stream, start=shot.start, end=shot.end, since=since, breaks=breaks or None)
        return self._take()

    def close_correction(self, correction: Correction, **outcome: Any) -> list[Update]:
        self._publish_changes(correction.id)
        trail = {"correction": correction.id, "action": correction.action, "by": correction.by, "at": correction.at}
        self._publish(Corrected, **trail, **outcome)
        return self._take()

    @property
    def _seq(self) -> int:
        """Of the latest update."""
        return self._cast.header.seq + len(self._updates)

    def _take(self) -> list[Update]:
        updates, seq = self._updates, self._seq
        self._state.headers.change(ONLY, seq=seq)
        for person in filter(None, map(self._cast.resolve, self._changed)):
            self._state.people.change(person, changed_at=seq)
        self._empty()
        return updates

    def _publish_changes(self, correction: str | None) -> None:
        for (link, tracks), reason in self._overrides.items():
            self._publish(Overridden, link=link, tracks=tracks, reason=reason)
        for person in self._published(self._merged) if self._merged else ():
            if into := self._cast.resolve(person):
                self._publish(Merged, person=public_id(person), into=public_id(into))
            else:
                self._expired.append(person)
        for key, track in self._tracks.items():
            person = self._cast.person_of(track)
            has_moved = key in self._published_with and self._cast.resolve(self._published_with[key]) != person
            self.relabels += has_moved
            if has_moved or key in self._announced:
                self._assign(track, person, correction)
        for person, said in self._described.items():
            self._describe(person, said, correction)
        for person, listed in self._listings:
            self._publish(Listed, person=public_id(person), listed=listed)
        for kind, fields in self._notices:
            self._publish(kind, **fields)
        for person in self._published(self._expired) if self._expired else ():
            self._publish(Expired, person=public_id(person))

    def _published(self, people: list[int]) -> Iterator[int]:
        """Someone who came and went within this message was never announced, and needs no farewell."""
        return (person for person in people if person <= self._published_people)

    def _assign(self, track: TrackRecord, person: int, correction: str | None) -> None:
        update = Assigned(
            cast=self._name,
            seq=self._seq + 1,
            track=track.id,
            person=public_id(person),
            stream=track.stream,
            start=track.start,
            end=track.end,
            appearance=track.label,
            quality=track.quality,
            correction=correction,
            still=track.still,
            confidence=self._cast.appearances.get(track.appearance, track).confidence if person else None,
        )
        self._updates.append(update)

    def _describe(self, person: int, before: Description, correction: str | None) -> None:
        if not (notes := self._cast.notes.get(person)):
            return
        said = notes.description
        if said.name != before.name:
            self._publish(Named, person=public_id(person), name=said.name, correction=correction)
            if said.name:
                self._state.notes.change(person, mentions=notes.mentions | {self._seq: said.name})
        flags = {flag: getattr(said, flag) for flag in ("hidden", "not_a_face", "watched")}
        if any(getattr(before, flag) != value for flag, value in flags.items()):
            self._publish(Flagged, person=public_id(person), **flags)

    def _publish(self, kind: type[Update], **fields: Any) -> None:
        self._updates.append(kind(cast=self._name, seq=self._seq + 1, **fields))
