"""Reads --start and --end. On a live cast `08:35` is a time of day, and in a file it is a position."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

import typer

from castline.errors import CastlineError
from castline.messages.airtime import AirtimeReport
from castline.messages.api import Span
from castline.messages.times import UNIX_SECONDS_FROM, is_dated, moment

_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?|24:00(:00)?", re.ASCII)
_DAY = timedelta(1)
_LONGEST_NIGHT = timedelta(hours=12)
"""A range may run past midnight, but 08:36 to 08:35 is a slip."""

Edges = tuple[float | None, float | None]
Look = Callable[[float | None, float | None], AirtimeReport | None]
"""Gives the coverage from a start to an end, or None if the source is too old to tell."""


class TypedRange(NamedTuple):
    start: str | None
    end: str | None
    zone: tzinfo | None
    """None for this machine's."""

    def as_written(self) -> Edges:
        """With `08:35` as a position."""
        return self._moment(self.start, "--start"), self._moment(self.end, "--end")

    def resolved(self, look: Look) -> Edges:
        """Times of day are on the latest day on which they were watched, or on that of the other end if it has one."""
        written, opens, closes = self.as_written(), _since_midnight(self.start), _since_midnight(self.end)
        if opens is None and closes is None:
            return written
        start, end = written
        if opens is None and start is not None and closes is not None:
            return (start, self._next(closes, start, _DAY)) if is_dated(start) else written
        if closes is None and end is not None and opens is not None:
            return (self._next(opens, end, -_DAY), end) if is_dated(end) else written
        if not (watched := _dated_spans(look(UNIX_SECONDS_FROM + 1, None))):
            return written
        if opens is not None and closes is not None and closes < opens:
            if (closes := closes + _DAY) - opens > _LONGEST_NIGHT:
                raise CastlineError("the range ends before it starts; correct --start or --end, or give their dates")
        elif not any(self._watched_days(opens, closes, watched)) and (files := look(*written)) and not files.outside:
            return written
        latest = self._on(self._day_of(watched[-1][1] - 0.001), opens, closes)
        return next(self._watched_days(opens, closes, watched), latest)

    def _watched_days(self, opens: timedelta | None, closes: timedelta | None, watched: list[Span]) -> Iterator[Edges]:
        """The range on each day on which some of it was watched, the latest first."""
        for first, last in reversed(watched):
            day = self._day_of(last)
            while day >= self._day_of(first) - _DAY:
                for fold in 0, 1:  # An hour comes twice when the clocks go back.
                    start, end = self._on(day, opens, closes, fold)
                    if (start or self._at(day, timedelta())) < last and (end or self._at(day, _DAY)) > first:
                        yield start, end
                day -= _DAY

    def _on(self, day: date, opens: timedelta | None, closes: timedelta | None, fold: int = 0) -> Edges:
        start, end = (None if each is None else self._at(day, each, fold) for each in (opens, closes))
        return start, end

    def _next(self, time_of_day: timedelta, other: float, way: timedelta) -> float:
        """The nearest such time after the other end, or before it."""
        found = self._at(day := self._day_of(other), time_of_day)
        return found if (found - other) * way.days >= 0 else self._at(day + way, time_of_day)

    def _at(self, day: date, time_of_day: timedelta, fold: int = 0) -> float:
        return (datetime.combine(day, time(), self.zone) + time_of_day).replace(fold=fold).timestamp()

    def _day_of(self, seconds: float) -> date:
        return datetime.fromtimestamp(seconds, self.zone).date()

    def _moment(self, text: str | None, option: str) -> float | None:
        try:
            return None if text is None else moment(text, self.zone)
        except ValueError as error:
            raise typer.BadParameter(str(error), param_hint=option) from None


def _since_midnight(text: str | None) -> timedelta | None:
    if text is None or not _TIME_OF_DAY.fullmatch(text := text.strip()):
        return None
    return timedelta(seconds=moment(text if text.count(":") == 2 else f"{text}:00"))


def _dated_spans(report: AirtimeReport | None) -> list[Span]:
    """When each channel was watched, by their ends: that is the time between its gaps."""
    if report is None or report.start is None or report.end is None:
        return []
    spans: list[Span] = []
    for covered in report.coverage:
        edges = [report.start, *(edge for gap in covered.gaps for edge in gap), report.end] if covered.watched else []
        spans += ((start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end)
    return sorted(spans, key=lambda span: span[1])
