"""Keeps each person's tracks and totals through assignments, moves, merges and expiry."""

import sqlite3
from dataclasses import dataclass
from typing import NamedTuple

from castline.gateway.view.database import MERGED_IDS, milliseconds
from castline.gateway.view.faces import Faces
from castline.gateway.view.runs import Runs
from castline.messages import Assigned, Enrolled, Flagged, Named
from castline.messages.text import searchable


class _Track(NamedTuple):
    person: int
    stream: str
    start: int
    stop: int
    appearance: str


@dataclass(slots=True)
class _Change:
    """What one batch has done to a person's totals."""

    screen_time: int = 0
    appearances: int = 0
    first_seen: float = float("inf")
    last_seen: float = float("-inf")
    rebound: bool = False
    """Tracks have left, or come in bulk, so the first and last sighting have to be looked up."""


class Roster:
    """One batch of changes to a cast's people, each of whom is written once, by `save`."""

    def __init__(self, database: sqlite3.Connection, cast: int, faces: Faces) -> None:
        self._sql = database.execute
        self._cast = cast
        self._faces = faces
        self._runs = Runs(database, cast)
        self._keys: dict[str, int] = {}
        self._changes: dict[int, _Change] = {}
        [self._longest] = self._sql("SELECT longest_track FROM casts WHERE key = ?", (cast,)).fetchone()

    def assign(self, update: Assigned) -> None:
        self._withdraw(update.track)
        person = None if update.person is None else self._key(update.person)
        self._faces.assign(update.track, person, update.quality)
        if person is None:
            return
        track = _Track(person, update.stream, milliseconds(update.start), milliseconds(update.end), update.appearance)
        change = self._changes[person]
        change.appearances += not self._has_appearance(track)
        change.screen_time += self._runs.cover(person, track.stream, track.start, track.stop)
        change.first_seen = min(change.first_seen, track.start)
        change.last_seen = max(change.last_seen, track.stop)
        self._longest = max(self._longest, track.stop - track.start)
        row = (self._cast, update.track, *track, update.quality, update.person, update.correction)
        self._sql("INSERT INTO tracks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def merge(self, old_id: str, new_id: str) -> None:
        person, into = self._key(old_id), self._key(new_id)
        if person == into:
            return
        [new_appearances] = self._sql(
            """SELECT count(DISTINCT appearance) FROM tracks AS moving WHERE person = ?
               AND NOT EXISTS (SELECT 1 FROM tracks WHERE person = ? AND appearance = moving.appearance)""",
            (person, into),
        ).fetchone()
        change = self._changes[into]
        change.appearances += new_appearances
        change.screen_time += self._runs.hand_over(person, into)
        change.rebound = True
        self._faces.hand_over(person, into)
        self._sql("UPDATE ids SET merged_into = ? WHERE cast_key = ? AND id = ?", (new_id, self._cast, old_id))
        for table in ("tracks", "photos", "ids"):
            self._sql(f"UPDATE {table} SET person = ? WHERE person = ?", (into, person))
        self._forget(person)

    def unmerge(self, old_id: str, new_id: str) -> None:
        """Let a merged id, and those that were merged into it, stand for the person whom an undo has brought back."""
        self._sql(
            f"{MERGED_IDS} UPDATE ids SET person = ? WHERE person = ?1 AND id IN merged",
            (self._key(old_id), old_id, self._key(new_id)),
        )
        self._sql("UPDATE ids SET merged_into = ? WHERE cast_key = ? AND id = ?", (new_id, self._cast, old_id))
        self._keys.clear()

    def set_listed(self, person_id: str, *, listed: bool) -> None:
        self._set(person_id, listed=listed)

    def name(self, update: Named) -> None:
        self._set(update.person, name=update.name, plain_name=update.name and searchable(update.name))

    def flag(self, update: Flagged) -> None:
        self._set(update.person, hidden=update.hidden, not_a_face=update.not_a_face, watched=update.watched)

    def enrol(self, update: Enrolled) -> None:
        person = None if update.person is None else self._key(update.person)
        self._sql("INSERT OR REPLACE INTO photos VALUES (?, ?, ?)", (self._cast, update.photo, person))
        self._sql("DELETE FROM means WHERE cast_key = ?", (self._cast,))
        self._faces.assign(update.photo, person, 1.0)

    def expire(self, person_id: str) -> None:
        self._forget(self._key(person_id))

    def save(self) -> None:
        for person, change in self._changes.items():
            self._sql(
                """UPDATE people SET screen_time = screen_time + ?, appearances = appearances + ?,
                       first_seen = nullif(min(coalesce(first_seen, 9e999), ?), 9e999),
                       last_seen = nullif(max(coalesce(last_seen, -9e999), ?), -9e999)
                   WHERE key = ?""",
                (change.screen_time, change.appearances, change.first_seen, change.last_seen, person),
            )
            if change.rebound:
                bounds = self._runs.bounds(person)
                self._sql("UPDATE people SET first_seen = ?, last_seen = ? WHERE key = ?", (*bounds, person))
        self._sql(
            "UPDATE casts SET longest_track = ?, longest_run = max(longest_run, ?) WHERE key = ?",
            (self._longest, self._runs.longest, self._cast),
        )

    def _set(self, person_id: str, **fields: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in fields)
        values = *fields.values(), self._key(person_id), person_id
        self._sql(f"UPDATE people SET {columns} WHERE key = ? AND id = ?", values)

    def _key(self, person_id: str) -> int:
        """The row of the person whom an id stands for now, founded if the id is new."""
        if person_id not in self._keys:
            name = (self._cast, person_id)
            row = self._sql("SELECT person FROM ids WHERE cast_key = ? AND id = ?", name).fetchone()
            if row is None:
                row = (self._sql("INSERT INTO people (cast_key, id) VALUES (?, ?)", name).lastrowid,)
                self._sql("INSERT INTO ids VALUES (?, ?, ?, NULL)", (*name, *row))
            self._keys[person_id] = row[0]
            self._changes.setdefault(row[0], _Change())
        return self._keys[person_id]

    def _withdraw(self, track_id: str) -> None:
        """Take a track away from the person who holds it, if anybody does."""
        row = self._sql(
            "SELECT rowid, person, stream, start, stop, appearance FROM tracks WHERE cast_key = ? AND id = ?",
            (self._cast, track_id),
        ).fetchone()
        if row is None:
            return
        self._sql("DELETE FROM tracks WHERE rowid = ?", row[:1])
        track = _Track(*row[1:])
        others = self._sql(
            "SELECT start, stop FROM tracks WHERE person = ? AND stream = ? AND start BETWEEN ? AND ? AND stop >= ?",
            (track.person, track.stream, track.start - self._longest, track.stop, track.start),
        ).fetchall()
        change = self._changes.setdefault(track.person, _Change())
        change.screen_time -= self._runs.uncover(track.person, track.stream, track.start, track.stop, others=others)
        change.appearances -= not self._has_appearance(track)
        change.rebound = True

    def _has_appearance(self, track: _Track) -> bool:
        found = self._sql("SELECT 1 FROM tracks WHERE person = ? AND appearance = ?", (track.person, track.appearance))
        return found.fetchone() is not None

    def _forget(self, person: int) -> None:
        theirs = "SELECT id FROM tracks WHERE person = ?"
        self._sql(f"DELETE FROM vectors WHERE cast_key = ? AND track IN ({theirs})", (self._cast, person))
        for table in ("tracks", "photos", "means", "runs", "thumbnails", "ids"):
            self._sql(f"DELETE FROM {table} WHERE person = ?", (person,))
        self._sql("DELETE FROM people WHERE key = ?", (person,))
        del self._changes[person]
        self._keys.clear()
