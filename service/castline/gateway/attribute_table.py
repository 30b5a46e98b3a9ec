"""The gallery's attributes as a spreadsheet: a row for each person, and a column for each attribute."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from castline.errors import InvalidError
from castline.messages import plain_name, spreadsheet_text
from castline.messages.directory import MAX_ATTRIBUTES
from castline.messages.identities import Identity

MAX_ROWS = 100_000

_OWN_COLUMNS = "name", "identity", "watched"


class Row(NamedTuple):
    line: int
    name: str
    identity: str
    watched: str
    attributes: dict[str, str]
    fault: str | None


def read(content: bytes) -> list[Row]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidError(f"line {line} of the table is not UTF-8; save it as CSV UTF-8") from None
    for separator in ",;\t":
        lines = _filled_lines(text, separator)
        header: list[str] = []
        with suppress(InvalidError):  # Quoted titles cannot be read with another separator than their own.
            _, header = next(lines, (0, []))
        if {"name", "identity"} & set(map(plain_name, header)):
            _check(header)
            return _rows(header, lines)
    raise InvalidError("the table's first row has no column `name`; put the titles first, and save it as CSV UTF-8")


def written(identities: Sequence[Identity]) -> str:
    """With the mark by which Excel knows UTF-8."""
    columns = {plain_name(name): name for identity in reversed(identities) for name in identity.attributes}
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(spreadsheet_text, [*_OWN_COLUMNS, *(columns[key] for key in sorted(columns))]))
    for identity in identities:
        values = {plain_name(name): value for name, value in identity.attributes.items()}
        own = identity.label, identity.id, "yes" if identity.watched else "no"
        writer.writerow(map(spreadsheet_text, [*own, *(values.get(key, "") for key in sorted(columns))]))
    return f"\ufeff{text.getvalue()}"


def _filled_lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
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


def _check(header: list[str]) -> None:
    titles = [plain_name(title) for title in header if title]
    if len(titles) > (most := MAX_ATTRIBUTES + len(_OWN_COLUMNS)):
        raise InvalidError(f"the table has over {most} columns; leave some out")
    if twice := [title for title in titles if titles.count(title) > 1]:
        raise InvalidError(f"the table has two columns {twice[0]!r}; rename one")


def _rows(header: list[str], lines: Iterable[tuple[int, list[str]]]) -> list[Row]:
    titles = {at: plain_name(title) if plain_name(title) in _OWN_COLUMNS else title for at, title in enumerate(header)}
    titles = {at: title for at, title in titles.items() if title}
    rows = []
    for line, cells in lines:
        values = {title: cells[at] if at < len(cells) else "" for at, title in titles.items()}
        has_stray = any(cell and at not in titles for at, cell in enumerate(cells))
        fault = "a cell lies under no title; quote any cell that holds the separator" if has_stray else None
        name, identity, watched = (values.pop(title, "") for title in _OWN_COLUMNS)
        rows.append(Row(line, name, identity, watched, values, fault))
        if len(rows) > MAX_ROWS:
            raise InvalidError(f"the table has over {MAX_ROWS:,} rows; send it in parts")
    return rows
