"""Keeps the tracks' vectors, and the thumbnails that are, or may yet become, somebody's face."""

import sqlite3
from collections.abc import Sequence
from itertools import product

from castline.messages import Face

RECENT = 10_000
"""A cast's latest thumbnails are all kept: their tracks may still move, and a person split off needs a face."""
BEST = 3
"""Of the older ones, this many a person."""
WAITING = 20_000
"""A thumbnail whose track has no person yet waits until this many newer ones have come."""


class Faces:
    """One batch of changes to a cast's faces. `prune` ends it."""

    def __init__(self, database: sqlite3.Connection, cast: int) -> None:
        self._sql = database.execute
        self._cast = cast
        [self._seen_before] = self._sql("SELECT thumbnails_seen FROM casts WHERE key = ?", (cast,)).fetchone()
        self._seen = self._seen_before
        self._gainers: set[int] = set()

    def add(self, faces: Sequence[Face], now: float) -> None:
        for _, track, vector, jpeg in faces:
            if vector is None:
                self.erase(track)
                continue
            self._sql("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", (self._cast, track, vector, now))
            if jpeg is None:
                continue
            self._seen += 1
            owner = self._sql(
                """SELECT person, quality FROM tracks WHERE cast_key = ?1 AND id = ?2
                   UNION ALL SELECT person, 1 FROM photos WHERE cast_key = ?1 AND id = ?2""",
                (self._cast, track),
            )
            self._sql(
                "INSERT OR REPLACE INTO thumbnails VALUES (?, ?, ?, ?, ?, ?)",
                (self._cast, track, self._seen, *(owner.fetchone() or (None, None)), jpeg),
            )

    def erase(self, *tracks: str) -> None:
        for table, track in product(["vectors", "thumbnails"], tracks):
            self._sql(f"DELETE FROM {table} WHERE cast_key = ? AND track = ?", (self._cast, track))

    def assign(self, track: str, person: int | None, quality: float | None) -> None:
        if not self._seen:
            return
        change = "UPDATE thumbnails SET person = ?, quality = ? WHERE cast_key = ? AND track = ?"
        if self._sql(change, (person, quality, self._cast, track)).rowcount and person:
            self._gainers.add(person)

    def hand_over(self, person: int, into: int) -> None:
        self._sql("UPDATE thumbnails SET person = ? WHERE person = ?", (into, person))
        self._gainers.add(into)

    def prune(self) -> None:
        if not self._seen:
            return
        aged = self._sql(
            "SELECT person FROM thumbnails WHERE cast_key = ? AND arrival > ? AND arrival <= ?",
            (self._cast, self._seen_before - RECENT, self._seen - RECENT),
        )
        for person in self._gainers.union(person for [person] in aged if person):
            self._sql(
                """DELETE FROM thumbnails WHERE rowid IN (
                       SELECT rowid FROM thumbnails WHERE person = ? AND arrival <= ?
                       ORDER BY quality DESC, arrival LIMIT -1 OFFSET ?)""",
                (person, self._seen - RECENT, BEST),
            )
        self._sql(
            "DELETE FROM thumbnails WHERE cast_key = ? AND person IS NULL AND arrival <= ?",
            (self._cast, self._seen - WAITING),
        )
        self._sql("UPDATE casts SET thumbnails_seen = ? WHERE key = ?", (self._seen, self._cast))


def expire_vectors(database: sqlite3.Connection, before: float) -> None:
    """Rows are in order of their reading, so this looks no further than the first that stays."""
    database.execute(
        """DELETE FROM vectors
           WHERE rowid < coalesce((SELECT rowid FROM vectors WHERE read_at >= ? ORDER BY rowid LIMIT 1), 9e18)""",
        (before,),
    )
