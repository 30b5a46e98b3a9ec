"""Writes a command's table."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from castline.errors import CastlineError


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write CSV whose cells a spreadsheet shows as text."""
    from castline.messages import spreadsheet_text

    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(map(spreadsheet_text, row) for row in (header, *rows))
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give --out a file that can be written") from error
