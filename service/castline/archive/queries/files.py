"""What the streams hold, so that a file is known when it comes again."""

from itertools import product
from typing import NamedTuple

from castline.archive.database import unscoped
from castline.archive.queries.coverage import OWN_CLOCK, UNIX_CLOCK, UNIX_TIME_FROM
from castline.archive.queries.reading import Reading

SAMPLED = 50
"""A stream holds one file, unless a folder of format 1 put several on one timeline."""


class Held(NamedTuple):
    """One stream's time on one clock: a file's own, or Unix time."""

    stream: str
    aired: float
    """Where it starts on Unix time, and 0 on a file's own clock."""
    last_start: float
    """Of its latest shot."""
    end: float
    tracks: list[tuple[str, float]]
    """One from each of its first and last appearances, with where that ends."""


def held(reading: Reading) -> list[Held]:
    found = []
    for stream, (least, beyond) in product(reading.streams(), (OWN_CLOCK, UNIX_CLOCK)):
        values = {"stream": stream.key, "least": least, "beyond": beyond}
        query = """SELECT min(start), max(stop) FROM coverage
                   WHERE stream = :stream AND life = :life AND start >= :least AND start < :beyond"""
        [(start, end)] = reading.rows(query, **values)
        if end is not None:
            query = """SELECT (SELECT key FROM tracks WHERE appearance = appearances.key LIMIT 1), stop FROM appearances
                       WHERE stream = :stream AND stop >= :least AND stop < :beyond ORDER BY stop {} LIMIT :most"""
            rows = [row for way in ("ASC", "DESC") for row in reading.rows(query.format(way), most=SAMPLED, **values)]
            tracks = [(unscoped(track), stop / 1000) for track, stop in rows if track]
            aired = start / 1000 if start >= UNIX_TIME_FROM else 0
            found.append(Held(stream.name, aired, (stream.last_start or 0) / 1000, end / 1000, tracks))
    return found
