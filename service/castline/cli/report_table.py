"""The airtime report as a table for the terminal."""

from collections.abc import Iterator

from rich.cells import cell_len

from castline.cli.outputs import printable
from castline.gateway.downloads.table import AIRTIME, SECONDS, as_text, columns_of, total_of
from castline.messages.airtime import AirtimeReport


def table_lines(report: AirtimeReport) -> Iterator[str]:
    """The rows, their total and the statement. A script such as Chinese takes two places a character."""
    columns = [column for column in columns_of(report) if column is not SECONDS]
    rows = [[column.cell(row) for column in columns] for row in report.rows]
    rows += [total_of(report, columns)] * (len(rows) != 1)
    texts = [[printable(column.heading) for column in columns], *([printable(as_text(c)) for c in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    first_figure = columns.index(AIRTIME)
    for row in texts:
        padding = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = (row[at] + pad if at < first_figure else pad + row[at] for at, pad in enumerate(padding))
        yield "  ".join(cells).rstrip()
    yield ""
    yield from map(printable, report.statement)
