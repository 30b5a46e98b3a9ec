"""Answers questions about one cast. None of them reads the tracks."""

import json
import sqlite3
from functools import cached_property
from typing import Any
from urllib.parse import quote

from castline.gateway.models import Cast, NotFoundError, People, Person, Stream
from castline.gateway.view import backlog
from castline.gateway.view.backlog import Backlog, Cursor

LIVE_SECONDS = 15
"""A stream that has sent no shot for this long has ended or stalled, and nobody is on air in it."""
ON_AIR_MS = 500
"""How near to its stream's position a track must end. A tracker may lose a face a few frames before the cut."""

_PERSON = """key, id, listed, screen_time, appearances, first_seen, last_seen,
    (SELECT track FROM thumbnails WHERE person = people.key ORDER BY quality DESC, arrival LIMIT 1)"""


class Queries:
    def __init__(self, database: sqlite3.Connection, name: str, now: float) -> None:
        self._database = database
        self._sql = database.execute
        self._name = name
        self._live_since = now - LIVE_SECONDS
        row = self._sql("SELECT key, model, epoch, seq FROM casts WHERE name = ? AND seq > 0", (name,)).fetchone()
        if row is None:
            raise NotFoundError(f"there is no cast {name!r}; send it a shot, or choose one from /v1/casts")
        self._cast, self._model = row[:2]
        self.head = Cursor(*row[2:])

    def summary(self) -> Cast:
        rows = self._sql(
            "SELECT name, position, heard_at FROM streams WHERE cast_key = ? AND position NOT NULL", (self._cast,)
        )
        streams = [Stream(name=name, position=at / 1000, live=heard > self._live_since) for name, at, heard in rows]
        [listed] = self._sql(
            "SELECT count(*) FROM people WHERE cast_key = ? AND listed AND appearances", (self._cast,)
        ).fetchone()
        epoch, seq = self.head
        return Cast(name=self._name, model=self._model, epoch=epoch, seq=seq, people=listed, streams=streams)

    def people(self, *, unlisted: bool, on_air: bool, offset: int, limit: int | None) -> People:
        scope = "key IN (SELECT value FROM json_each(?))" if on_air else "cast_key = ?"
        chosen = f"FROM people WHERE {scope} AND (listed OR ?) AND appearances"
        values = (json.dumps(list(self._on_air)) if on_air else self._cast, unlisted)
        [total] = self._sql(f"SELECT count(*) {chosen}", values).fetchone()
        rows = self._sql(
            f"SELECT {_PERSON} {chosen} ORDER BY screen_time DESC, key LIMIT ? OFFSET ?",
            (*values, total if limit is None else limit, offset),
        ).fetchall()
        return People(
            cast=self._name,
            epoch=self.head.epoch,
            seq=self.head.seq,
            total=total,
            next_offset=offset + len(rows) if offset + len(rows) < total else None,
            people=[self._describe(row) for row in rows],
        )

    def person(self, person_id: str) -> Person:
        row = self._sql(
            f"""SELECT {_PERSON} FROM people
                WHERE key = (SELECT person FROM ids WHERE cast_key = ? AND id = ?) AND appearances""",
            (self._cast, person_id),
        ).fetchone()
        if row is None:
            raise NotFoundError(f"cast {self._name!r} has no person {person_id!r}; take an id from its list of people")
        return self._describe(row)

    def thumbnail(self, track: str) -> bytes:
        row = self._sql("SELECT jpeg FROM thumbnails WHERE cast_key = ? AND track = ?", (self._cast, track)).fetchone()
        if row is None:
            raise NotFoundError(f"no thumbnail of track {track!r} is kept; take the URL from the person again")
        return bytes(row[0])

    def backlog(self, after: Cursor) -> Backlog:
        return backlog.read(self._database, self._cast, self.head, after)

    @cached_property
    def _on_air(self) -> dict[int, int]:
        """Who is on air, and since when."""
        rows = self._sql(
            f"""SELECT person, min(start) FROM streams CROSS JOIN runs
                WHERE streams.cast_key = ? AND heard_at > ? AND runs.cast_key = streams.cast_key AND stream = name
                AND stop BETWEEN position - {ON_AIR_MS} AND position + {ON_AIR_MS} GROUP BY person""",
            (self._cast, self._live_since),
        )
        return dict(rows)

    def _describe(self, row: tuple[Any, ...]) -> Person:
        key, person_id, listed, screen_time, appearances, first_seen, last_seen, face = row
        since = self._on_air.get(key)
        return Person(
            id=person_id,
            listed=listed,
            screen_time=screen_time / 1000,
            appearances=appearances,
            first_seen=first_seen / 1000,
            last_seen=last_seen / 1000,
            on_air=since is not None,
            on_air_since=None if since is None else since / 1000,
            thumbnail=face and f"/v1/casts/{quote(self._name, safe='')}/thumbnail?track={quote(face, safe='')}",
        )
