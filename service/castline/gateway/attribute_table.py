"""The gallery's attributes as a spreadsheet: a row for each person, and a column for each attribute."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from castline.errors import InvalidError
from castline.gateway import csv_lines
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
    table = csv_lines.under_header(content, lambda header: bool({"name", "identity"} & set(map(plain_name, header))))
    if not table:
        raise InvalidError("the table's first row has no column `name`; put the titles first, and save it as CSV UTF-8")
    _check(table[0])
    return _rows(*table)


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
