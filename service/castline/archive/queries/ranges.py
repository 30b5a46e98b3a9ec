"""Each person's figures within a range: whole hours from the totals, and what is left at each end from the record."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from castline.archive.queries.reading import Reading, Window
from castline.archive.rows import Appearance, only_as_stills
from castline.archive.spans import DAY, HOUR, Spans, clipped, length, periods_of, united
from castline.messages.api import Order

_SUMS = """SELECT person, screen_time, still_time, appearances FROM totals
    WHERE stream IN :streams AND hours = :hours{0} AND period >= :first{0} AND period < :beyond{0}"""


@dataclass(slots=True)
class Figures:
    screen_time: int = 0
    still_time: int = 0
    appearances: int = 0
    first_seen: int | None = None
    last_seen: int | None = None
    """These two tell only of the appearances that were read from the record."""

    def rank(self, order: Order) -> tuple[int, int]:
        return (self.still_time if order == "in_person" else 0) - self.screen_time, -self.screen_time


def figures(reading: Reading, window: Window) -> dict[int, Figures]:
    start, stop, streams = window.start, window.stop, reading.streams_in(window)
    found: defaultdict[int, Figures] = defaultdict(Figures)
    if start >= stop:
        return found
    if window.min_confidence:
        return _recounted(reading, window, streams)
    inner = -(-start // HOUR) * HOUR, stop // HOUR * HOUR
    inner = inner if inner[0] < inner[1] else (stop, stop)
    for person, *sums in _totals(reading, streams, *inner):
        found[person] = Figures(*map(int, sums))
    ends = list(dict.fromkeys([(start, inner[0]), (inner[1], stop)]))
    at_ends = {each.key: each for end in ends for each in reading.overlapping(*end, "stream IN :all", all=streams)}
    _add(found, at_ends.values(), window, ends, counts=lambda each, _: not inner[0] <= each.start < inner[1])
    return found


def _recounted(reading: Reading, window: Window, streams: list[int]) -> dict[int, Figures]:
    """The totals know nothing of confidence, so this reads the whole range, a day at a time to spare memory."""
    found: defaultdict[int, Figures] = defaultdict(Figures)

    def add_day(start: int, stop: int) -> None:
        # From just before the day, or an appearance of no length at midnight would be in none.
        day = reading.overlapping(start - 1, stop, f"stream IN :all {window.narrowed}", all=streams, **window.values)
        _add(found, day, window, [(start, stop)], counts=lambda _, first: start <= first < stop)

    for day in reading.column(
        """SELECT DISTINCT period FROM totals
           WHERE stream IN :streams AND hours = 24 AND period BETWEEN :first AND :last""",
        streams=streams,
        first=window.start // DAY,
        last=(window.stop - 1) // DAY,
    ):
        add_day(max(window.start, day * DAY), min(window.stop, (day + 1) * DAY))
    return found


def _add(
    found: defaultdict[int, Figures],
    appearances: Iterable[Appearance],
    window: Window,
    parts: Spans,
    counts: Callable[[Appearance, int], bool],
) -> None:
    """Add the time in these parts of the window. `counts` is given an appearance and its first moment in the window."""
    start, stop = window.start, window.stop
    shown: defaultdict[tuple[int, int], list[Appearance]] = defaultdict(list)
    for each in appearances:
        if spans := [(max(a, start), min(b, stop)) for a, b in each.spans if b > start and a < stop]:
            own = found[each.person]
            own.appearances += counts(each, spans[0][0])
            own.first_seen = spans[0][0] if own.first_seen is None else min(own.first_seen, spans[0][0])
            own.last_seen = spans[-1][1] if own.last_seen is None else max(own.last_seen, spans[-1][1])
            shown[each.person, each.stream].append(each)
    for (person, _), theirs in shown.items():
        spans, stills = united(span for each in theirs for span in each.spans), only_as_stills(theirs)
        found[person].screen_time += sum(length(clipped(spans, *part)) for part in parts)
        found[person].still_time += sum(length(clipped(stills, *part)) for part in parts)


def _totals(reading: Reading, streams: list[int], start: int, stop: int) -> list[tuple[int, int, int, int]]:
    runs = [run for run in periods_of(start // HOUR, stop // HOUR) if run[1] < run[2]]
    values = {
        f"{name}{number}": value
        for number, run in enumerate(runs)
        for name, value in zip(("hours", "first", "beyond"), run, strict=True)
    }
    parts = " UNION ALL ".join(map(_SUMS.format, range(len(runs))))
    sums = "sum(screen_time), sum(still_time), sum(appearances)"
    query = f"SELECT person, {sums} FROM ({parts}) AS parts GROUP BY person"
    return reading.rows(query, streams=streams, **values) if runs else []
