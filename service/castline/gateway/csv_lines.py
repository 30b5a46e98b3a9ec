"""Reads a CSV file as people save it: with any usual separator, a byte order mark, and blank lines."""

import codecs
import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from castline.errors import InvalidError
from castline.messages import spreadsheet_text

UTF_16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE

Lines = Iterator[tuple[int, list[str]]]
"""Each line that is not blank, with its number."""


def under_header(
    content: bytes, is_header: Callable[[list[str]], bool], within: int = 1
) -> tuple[list[str], Lines] | None:
    """The header, if some separator gives one `within` so many rows of the top, and the rows below it."""
    text = _decoded(content)
    for separator in ",;\t":
        lines = _filled_lines(text, separator)
        with suppress(InvalidError):  # Quoted titles cannot be read with another separator than their own.
            for _, header in islice(lines, within):
                if is_header(header):
                    return header, lines
    return None


def _decoded(content: bytes) -> str:
    try:
        return content.decode("utf-16" if content.startswith(UTF_16_MARKS) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidError(f"line {line} of the table is not UTF-8; save it as CSV UTF-8") from None


def _filled_lines(text: str, separator: str) -> Lines:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            is_hint = reader.line_num == 1 and separator.join(cells).lower().startswith("sep=")  # Meant for Excel.
            if any(cells := [_as_typed(cell.strip()) for cell in cells]) and not is_hint:
                yield reader.line_num, cells
    except csv.Error as error:
        raise InvalidError(f"line {reader.line_num} of the table: {error}; see that each quote is closed") from None


def _as_typed(cell: str) -> str:
    return cell[1:] if cell[1:] and spreadsheet_text(cell[1:]) == cell else cell
