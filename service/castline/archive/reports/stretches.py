"""Cuts a channel's time into the stretches that count, each within one programme, hour and day."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from castline.archive.queries import schedule
from castline.archive.queries.network import Network
from castline.archive.reports.calendar import Period, day_at, hour_at
from castline.archive.reports.choices import Channel
from castline.archive.reports.question import Question
from castline.archive.spans import DAY, Spans, clipped, united, without
from castline.messages.text import plain_name

# It steps from one day to the next by the index, and so reads one row of each.
_DAYS = """WITH RECURSIVE days (period) AS (
    SELECT min(period) FROM totals WHERE stream = :stream AND hours = 24 AND period >= :first
    UNION ALL SELECT (SELECT min(period) FROM totals WHERE stream = :stream AND hours = 24 AND period > days.period)
    FROM days WHERE period < :last) SELECT period FROM days WHERE period <= :last"""
_STOP = itemgetter(1)


class When(NamedTuple):
    """What the report is not grouped by is None, and so is the programme outside any."""

    day: Period | None = None
    hour: Period | None = None
    programme: str | None = None


class Stretch(NamedTuple):
    start: int
    stop: int
    when: When


def days_on_air(network: Network, channel: Channel, start: int, stop: int) -> Spans:
    """The parts of a range that lie in days of UTC on which anybody was seen. A range may be centuries of nothing."""
    bounds = {"first": start // DAY, "last": (stop - 1) // DAY}
    days = {day for stream in channel.streams for day in network.column(_DAYS, stream=stream, **bounds)}
    return clipped(united((day * DAY, (day + 1) * DAY) for day in days), start, stop)


def stretches_of(network: Network, question: Question, channel: Channel, spans: Spans) -> list[Stretch]:
    """Those within the spans, in order."""
    if not spans:
        return []
    query, extent = question.query, (spans[0][0], spans[-1][1])
    if not query.adverts:
        spans = list(without(spans, schedule.breaks(network, channel.name, *extent)))
    found = [Stretch(start, stop, When()) for start, stop in spans]
    if question.needs_schedule:
        found = list(_by_programme(found, schedule.programmes(network, channel.name, *extent), question))
    for field, period_at in ("day", day_at), ("hour", hour_at):
        if field in query.by:
            found = list(_by_period(found, field, period_at, query.zone))
    return found


def touching(stretches: list[Stretch], start: int, stop: int) -> Iterator[Stretch]:
    at = bisect_right(stretches, start, key=_STOP)
    while at < len(stretches) and stretches[at].start < stop:
        yield stretches[at]
        at += 1


def _by_programme(stretches: list[Stretch], slots: Iterable[schedule.Slot], question: Question) -> Iterator[Stretch]:
    titled = [Stretch(slot.start, slot.stop, When(programme=plain_name(slot.title) or None)) for slot in slots]
    for start, stop, _ in stretches:
        inside = [Stretch(max(start, a), min(stop, b), when) for a, b, when in touching(titled, start, stop)]
        outside = [Stretch(a, b, When()) for a, b in without([(start, stop)], [each[:2] for each in inside])]
        for each in sorted(inside + outside, key=lambda each: each.start):
            if not question.programmes or each.when.programme in question.programmes:
                yield each if "programme" in question.query.by else each._replace(when=When())


def _by_period(
    stretches: list[Stretch], field: str, period_at: Callable[[int, str], Period], zone: str
) -> Iterator[Stretch]:
    for start, stop, when in stretches:
        while start < stop:
            period = period_at(start, zone)
            yield Stretch(start, min(stop, period.stop), when._replace(**{field: period}))  # type: ignore[arg-type]
            start = period.stop
