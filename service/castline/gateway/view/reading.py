"""One cast as it stands, for the length of a question, with the look-ups that all questions share."""

import json
import sqlite3
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from urllib.parse import quote

from castline.gateway.models import NotFoundError, Person
from castline.gateway.view.backlog import Cursor

LIVE_SECONDS = 15
"""A stream that has sent no shot for this long has ended or stalled, and nobody is on air in it."""
ON_AIR_MS = 500
"""How near to its stream's position a track must end. A tracker may lose a face a few frames before the cut."""
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a list of any length, as JSON."""


class Reading:
    def __init__(self, database: sqlite3.Connection, name: str, now: float) -> None:
        self.database, self.sql = database, database.execute
        self.name, self.now = name, now
        row = self.sql(
            "SELECT key, model, longest_track, longest_run, epoch, seq FROM casts WHERE name = ? AND seq > 0", (name,)
        ).fetchone()
        if row is None:
            raise NotFoundError(f"there is no cast {name!r}; send it a shot, or choose one from /v1/casts")
        self.cast, self.model, self.longest_track, self.longest_run = row[:4]
        self.head = Cursor(*row[4:])

    def column(self, query: str, *values: object) -> list[Any]:
        return [value for [value] in self.sql(query, values)]

    def find(self, person_id: str | None) -> int | None:
        """The row of the person whom an id stands for now."""
        return next(
            iter(self.column("SELECT person FROM ids WHERE cast_key = ? AND id = ?", self.cast, person_id)), None
        )

    def key_of(self, person_id: str) -> int:
        if (key := self.find(person_id)) is None:
            raise NotFoundError(f"cast {self.name!r} has no person {person_id!r}; take an id from its list of people")
        return key

    def streams(self, only: str | None = None) -> list[str]:
        names = self.column("SELECT name FROM streams WHERE cast_key = ?", self.cast)
        if only is not None and only not in names:
            raise NotFoundError(f"cast {self.name!r} has no stream {only!r}; choose one of its streams")
        return names if only is None else [only]

    @cached_property
    def on_air(self) -> list[tuple[str, int, int]]:
        """Who is on air in which stream, and since when, the latest first."""
        return self.sql(
            f"""SELECT stream, person, min(start) AS since FROM streams CROSS JOIN runs
                WHERE streams.cast_key = ? AND heard_at > ? AND runs.cast_key = streams.cast_key AND stream = name
                AND stop BETWEEN position - {ON_AIR_MS} AND position + {ON_AIR_MS}
                GROUP BY stream, person ORDER BY since DESC""",
            (self.cast, self.now - LIVE_SECONDS),
        ).fetchall()

    def people(self, keys: Iterable[int]) -> dict[int, Person]:
        since = {person: start / 1000 for _, person, start in self.on_air}
        rows = self.sql(
            """SELECT people.key, people.id, name, listed, hidden, not_a_face, watched, screen_time / 1e3, appearances,
                      first_seen / 1e3, last_seen / 1e3,
                      (SELECT track FROM thumbnails WHERE person = people.key ORDER BY quality DESC, arrival LIMIT 1)
               FROM json_each(?) CROSS JOIN people WHERE people.key = value""",
            (json.dumps(list(keys)),),
        )
        columns, people = list(Person.model_fields), {}
        for key, *fields, face in rows:
            fields += key in since, since.get(key), self.thumbnail_url(face)
            people[key] = Person(**dict(zip(columns, fields, strict=True)))
        return people

    def thumbnail_url(self, track: str | None) -> str | None:
        return track and f"/v1/casts/{quote(self.name, safe='')}/thumbnail?track={quote(track, safe='')}"


def paging(total: int, offset: int, taken: int) -> dict[str, Any]:
    return {"total": total, "next_offset": offset + taken if offset + taken < total else None}
