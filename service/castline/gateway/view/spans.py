"""Stretches of time, in whole milliseconds: the one that a question is about, and those in which a feed was down."""

import json
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, Field, model_validator

from castline.gateway.models import Span
from castline.gateway.view.database import milliseconds
from castline.gateway.view.reading import AMONG, LIVE_SECONDS, Reading
from castline.messages.shots import MAX_SECONDS

FOREVER = milliseconds(2 * MAX_SECONDS)
UNIX_TIME_FROM = milliseconds(1e9)
SEAM = 100
"""Shots this far apart have no gap between them: a producer may end a shot at its last frame's start."""

Spans = list[tuple[int, int]]


class Range(BaseModel, frozen=True, allow_inf_nan=False):
    start: float | None = Field(default=None, ge=-MAX_SECONDS, le=MAX_SECONDS, description="Count only from this time.")
    end: float | None = Field(default=None, ge=-MAX_SECONDS, le=MAX_SECONDS, description="Count only up to this time.")
    stream: str | None = Field(default=None, description="Count only this stream.")

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.bounds[1] < self.bounds[0]:
            raise ValueError("the range ends before it starts")
        return self

    @property
    def bounds(self) -> tuple[int, int]:
        start = -FOREVER if self.start is None else milliseconds(self.start)
        return start, FOREVER if self.end is None else milliseconds(self.end)

    @property
    def is_everything(self) -> bool:
        return (self.start, self.end, self.stream) == (None, None, None)


def united(spans: Iterable[tuple[int, int]], seam: float = 0) -> Spans:
    runs: Spans = []
    for start, stop in sorted(spans):
        if runs and start <= runs[-1][1] + seam:
            runs[-1] = runs[-1][0], max(runs[-1][1], stop)
        else:
            runs.append((start, stop))
    return runs


def in_seconds(spans: Spans) -> list[Span]:
    return [(start / 1000, stop / 1000) for start, stop in spans]


def on_screen(reading: Reading, person: int, stream: str, start: int, stop: int) -> Spans:
    return reading.sql(
        """SELECT max(start, ?3), min(stop, ?4) FROM runs
           WHERE person = ?1 AND stream = ?2 AND stop > ?3 AND stop <= ?4 + ?5 AND start < ?4 ORDER BY stop""",
        (person, stream, start, stop, reading.longest_run),
    ).fetchall()


def watched(reading: Reading, streams: Iterable[str]) -> Spans:
    query = "SELECT start, stop FROM coverage WHERE cast_key = ? AND stream = ?"
    return united((span for stream in streams for span in reading.sql(query, (reading.cast, stream))), SEAM)


def clipped(spans: Iterable[tuple[int, int]], start: int, stop: int) -> Spans:
    return [(max(first, start), min(last, stop)) for first, last in spans if max(first, start) < min(last, stop)]


def gaps(reading: Reading, streams: list[str], asked: Range) -> Spans:
    """A file has no gap before its start or after its end. A live feed that has stalled has one up to now."""
    edges = [edge for span in watched(reading, streams) for edge in span]
    between = list(zip(edges[1::2], edges[2::2], strict=False))
    if edges and edges[-1] >= UNIX_TIME_FROM:
        now, query = milliseconds(reading.now), f"SELECT max(heard_at) FROM streams WHERE cast_key = ? AND name {AMONG}"
        [heard_at] = reading.column(query, reading.cast, json.dumps(streams))
        stalled = min(now - edges[-1], now - milliseconds(heard_at)) > LIVE_SECONDS * 1000
        between = [(UNIX_TIME_FROM, edges[0])] * (asked.start is not None) + between + [(edges[-1], now)] * stalled
    return clipped(between, *asked.bounds)
