"""Reads a schedule from CSV."""

import re
from collections.abc import Iterator
from datetime import tzinfo

from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.errors import InvalidError
from castline.gateway import csv_lines
from castline.gateway.schedules.guide import Guide, Row, RowError, break_word_like, kind_of
from castline.gateway.schedules.times import Times, ZoneNeededError, duration
from castline.messages import plain_name
from castline.messages.schedule import Kind

HEADER_WITHIN = 10
"""An exported listing may begin with a few lines about itself."""
KINDS_NOTED = 5

_SPREADSHEET_DAYS = range(36_526_000, 73_051_000)
"""A spreadsheet's numbers for the days of this century, read as seconds. A day then lasts a second."""
_PROGRAMME = "", "programme", "program", "show"
_COLUMNS = {
    "channel": "channel channelname channelid stream station service",
    "date": "date day startdate",
    "start": "start starttime starts begin begins from time",
    "end": "end endtime ends stop stoptime finish until to",
    "enddate": "enddate stopdate",
    "duration": "duration length",
    "seconds": "seconds durationseconds durationsecs durationsec durations",
    "minutes": "minutes mins durationminutes durationmins durationmin",
    "title": "title programmetitle programtitle programmename programname programme program show name",
    "kind": "kind type eventtype category",
    "source": "source",
}
"""The titles that each column may have, without spaces or punctuation. Of two in one table, the earlier counts."""


def read(content: bytes, zone: tzinfo | None) -> Guide:
    if not (table := csv_lines.under_header(content, _is_header, HEADER_WITHIN)):
        raise InvalidError(
            "the file is neither XMLTV nor a table with a column `start`; put channel,start,end,title first"
        )
    header, lines = table
    if not {"title", "kind"} & (places := _places(header)).keys():
        raise InvalidError("the table has no column `title`; add it, or for a file of breaks a column `kind`")
    guide, times = Guide(), Times(zone, _times_in(content, places))
    guide.tells_of_breaks = "kind" in places
    for line, cells in lines:
        try:
            with guide.row_at(line):
                if any(cells[len(header) :]):
                    raise RowError("a cell lies under no title; quote any cell that holds the separator")
                _add(guide, times, {name: cells[at] if at < len(cells) else "" for name, at in places.items()}, line)
        except ZoneNeededError as error:
            raise InvalidError(f"line {line}: {error}") from None
    if times.assumed_order:
        guide.note(f"Dates were read with the {times.assumed_order} first, as some in the file can only be.")
    return guide


def _times_in(content: bytes, places: dict[str, int]) -> Iterator[str]:
    columns = [places[name] for name in ("date", "start", "end", "enddate") if name in places]
    _, lines = csv_lines.under_header(content, _is_header, HEADER_WITHIN) or ([], iter(()))
    yield from (cells[at] for _, cells in lines for at in columns if at < len(cells))


def _is_header(cells: list[str]) -> bool:
    return "start" in (places := _places(cells)) and len(places) > 1


def _places(header: list[str]) -> dict[str, int]:
    given = {re.sub(r"[\W_]", "", plain_name(title)): at for at, title in reversed(list(enumerate(header)))}
    return {name: given[title] for name, titles in _COLUMNS.items() for title in titles.split()[::-1] if title in given}


def _add(guide: Guide, times: Times, cells: dict[str, str], line: int) -> None:
    if cells.get("source") == "signal":
        guide.note("Rows whose `source` is `signal` were passed over, since their stream tells of those breaks itself.")
        return
    if cells.get("channel") == "" or not cells["start"]:
        raise RowError("it has no channel or no start; fill in the cell")
    day, end, stop = cells.get("date"), cells.get("end"), None
    start = times.on_day(day, cells["start"]) if day else times.any(cells["start"])
    if day == "" and start < UNIX_TIME_FROM:
        raise RowError("it has no date; fill in the cell")
    if end and (end_day := cells.get("enddate")):
        stop = times.on_day(end_day, end)
    elif end:
        stop = times.on_day(day, end, after=start) if day else times.any(end)
    elif minutes := cells.get("minutes"):
        stop = start + duration(minutes, "minutes")
    elif length := cells.get("seconds") or cells.get("duration"):
        stop = start + duration(length)
        if length.isdigit() and "seconds" not in cells and start >= UNIX_TIME_FROM:
            guide.note("Plain durations were read as seconds. If they are minutes, title the column `minutes`.")
    if start in _SPREADSHEET_DAYS and stop is not None and 0 < stop - start < 1000:
        raise RowError("the times look like a spreadsheet's numbers for dates; format them as 2026-10-25 18:00")
    kind = _kind(guide, cells.get("kind", ""))
    guide.add(cells.get("channel", ""), Row(start, stop, cells.get("title", ""), kind, line))


def _kind(guide: Guide, word: str) -> Kind:
    """Other words are allowed, since the column may hold genres."""
    if (kind := kind_of(word)) == "programme" and word.lower() not in _PROGRAMME:
        if meant := break_word_like(word):
            raise RowError(f"the kind {word!r} looks like a slip for {meant!r}; write that, or `programme`")
        if len(guide.notes) < KINDS_NOTED:
            guide.note(f"Rows of the kind {word[:40]!r} were taken as programmes. For a break, write `advert`.")
    return kind
