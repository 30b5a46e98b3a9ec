"""What the streams on a file's clock hold, so that a file is known when it comes again."""

from typing import NamedTuple

from castline.archive.database import unscoped
from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.queries.reading import Reading

SAMPLED = 50
"""A stream holds one file, unless a folder of format 1 put several on one timeline."""


class Held(NamedTuple):
    stream: str
    last_start: float
    """Of its latest shot."""
    end: float
    tracks: list[tuple[str, float]]
    """One from each of its first and last appearances, with where that ends."""


def held(reading: Reading) -> list[Held]:
    """Streams on Unix time are left out, since no file's seconds can overlap theirs."""
    found = []
    for stream in reading.streams():
        values = {"stream": stream.key, "live": UNIX_TIME_FROM}
        query = "SELECT max(stop) FROM coverage WHERE stream = :stream AND life = :life AND start < :live"
        if (end := reading.column(query, **values)[0]) is not None:
            query = """SELECT (SELECT key FROM tracks WHERE appearance = appearances.key LIMIT 1), stop
                       FROM appearances WHERE stream = :stream AND stop < :live ORDER BY stop {} LIMIT :most"""
            rows = [row for way in ("ASC", "DESC") for row in reading.rows(query.format(way), most=SAMPLED, **values)]
            tracks = [(unscoped(track), stop / 1000) for track, stop in rows if track]
            found.append(Held(stream.name, (stream.last_start or 0) / 1000, end / 1000, tracks))
    return found
