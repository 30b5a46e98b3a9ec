"""Keeps the union of each person's spans, so that a change costs what it touches and not the whole history."""

import sqlite3
from collections.abc import Iterable
from itertools import takewhile

Span = tuple[int, int]


class Runs:
    def __init__(self, database: sqlite3.Connection, cast: int) -> None:
        self._sql = database.execute
        self._cast = cast
        self.longest = 0

    def cover(self, person: int, stream: str, start: int, stop: int) -> int:
        """Add a span, and return the time gained."""
        touched = self._take(person, stream, start, stop)
        if touched:
            start, stop = min(start, touched[0][0]), max(stop, touched[-1][1])
        self.longest = max(self.longest, stop - start)
        self._sql("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", (person, stream, stop, start, self._cast))
        return stop - start - _length(touched)

    def uncover(self, person: int, stream: str, start: int, stop: int, *, others: Iterable[Span]) -> int:
        """Remove a span, except where the person's `others` that touch it still cover it. Return the time lost."""
        [(run_start, run_stop)] = self._take(person, stream, start, stop)
        ends = [(first, last) for first, last in ((run_start, start), (stop, run_stop)) if first < last]
        return run_stop - run_start - sum(self.cover(person, stream, *span) for span in (*ends, *others))

    def hand_over(self, person: int, into: int) -> int:
        """Give all runs of `person` to `into`, and return the time that `into` gained."""
        runs = self._sql("SELECT stream, start, stop FROM runs WHERE person = ?", (person,)).fetchall()
        self._sql("DELETE FROM runs WHERE person = ?", (person,))
        return sum(self.cover(into, *run) for run in runs)

    def bounds(self, person: int) -> tuple[int | None, int | None]:
        """When a person was first and last seen, in two seeks a stream."""
        first, last = self._sql(
            """SELECT min((SELECT start FROM runs WHERE person = :person AND stream = name ORDER BY stop LIMIT 1)),
                      max((SELECT max(stop) FROM runs WHERE person = :person AND stream = name))
               FROM streams WHERE cast_key = :cast""",
            {"person": person, "cast": self._cast},
        ).fetchone()
        return first, last

    def _take(self, person: int, stream: str, start: int, stop: int) -> list[Span]:
        """Remove and return the runs that touch a span, in order."""
        later = self._sql(
            "SELECT start, stop FROM runs WHERE person = ? AND stream = ? AND stop >= ? ORDER BY stop",
            (person, stream, start),
        )
        touched: list[Span] = list(takewhile(lambda run: run[0] <= stop, later))
        later.close()
        if touched:
            self._sql(
                "DELETE FROM runs WHERE person = ? AND stream = ? AND stop BETWEEN ? AND ?",
                (person, stream, start, touched[-1][1]),
            )
        return touched


def _length(spans: list[Span]) -> int:
    return sum(stop - start for start, stop in spans)
