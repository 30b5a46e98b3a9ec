"""The report's rows as typed columns, for a workbook, a CSV file and the terminal alike."""

from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from castline.gateway.downloads.cells import attribute_titles, offset_of
from castline.messages import plain_name
from castline.messages.airtime import BY_ATTRIBUTE, AirtimeReport, AirtimeRow
from castline.messages.times import moment, position

Cell = str | int | float | datetime | date | timedelta | None

ABOUT_TITLES = "range_start", "range_end", "time_zone", "watched_share", "statement"


class Column(NamedTuple):
    title: str
    cell: Callable[[AirtimeRow], Cell]
    is_users: bool = False
    """Its title is an attribute's name, which must stay as it was written."""

    @property
    def heading(self) -> str:
        """The title for people to read."""
        return self.title if self.is_users else self.title.replace("_", " ").capitalize().replace("Utc", "UTC")


def as_text(cell: Cell) -> str:
    """Times and durations are to the second, in forms that Excel reads in any language."""
    match cell:
        case datetime():
            return cell.isoformat(" ", "seconds")
        case timedelta():
            return position(round(cell.total_seconds()))
    return "" if cell is None else str(cell)


def _hour(row: AirtimeRow) -> Cell:
    if row.hour and "T" in row.hour:
        return datetime.fromisoformat(row.hour).replace(tzinfo=None)
    return row.hour and timedelta(seconds=moment(row.hour))


def _day(row: AirtimeRow) -> Cell:
    return date.fromisoformat(row.day) if row.day and row.day[0].isdigit() else row.day


def _offset(row: AirtimeRow) -> Cell:
    """A spreadsheet's times have no zone, so this tells the two hours of a clock change apart."""
    return offset_of(datetime.fromisoformat(row.hour)) if row.hour and "T" in row.hour else None


_GROUPS = {
    "person": [Column("name", lambda row: row.name), Column("identity", lambda row: row.identity or row.person)],
    "channel": [Column("channel", lambda row: row.channel)],
    "programme": [Column("programme", lambda row: row.programme)],
    "hour": [Column("hour", _hour), Column("utc_offset", _offset)],
    "day": [Column("day", _day)],
}
AIRTIME = Column("airtime", lambda row: timedelta(seconds=row.seconds))
SECONDS = Column("seconds", lambda row: row.seconds)
_FIGURES = AIRTIME, SECONDS, Column("appearances", lambda row: row.appearances)
_TITLES = *(column.title for group in (*_GROUPS.values(), _FIGURES) for column in group), *ABOUT_TITLES


def columns_of(report: AirtimeReport) -> list[Column]:
    """What it is grouped by, in the order asked, and then the figures."""
    return [*{column.title: column for column in _grouped(report.query.by)}.values(), *_FIGURES]


def total_of(report: AirtimeReport, columns: list[Column]) -> list[Cell]:
    """Appearances are not summed, since one may count in several rows."""
    sums: dict[Column, Cell] = {columns[0]: "Total"}
    sums |= {AIRTIME: timedelta(seconds=report.seconds), SECONDS: report.seconds}
    return list(map(sums.get, columns))


def _grouped(groupings: list[str]) -> Iterator[Column]:
    titles = attribute_titles((each.removeprefix(BY_ATTRIBUTE) for each in groupings if each not in _GROUPS), _TITLES)
    for grouping in groupings:
        if grouping in _GROUPS:
            yield from _GROUPS[grouping]
        else:
            key = plain_name(grouping.removeprefix(BY_ATTRIBUTE))
            yield _attribute(key, titles[key])


def _attribute(key: str, title: str) -> Column:
    def cell(row: AirtimeRow) -> Cell:
        return next((value for name, value in row.attributes.items() if plain_name(name) == key), None)

    return Column(title, cell, is_users=True)
