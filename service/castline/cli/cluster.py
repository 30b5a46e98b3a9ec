"""`castline cluster`: the offline methods on a file of shots."""

import csv
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.errors import CastlineError, MessageError

if TYPE_CHECKING:
    from castline.offline import RecordedCast

# Leading apostrophes are matched too, so that no two ids are written alike. A signed number is no formula.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)'*\s*[=+@-]")


class Method(StrEnum):
    C1C = "c1c"
    FINCH = "finch"


def cluster(
    shots: Annotated[Path, typer.Argument(metavar="SHOTS.jsonl", help="Recorded shots, one JSON object a line.")],
    out: Annotated[Path, typer.Option(envvar="CASTLINE_OUT", help="The CSV file to write, as track,person.")],
    method: Annotated[
        Method, typer.Option(envvar="CASTLINE_METHOD", case_sensitive=False, help="FINCH ignores all links.")
    ] = Method.C1C,
    clusters: Annotated[
        int | None,
        typer.Option(
            envvar="CASTLINE_CLUSTERS",
            min=1,
            help="The number of people in each cast. Without it, the level that fits best is taken.",
        ),
    ] = None,
    must_link: Annotated[
        bool, typer.Option(envvar="CASTLINE_MUST_LINK", help="Keep must-linked tracks together.")
    ] = True,
    cannot_link: Annotated[
        bool, typer.Option(envvar="CASTLINE_CANNOT_LINK", help="Keep overlapping and cannot-linked tracks apart.")
    ] = True,
) -> None:
    """Cluster a whole recording at once, with C1C or FINCH."""
    casts = _read(shots)
    if out.exists() and out.samefile(shots):
        raise CastlineError(f"{out}: this is the file of shots; give --out another path")
    constrained = method is Method.C1C
    rows: list[tuple[str, str, str]] = []
    people = 0
    for cast in casts:
        found = cast.cluster(clusters, must_links=constrained and must_link, cannot_links=constrained and cannot_link)
        for note in found.notes:
            typer.echo(f"{shots}: cast {cast.name!r}: {note}", err=True)
        rows += [(track, f"p{people + person + 1}", cast.name) for track, person in found.of_track.items()]
        people += len(set(found.of_track.values()))
    _write(out, ("track", "person", "cast") if len(casts) > 1 else ("track", "person"), rows)
    typer.echo(f"Wrote {out}: tracks {len(rows)}, people {people}")


def _read(path: Path) -> list["RecordedCast"]:
    from castline.messages import numbered_lines, open_lines, parse_shot
    from castline.offline import RecordedCast

    casts: dict[str, RecordedCast] = {}
    for number, line in numbered_lines(open_lines(path)):
        try:
            shot = parse_shot(line)
            casts.setdefault(shot.cast_name, RecordedCast(shot.cast_name)).add(shot)
        except MessageError as error:
            typer.echo(f"{path}:{number}: {error}", err=True)
    if not casts:
        raise CastlineError(f"{path}: no line holds a valid shot; give a file with one shot a line, as JSON")
    return list(casts.values())


def _write(path: Path, header: tuple[str, ...], rows: list[tuple[str, str, str]]) -> None:
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(header)
            table.writerows([_as_text(cell) for cell in row[: len(header)]] for row in rows)
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give --out a file that can be written") from error


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
