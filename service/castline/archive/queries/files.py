"""What the streams on a file's clock hold, so that a file is known when it comes again."""

from typing import NamedTuple

from castline.archive.database import unscoped
from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.queries.reading import Reading


class Held(NamedTuple):
    stream: str
    last_start: float
    """Of its latest shot."""
    end: float
    tracks: list[tuple[str, float]]
    """One from each appearance, with where that ends."""


def held(reading: Reading) -> list[Held]:
    """Streams on Unix time are left out, since no file's seconds can overlap theirs."""
    found = []
    for stream in reading.streams():
        values = {"stream": stream.key, "live": UNIX_TIME_FROM}
        query = "SELECT max(stop) FROM coverage WHERE stream = :stream AND life = :life AND start < :live"
        if (end := reading.column(query, **values)[0]) is not None:
            rows = reading.rows(
                """SELECT (SELECT key FROM tracks WHERE appearance = appearances.key LIMIT 1), stop
                   FROM appearances WHERE stream = :stream AND stop < :live""",
                **values,
            )
            tracks = [(unscoped(track), stop / 1000) for track, stop in rows if track]
            found.append(Held(stream.name, (stream.last_start or 0) / 1000, end / 1000, tracks))
    return found
