"""Arithmetic on stretches of time, in whole milliseconds."""

from collections.abc import Iterable, Iterator

Spans = list[tuple[int, int]]

HOUR = 3_600_000
DAY = 24 * HOUR
PERIOD_HOURS = 1, 24, 32 * 24
"""Totals are kept for periods of these lengths, counted from time 0. Each is a multiple of the one before."""


def united(spans: Iterable[tuple[int, int]], seam: float = 0) -> Spans:
    runs: Spans = []
    for start, stop in sorted(spans):
        if runs and start <= runs[-1][1] + seam:
            runs[-1] = runs[-1][0], max(runs[-1][1], stop)
        else:
            runs.append((start, stop))
    return runs


def clipped(spans: Iterable[tuple[int, int]], start: int, stop: int) -> Spans:
    return [(max(first, start), min(last, stop)) for first, last in spans if max(first, start) < min(last, stop)]


def without(spans: Spans, others: Spans) -> Iterator[tuple[int, int]]:
    """The parts of `spans` that `others` leave uncovered. Both are united."""
    passed = 0
    for start, stop in spans:
        while passed < len(others) and others[passed][1] <= start:
            passed += 1
        for at in range(passed, len(others)):
            first, last = others[at]
            if first >= stop:
                break
            if start < first:
                yield start, first
            start = max(start, last)
        if start < stop:
            yield start, stop


def length(spans: Iterable[tuple[int, int]]) -> int:
    return sum(stop - start for start, stop in spans)


def shares(start: int, stop: int, hours: int) -> Iterator[tuple[int, int]]:
    """Each period of so many hours that a span touches, and its time in that period."""
    size = hours * HOUR
    for period in range(start // size, -(-stop // size)):
        yield period, min(stop, (period + 1) * size) - max(start, period * size)


def periods_of(first_hour: int, end_hour: int) -> Iterator[tuple[int, int, int]]:
    """The fewest periods that make up these hours: their length, the first of a run, and the one after its last."""
    for hours, longer in zip(PERIOD_HOURS, [*PERIOD_HOURS[1:], None], strict=True):
        inner = (-(-first_hour // longer) * longer, end_hour // longer * longer) if longer else (0, 0)
        if inner[0] >= inner[1]:
            yield hours, first_hour // hours, end_hour // hours
            return
        yield hours, first_hour // hours, inner[0] // hours
        yield hours, inner[1] // hours, end_hour // hours
        first_hour, end_hour = inner


def in_seconds(spans: Spans) -> list[tuple[float, float]]:
    return [(start / 1000, stop / 1000) for start, stop in spans]
