"""The hours and days of a time zone. Those of a file's own clock count from its start, in any zone."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from castline.archive.database import milliseconds
from castline.archive.spans import DAY, HOUR
from castline.messages.times import is_dated, position


class Period(NamedTuple):
    start: int
    stop: int
    label: str


@lru_cache(2**15)
def hour_at(moment: int, zone: str) -> Period:
    """A change of the clocks ends an hour, so the one that is repeated is two."""
    if not is_dated(moment / 1000):
        start = moment // HOUR * HOUR
        return Period(start, start + HOUR, position(start / 1000))
    offset = _offset(moment, zone)
    start = moment - (moment + offset) % HOUR
    stop = start + HOUR
    if _offset(start, zone) != offset:
        start += bisect_left(range(start, moment), True, key=lambda each: _offset(each, zone) == offset)
    if _offset(stop - 1, zone) != offset:
        stop = moment + bisect_left(range(moment, stop), True, key=lambda each: _offset(each, zone) != offset)
    return Period(start, stop, _local(start, zone).isoformat(timespec="minutes"))


@lru_cache(2**15)
def day_at(moment: int, zone: str) -> Period:
    if not is_dated(moment / 1000):
        start = moment // DAY * DAY
        return Period(start, start + DAY, f"Day {start // DAY + 1}")
    day = _local(moment, zone).date()
    if moment >= _midnight(day + timedelta(1), zone):  # The clocks went back across midnight.
        day += timedelta(1)
    return Period(_midnight(day, zone), _midnight(day + timedelta(1), zone), day.isoformat())


def _local(moment: int, zone: str) -> datetime:
    return datetime.fromtimestamp(moment // 1000, ZoneInfo(zone))


def _offset(moment: int, zone: str) -> int:
    return (_local(moment, zone).utcoffset() or timedelta()) // timedelta(milliseconds=1)


def _midnight(day: date, zone: str) -> int:
    return milliseconds(datetime.combine(day, time(), ZoneInfo(zone)).timestamp())
