"""Each person's figures within a range: whole hours from the totals, and what is left at each end from the record."""

from collections import defaultdict
from dataclasses import dataclass

from castline.archive.queries.reading import Reading, Window
from castline.archive.spans import HOUR, Spans, clipped, length, periods_of, united

_SUMS = """SELECT person, screen_time, appearances FROM totals
    WHERE stream IN :streams AND hours = :hours{0} AND period >= :first{0} AND period < :beyond{0}"""


@dataclass(slots=True)
class Figures:
    screen_time: int = 0
    appearances: int = 0
    first_seen: int | None = None
    last_seen: int | None = None
    """These two tell only of the appearances at the ends."""


def figures(reading: Reading, window: Window) -> dict[int, Figures]:
    start, stop, stream = window
    streams = list(reading.all_streams) if stream is None else [stream]
    found: defaultdict[int, Figures] = defaultdict(Figures)
    if start >= stop:
        return found
    inner = -(-start // HOUR) * HOUR, stop // HOUR * HOUR
    inner = inner if inner[0] < inner[1] else (stop, stop)
    for person, time, count in _totals(reading, streams, *inner):
        found[person] = Figures(int(time), int(count))
    ends = dict.fromkeys([(start, inner[0]), (inner[1], stop)])
    at_ends = {each.key: each for end in ends for each in reading.overlapping(*end, "stream IN :all", all=streams)}
    shown: defaultdict[tuple[int, int], Spans] = defaultdict(list)
    for each in at_ends.values():
        if spans := [(max(a, start), min(b, stop)) for a, b in each.spans if b > start and a < stop]:
            own = found[each.person]
            own.appearances += not inner[0] <= each.start < inner[1]
            own.first_seen = spans[0][0] if own.first_seen is None else min(own.first_seen, spans[0][0])
            own.last_seen = spans[-1][1] if own.last_seen is None else max(own.last_seen, spans[-1][1])
            shown[each.person, each.stream] += spans
    for (person, _), spans in shown.items():
        found[person].screen_time += sum(length(clipped(united(spans), *end)) for end in ends)
    return found


def _totals(reading: Reading, streams: list[int], start: int, stop: int) -> list[tuple[int, int, int]]:
    runs = [run for run in periods_of(start // HOUR, stop // HOUR) if run[1] < run[2]]
    values = {
        f"{name}{number}": value
        for number, run in enumerate(runs)
        for name, value in zip(("hours", "first", "beyond"), run, strict=True)
    }
    parts = " UNION ALL ".join(map(_SUMS.format, range(len(runs))))
    query = f"SELECT person, sum(screen_time), sum(appearances) FROM ({parts}) AS parts GROUP BY person"
    return reading.rows(query, streams=streams, **values) if runs else []
