"""`castline cluster`: the offline methods on a file of shots."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.suffixes import format_of
from castline.cli.tables import write_table
from castline.errors import CastlineError, MessageError

if TYPE_CHECKING:
    from castline.offline import RecordedCast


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
    format_of(out, ["csv"])
    constrained = method is Method.C1C
    rows: list[tuple[str, str, str]] = []
    people = 0
    for cast in casts:
        found = cast.cluster(clusters, must_links=constrained and must_link, cannot_links=constrained and cannot_link)
        for note in found.notes:
            typer.echo(f"{shots}: cast {cast.name!r}: {note}", err=True)
        rows += [(track, f"p{people + person + 1}", cast.name) for track, person in found.of_track.items()]
        people += len(set(found.of_track.values()))
    header = ("track", "person", "cast") if len(casts) > 1 else ("track", "person")
    write_table(out, header, (row[: len(header)] for row in rows))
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
