"""What every exported table does with times and with users' text."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime, tzinfo

from castline.messages import plain_name, spreadsheet_text
from castline.messages.airtime import BY_ATTRIBUTE
from castline.messages.times import is_dated

BOM = "\ufeff"
"""Without this mark, Excel takes a CSV file for one in the computer's legacy code page."""

_MONTH = r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|oct(ober)?|(sept?|nov|dec)(ember)?"
# Excel would turn 007, 1e5, 20/20, 7:30 pm and May 4 into something else. It shows a short whole number as it is.
_TAKEN_FOR_A_VALUE = re.compile(
    rf"(?![1-9]\d{{0,10}}$|0$)((?=.*\d)([\d\s.,:/%$€£()+-]|(?<=\d)e(?=[\d+-])|[ap]m\b|{_MONTH})+|true|false)",
    re.IGNORECASE,
)


def dated(seconds: float | None, zone: tzinfo) -> datetime | None:
    """None for a position in a file that has no time of broadcast."""
    return datetime.fromtimestamp(seconds, zone) if seconds is not None and is_dated(seconds) else None


def on_one_clock(start: float | None, end: float | None) -> tuple[float | None, float | None]:
    """A range that holds both a file's own clock and dated feeds has no one start. Its statement gives both."""
    return None if start is not None and end is not None and is_dated(end) and not is_dated(start) else start, end


def offset_of(moment: datetime) -> str:
    """Such as `UTC+02:00`, since a spreadsheet would take `+02:00` for a formula."""
    return f"UTC{moment.isoformat(timespec='minutes')[-6:]}"


def excel_text(text: str) -> str:
    """A CSV cell that Excel neither runs as a formula nor reads as a number or a date."""
    return f"'{text}" if _TAKEN_FOR_A_VALUE.fullmatch(text) else spreadsheet_text(text)


def attribute_titles(keys: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """A column's title by each attribute's `plain_name`. One that is called like another column gets a prefix."""
    reserved = {plain_name(title).replace("_", " ") for title in taken}
    titles: dict[str, str] = {}
    for key in keys:
        plain = plain_name(key)
        clashes = plain.replace("_", " ") in reserved or plain.startswith(BY_ATTRIBUTE)
        titles.setdefault(plain, BY_ATTRIBUTE * clashes + key)
    return titles
