"""Puts a channel's rows in order, so that one programme is on at a time, and finds the stretches that they cover."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from castline.archive.spans import HOUR, Spans, united
from castline.gateway.schedules.guide import Guide, Row
from castline.messages.schedule import Airing, Listing

LONGEST_GAP = 6 * HOUR
"""A file says that nothing was on in a shorter gap between its rows. Of a longer one it says nothing."""
LONGEST_WITHOUT_END = 24 * HOUR
"""A programme without an end lasts until the file's next one, if that begins within so long."""


class Arranged(NamedTuple):
    listings: list[Listing]
    programmes: int
    breaks: int


def arranged(guide: Guide, rows: list[Row]) -> Arranged:
    """The listings have no channel yet."""
    programmes, count = _programmes(guide, [row for row in rows if row.kind == "programme"])
    breaks = united((row.start, row.stop) for row in rows if row.kind == "break" and row.stop is not None)
    shown = united(((start, start + 1 if stop is None else stop) for start, stop, _ in programmes), LONGEST_GAP)
    listings = [Listing("", "programme", _with_touching(shown, breaks), programmes)] if programmes else []
    if guide.tells_of_breaks:
        covers = united([*shown, *breaks], LONGEST_GAP)
        listings.append(Listing("", "break", covers, [(start, stop, "") for start, stop in breaks]))
    return Arranged(listings, count, len(breaks))


def _with_touching(shown: Spans, breaks: Spans) -> Spans:
    """A break just after the last programme shows that no other programme was on there either."""
    starts = [start for start, _ in shown]
    return [(a, b) for a, b in united([*shown, *breaks]) if bisect_left(starts, a) < bisect_left(starts, b)]


def _programmes(guide: Guide, rows: list[Row]) -> tuple[list[Airing], int]:
    """Also returns how many rows are among them."""
    starts = sorted({row.start for row in rows})
    ended, open_ended = [], set()
    for row in rows:
        if (stop := row.stop) is None:
            stop = next(iter(starts[(at := bisect_right(starts, row.start)) : at + 1]), None)
            if stop is None or stop - row.start > LONGEST_WITHOUT_END:
                open_ended.add((row.line, row.start))
                stop = row.start + 1
        ended.append((row.start, stop, row))
    parts = list(_one_at_a_time(ended))
    kept = {id(row) for _, _, row in parts}
    for row in rows:
        if id(row) not in kept:
            guide.leave_out(row.line, "other rows take all of its time; remove it, or correct the times")
    airings: list[Airing] = []
    for (start, stop, row), following in zip(parts, [*parts[1:], None], strict=False):
        is_open = (row.line, row.start) in open_ended and row.stop is None and not (following and following[0] == stop)
        airings.append((start, None if is_open else stop, row.title))
    return airings, len(kept)


def _one_at_a_time(rows: list[tuple[int, int, Row]]) -> Iterator[tuple[int, int, Row]]:
    """Of two that overlap, the one that began later is on. Of two that begin together, the later in the file is."""
    begun: list[tuple[int, Row]] = []
    rows = sorted(rows, key=lambda each: each[0])
    for (now, stop, row), until in zip(rows, [*(each[0] for each in rows[1:]), None], strict=False):
        begun.append((stop, row))
        while begun and (until is None or now < until):
            stop, row = begun[-1]
            if stop <= now:
                begun.pop()
            else:
                yield now, (now := stop if until is None else min(stop, until)), row
