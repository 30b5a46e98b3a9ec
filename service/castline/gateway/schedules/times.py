"""Reads the times and durations of a schedule, as milliseconds."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache

from pydantic import TypeAdapter

from castline.gateway.schedules.guide import RowError
from castline.messages.shots import MAX_SECONDS

_NUMBER = r"\d{1,12}(?:[.,]\d+)?"
_COMPACT = re.compile(r"(\d{8})(\d\d)?(\d\d)?(\d\d)?\s*(\S*)")
_DAY = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)|(\d\d?)\.(\d\d?)\.(\d{4})")
_EITHER_WAY = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4})")
_DATED = re.compile(r"(\S{8,10}?),?[T\s]\s*(\d.*)", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*([ap]m)?\s*(\S*)", re.IGNORECASE)
_ELAPSED = re.compile(r"(\d{1,5}):([0-5]?\d):([0-5]?\d(?:[.,]\d+)?)")
_AMOUNT = re.compile(rf"({_NUMBER})\s*(|s|secs?|seconds?|m|mins?|minutes?|h|hours?)", re.IGNORECASE)
_UNITS = {"s": 1000, "m": 60_000, "h": 3_600_000}
_OFFSETS = {"Z": "Z", "UT": "Z", "UTC": "Z", "GMT": "Z", "BST": "+0100"}
"""XMLTV's definition names the last."""
_ISO_DURATION = TypeAdapter(timedelta)


class Times:
    def __init__(self, zone: tzinfo | None, written: Iterable[str] = ()) -> None:
        """`zone` is that of times without an offset. `written` are all the file's times, read only if needed."""
        self._zone, self._written = zone, written
        self.assumed_order: str | None = None
        self.has_used_zone = False

    def compact(self, text: str) -> int:
        """As in XMLTV: `20261025180000 +0100`, in which the seconds, the minutes and the offset may be missing."""
        if not (parts := _COMPACT.fullmatch(text.strip())):
            return self._dated(text.strip())
        day, *clock, offset = parts.groups()
        hours, minutes, seconds = (int(part or 0) for part in clock)
        if hours > 24 or minutes > 59 or seconds > 59:
            raise _no_time(text)
        elapsed = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        return self._moment(_date(day[:4], day[4:6], day[6:], text), elapsed, offset, text)

    def any(self, text: str) -> int:
        """A date with a time, Unix seconds, or a place in a file as seconds or H:MM:SS."""
        if re.match(r"(\d{12}|\d{14})(?!\d)", text):
            return self.compact(text)
        if re.fullmatch(r"\d{13}", text):
            raise RowError(f"{text} is too large for seconds; give times in seconds, not milliseconds")
        if re.fullmatch(_NUMBER, text) or _ELAPSED.fullmatch(text):
            return duration(text)
        if re.fullmatch(r"\d\d?:\d\d", text):
            raise RowError(f"{text} has no date; add one or a column `date`, or write a place in a file as H:MM:SS")
        return self._dated(text)

    def on_day(self, day: str, text: str, *, after: int | None = None) -> int:
        """A time of day, which is on the next day if it would otherwise be before `after`."""
        if not _TIME_OF_DAY.fullmatch(text):
            return self._dated(text)
        moment = self._at(self._day(day), text, f"{day} {text}")
        if after is not None and moment < after:
            return self._at(self._day(day) + timedelta(days=1), text, f"{text} on the day after {day}")
        return moment

    def _dated(self, text: str) -> int:
        if not (parts := _DATED.fullmatch(text)):
            raise _no_time(text)
        return self._at(self._day(parts[1]), parts[2], text)

    def _day(self, text: str) -> date:
        if not (parts := _EITHER_WAY.fullmatch(text)):
            return _plain_day(text)
        first, second, year = parts.groups()
        if not (order := _order_of(parts)) and int(first) != int(second):
            if len(self._orders) != 1:
                raise RowError(
                    f"{text} could be read in two ways, and the file's other dates do not settle which; "
                    "write it as 2026-10-25, or with dots and the day first"
                )
            [order] = self._orders
            self.assumed_order = order
        return _date(year, first, second, text) if order == "month" else _date(year, second, first, text)

    @cached_property
    def _orders(self) -> set[str]:
        return {order for text in self._written if (parts := _EITHER_WAY.match(text)) and (order := _order_of(parts))}

    def _at(self, day: date, clock: str, text: str) -> int:
        """A broadcaster's day may run on past 24:00."""
        if not (parts := _TIME_OF_DAY.fullmatch(clock)) or int(parts[1]) > (12 if parts[4] else 47):
            raise _no_time(text)
        hours = int(parts[1]) % 12 + 12 * (parts[4].lower() == "pm") if parts[4] else int(parts[1])
        elapsed = timedelta(hours=hours, minutes=int(parts[2]), seconds=_number(parts[3] or "0"))
        return self._moment(day, elapsed, parts[5], text)

    def _moment(self, day: date, elapsed: timedelta, offset: str, text: str) -> int:
        moment = datetime(day.year, day.month, day.day, tzinfo=self._zone_of(offset, text)) + elapsed
        first, second = moment.timestamp(), moment.replace(fold=1).timestamp()
        if first != second:
            fault = "comes twice" if first < second else "does not exist"
            offsets = " or ".join(f"{moment.replace(fold=fold):%z}" for fold in (0, 1))
            raise RowError(f"{text} {fault} in {self._zone}, as the clocks change; write it with its offset, {offsets}")
        return round(1000 * first)

    def _zone_of(self, offset: str, text: str) -> tzinfo | None:
        if offset:
            try:
                return _fixed_zone(offset)
            except ValueError:
                raise RowError(f"{text[:60]!r} has an unknown offset; write it as Z, +0100 or +01:00") from None
        if self._zone is None:
            raise ZoneNeededError(f"{text} has no offset from UTC; give the schedule's zone, such as Europe/London")
        self.has_used_zone = True
        return self._zone


