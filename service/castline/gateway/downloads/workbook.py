"""The report as an Excel workbook: the table, what it covers, and the gaps in its feeds."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from xlsxwriter import Workbook
from xlsxwriter.utility import cell_autofit_width

from castline.gateway.downloads.cells import dated, offset_of
from castline.gateway.downloads.table import Cell, columns_of, total_of
from castline.messages.airtime import MAX_ROWS, AirtimeReport

_NUMBER_FORMATS: dict[type, str] = {
    str: "@",
    int: "#,##0",
    float: "#,##0.0",
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    timedelta: "[h]:mm:ss",
}
_PIXELS: dict[type, int] = {datetime: 145, date: 85}
_LEAST_PIXELS, _MOST_PIXELS, _FILTER_BUTTON_PIXELS = 80, 420, 30
_STATEMENT_WIDTH = 110


def report_workbook(report: AirtimeReport) -> bytes:
    columns, zone = columns_of(report), ZoneInfo(report.query.zone)
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as workbook:
        workbook.set_properties({"title": "Airtime report"})
        airtime = _Sheet(workbook, "Airtime")
        airtime.table([each.heading for each in columns], ([each.cell(row) for each in columns] for row in report.rows))
        airtime.total(total_of(report, columns))
        _Sheet(workbook, "About").paragraphs("Airtime report", report.statement)
        _Sheet(workbook, "Coverage").table(["Channel", "Watched", "Of which adverts", "Gaps"], _coverage(report))
        _Sheet(workbook, "Gaps").table(
            ["Channel", "Not watched from", "UTC offset", "Until", "UTC offset then", "Length"], _gaps(report, zone)
        )
        for sheet in workbook.worksheets():
            sheet.set_header("&L" + report.statement[0][:250])
    return content.getvalue()


def _coverage(report: AirtimeReport) -> Iterator[list[Cell]]:
    for each in report.coverage:
        yield [each.channel, timedelta(seconds=each.watched), timedelta(seconds=each.adverts), len(each.gaps)]


def _gaps(report: AirtimeReport, zone: ZoneInfo) -> Iterator[list[Cell]]:
    gaps = ((covered.channel, *gap) for covered in report.coverage for gap in covered.gaps)
    for channel, start, end in islice(gaps, MAX_ROWS):
        first, last = (dated(each, zone) or timedelta(seconds=each) for each in (start, end))
        offsets = [offset_of(each) if isinstance(each, datetime) else None for each in (first, last)]
        yield [channel, first, offsets[0], last, offsets[1], timedelta(seconds=end - start)]
    if more := sum(1 for _ in gaps):
        yield [f"and {more:,} more gaps"]


class _Sheet:
    """Each cell is written by its type, so the library never guesses that a text is a formula or a link."""

    def __init__(self, workbook: Workbook, name: str) -> None:
        self._workbook, self._sheet = workbook, workbook.add_worksheet(name)
        self._next_row, self._pixels = 0, list[int]()
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        self._sheet.set_footer("&L&A&R&P / &N")
        self._sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        self._pixels = [cell_autofit_width(heading) + _FILTER_BUTTON_PIXELS for heading in headings]
        self._write([headings], bold=True, bg_color="#E7ECF2", bottom=1)
        self._write(rows)
        self._sheet.freeze_panes(1, 0)
        self._sheet.repeat_rows(0)
        self._sheet.autofilter(0, 0, self._next_row - 1, len(headings) - 1)
        for column, pixels in enumerate(self._pixels):
            self._sheet.set_column_pixels(column, column, min(max(pixels, _LEAST_PIXELS), _MOST_PIXELS))

    def total(self, cells: Sequence[Cell]) -> None:
        self._next_row += 1  # Right below the table, Excel would sort and filter it with the rows.
        self._write([cells], bold=True, top=1)

    def paragraphs(self, title: str, sentences: Sequence[str]) -> None:
        self._pixels = [0]
        self._sheet.set_column(0, 0, _STATEMENT_WIDTH)
        self._sheet.hide_gridlines(2)
        self._write([[title]], bold=True, font_size=14)
        self._write(([sentence] for sentence in sentences), text_wrap=True, valign="top")

    def _write(self, rows: Iterable[Sequence[Cell]], **look: Any) -> None:
        formats = {
            kind: self._workbook.add_format({"num_format": code} | look) for kind, code in _NUMBER_FORMATS.items()
        }
        for cells in rows:
            for column, cell in enumerate(cells):
                if cell is not None:
                    self._write_cell(column, cell, formats[type(cell)])
            self._next_row += 1

    def _write_cell(self, column: int, cell: Cell, look: Any) -> None:
        place = self._next_row, column
        if isinstance(cell, str):
            pixels = cell_autofit_width(cell[:100])
            self._sheet.write_string(*place, cell, look)
        else:
            pixels = _PIXELS.get(type(cell), 0)
            self._sheet.write(*place, cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell, look)
        self._pixels[column] = max(self._pixels[column], pixels)
