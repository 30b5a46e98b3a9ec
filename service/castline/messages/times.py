"""Times as people write them and read them.

A live feed's times are Unix seconds. A file's count from its own start, unless it was given the time when it aired.
"""

import re
from datetime import datetime, tzinfo
from difflib import get_close_matches
from functools import cache, reduce
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from castline.messages.shots import MAX_SECONDS

UNIX_SECONDS_FROM = 1e9
"""In September 2001. A time before it is on a file's own clock."""

_REGIONS = "africa/", "america/", "asia/", "atlantic/", "australia/", "europe/", "indian/", "pacific/"
_WELL_KNOWN = (
    *("Europe/London", "Europe/Dublin", "Europe/Lisbon", "Europe/Paris", "Europe/Athens", "Europe/Moscow"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "Africa/Johannesburg"),
    *("Asia/Kolkata", "Asia/Shanghai", "Asia/Seoul", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"),
)
"""They are offered for their abbreviations, such as CEST."""
_POSITION = re.compile(r"\d+(:\d+){1,2}(\.\d+)?", re.ASCII)
# A plus that is typed into a URL arrives as a space.
_SPACE_BEFORE_OFFSET = re.compile(r"^(\S+[T ][\d:.,]+) (\d\d(:?\d\d)?)$")


def moment(text: str, zone: str | tzinfo | None = "UTC") -> float:
    """Seconds, a position such as `12:30`, or ISO 8601. Raises a `ValueError` that says what to give.

    A time without an offset is in the `zone`, which is this machine's if it is None. Of one that comes twice as the
    clocks go back, it is the first.
    """
    text, zone = text.strip(), zone_named(zone) if isinstance(zone, str) else zone
    try:
        seconds = _seconds(text, zone)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text[:40]!r} is not a time; give seconds, a position such as 12:30, or a time such as 2026-03-01T18:00Z"
        ) from None
    if not abs(seconds) <= MAX_SECONDS:
        raise ValueError(f"{text[:40]!r} is out of range; give seconds, not milliseconds")
    return seconds


def _seconds(text: str, zone: tzinfo | None) -> float:
    if _POSITION.fullmatch(text):
        return reduce(lambda minutes, seconds: 60 * minutes + seconds, map(float, text.split(":")))
    try:
        return float(text)
    except ValueError:
        time = datetime.fromisoformat(_SPACE_BEFORE_OFFSET.sub(r"\1+\2", text.upper()))
        return time.replace(tzinfo=time.tzinfo or zone).timestamp()


def zone_named(name: str) -> ZoneInfo:
    """In any letter case. Raises a `ValueError` that names the likeliest zones."""
    zones, wanted = _zones(), name.strip().lower().replace(" ", "_")
    if wanted in zones:
        return ZoneInfo(zones[wanted])
    examples = " or ".join(_zones_like(wanted[:40]))
    raise ValueError(f"there is no time zone {name[:40]!r}; give one of the IANA database, such as {examples}")


def _zones_like(wanted: str) -> list[str]:
    """Only zones of places, since one such as `EST` has no summer time."""
    places = {key: name for key, name in sorted(_zones().items()) if key.startswith(_REGIONS)}
    cities = {key.rpartition("/")[2]: name for key, name in places.items()}
    abbreviated = [
        name
        for name in _WELL_KNOWN
        if wanted.upper() in (datetime(2025, month, 1, tzinfo=ZoneInfo(name)).tzname() for month in (1, 7))
    ]
    known, typed = (places, wanted) if wanted.startswith(_REGIONS) else (cities, wanted.rpartition("/")[2])
    near = [known[each] for each in get_close_matches(typed, known, 1, cutoff=0.8)]
    return abbreviated or near or ["Europe/Paris", "UTC"]


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def is_dated(seconds: float) -> bool:
    return seconds >= UNIX_SECONDS_FROM


def position(seconds: float) -> str:
    """Such as `1:02:03`, with milliseconds if there are any."""
    whole, part = divmod(round(abs(seconds) * 1000), 1000)
    fraction = f".{part:03}" if part else ""
    return f"{'-' * (seconds < 0)}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


def written(seconds: float, zone: str) -> str:
    """For a reader: `2026-03-01 19:00+01:00`, or a position on a file's own clock. `moment` reads both."""
    if not is_dated(seconds):
        return position(seconds)
    time = datetime.fromtimestamp(round(seconds, 3), zone_named(zone))
    return time.isoformat(" ", "milliseconds" if time.microsecond else "seconds" if time.second else "minutes")


def _from_text(value: object, info: ValidationInfo) -> object:
    return moment(value, (info.data or {}).get("zone", "UTC")) if isinstance(value, str) else value


Moment = Annotated[
    float, Field(ge=-MAX_SECONDS, le=MAX_SECONDS), BeforeValidator(_from_text, json_schema_input_type=float | str)
]
"""A model's field that takes whatever `moment` does. If the model has a `zone`, that field must come first."""
Zone = Annotated[str, AfterValidator(lambda name: zone_named(name).key)]


def check_forwards(start: float | None, end: float | None) -> None:
    if start is not None and end is not None and round(end, 3) < round(start, 3):
        raise ValueError("the range ends before it starts")
