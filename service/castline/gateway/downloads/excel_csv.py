"""The report as a CSV file that Excel opens by a double click."""

import csv
import io
from zoneinfo import ZoneInfo

from castline.gateway.downloads.cells import BOM, dated, excel_text, on_one_clock
from castline.gateway.downloads.table import ABOUT_TITLES, Cell, as_text, columns_of, total_of
from castline.messages.airtime import AirtimeReport

MAX_CELL_CHARACTERS = 32_767
"""Excel spills a longer cell into the next row."""


def report_csv(report: AirtimeReport) -> bytes:
    """It stays one plain table: the range is in columns of its own, and the statement in the first row's last cell."""
    columns, zone = columns_of(report), ZoneInfo(report.query.zone)
    about = [
        *(_edge(each, zone) for each in on_one_clock(report.start, report.end)),
        report.query.zone,
        report.watched_share,
    ]
    statement: Cell = " ".join(report.statement)[: MAX_CELL_CHARACTERS - 1]
    rows = ([column.cell(row) for column in columns] for row in report.rows)
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(excel_text, [*(column.title for column in columns), *ABOUT_TITLES]))
    for row in rows if report.rows else [total_of(report, columns)]:  # With no row it could state nothing.
        writer.writerow(map(_written, [*row, *about, statement]))
        statement = None
    return (BOM + text.getvalue()).encode(errors="replace")


def _edge(seconds: float | None, zone: ZoneInfo) -> Cell:
    moment = dated(seconds, zone)
    return moment.replace(tzinfo=None) if moment else seconds


def _written(cell: Cell) -> str:
    return excel_text(cell) if isinstance(cell, str) else as_text(cell)
