"""When streams were watched, and when their feeds were down."""

from collections.abc import Sequence

from castline.archive.database import milliseconds
from castline.archive.queries.reading import FOREVER, LIVE_SECONDS, Reading, Window
from castline.archive.rows import Stream
from castline.archive.spans import Spans, clipped, united
from castline.messages.times import UNIX_SECONDS_FROM

UNIX_TIME_FROM = milliseconds(UNIX_SECONDS_FROM)
OWN_CLOCK, UNIX_CLOCK = (-FOREVER, UNIX_TIME_FROM), (UNIX_TIME_FROM, FOREVER)
"""The times of files that count from their own start, and all the others."""
SEAM = 100
"""Shots this far apart have no gap between them: a producer may end a shot at its last frame's start."""


def watched(reading: Reading, streams: Sequence[Stream]) -> Spans:
    """Time whose record has aged out does not count."""
    spans: Spans = []
    for stream in streams:
        rows = reading.rows("SELECT start, stop FROM coverage WHERE stream = :stream", stream=stream.key)
        kept_from = -FOREVER if stream.forgotten_stop is None else stream.forgotten_stop
        spans += ((max(start, kept_from), stop) for start, stop in rows if stop >= kept_from)
    return united(spans, SEAM)


def gaps(reading: Reading, streams: Sequence[Stream], covered: Spans, window: Window) -> Spans:
    """A file has no gap after its end. A live feed that has stalled has one up to now or its removal."""
    edges = [edge for span in covered for edge in span]
    between = list(zip(edges[1::2], edges[2::2], strict=False))
    if edges and edges[-1] >= UNIX_TIME_FROM:
        dated = [stream for stream in streams if (stream.position or 0) >= UNIX_TIME_FROM] or streams
        now = milliseconds(max(reading.ended_at(stream) or reading.now for stream in dated))
        heard_at = max(stream.heard_at or 0 for stream in streams)
        stalled = min(now - edges[-1], now - milliseconds(heard_at)) > LIVE_SECONDS * 1000
        between = [(UNIX_TIME_FROM, edges[0])] * (window.start > -FOREVER) + between + [(edges[-1], now)] * stalled
    return clipped(between, window.start, window.stop)