class ZoneNeededError(Exception):
    """No row without an offset can be read, so the whole file is refused."""


def duration(text: str, unit: str = "s") -> int:
    """H:MM:SS, `PT1H30M`, `90 min`, or a plain number of the `unit`."""
    if parts := _ELAPSED.fullmatch(text):
        return round(sum(_number(part) * _UNITS[name] for part, name in zip(parts.groups(), "hms", strict=True)))
    try:
        if parts := _AMOUNT.fullmatch(text):
            length = _number(parts[1]) * _UNITS[(parts[2] or unit)[0].lower()]
        else:
            length = 1000 * _ISO_DURATION.validate_python(text if text.startswith("P") else "").total_seconds()
    except ValueError:
        raise RowError(f"{text[:60]!r} is not a duration; write it as H:MM:SS, as `30 min`, or in seconds") from None
    if length > 1000 * MAX_SECONDS:
        raise RowError(f"{text} is too large for seconds; correct it")
    return round(length)


@lru_cache(64)
def _fixed_zone(offset: str) -> tzinfo | None:
    offset = _OFFSETS.get(offset.upper(), offset)
    return datetime.strptime(f"{offset}00" if len(offset) == 3 else offset, "%z").tzinfo


def _order_of(parts: re.Match[str]) -> str | None:
    """Whether the `day` or the `month` comes first, if the date itself shows it."""
    return {(True, False): "day", (False, True): "month"}.get((int(parts[1]) > 12, int(parts[2]) > 12))


def _plain_day(text: str) -> date:
    if re.fullmatch(r"\d{8}", text):
        return _date(text[:4], text[4:6], text[6:], text)
    if not (parts := _DAY.fullmatch(text)):
        raise RowError(f"{text[:60]!r} is not a date; write it as 2026-10-25")
    year, month, day = parts.group(1, 2, 3) if parts[1] else parts.group(6, 5, 4)
    return _date(year, month, day, text)


def _date(year: str, month: str, day: str, text: str) -> date:
    try:
        if 1900 <= int(year) < 3000:
            return date(int(year), int(month), int(day))
    except ValueError:
        pass
    raise RowError(f"{text[:60]!r} is on no day of the calendar; correct the date")


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _no_time(text: str) -> RowError:
    return RowError(f"{text[:60]!r} is not a time; write it as 2026-10-25 18:00, or a place in a file as H:MM:SS")
