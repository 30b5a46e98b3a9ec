"""`castline group`: Flip MMC on a file of segments, or on a stored cast."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.cli.suffixes import format_of
from castline.cli.tables import write_table
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.segments import Group, StoredCast
    from castline.transport.kafka import Connection

SHOWN_TAGS, SHOWN_PEOPLE = 10, 3


@with_kafka
def group(
    kafka: "Connection | None",
    groups: Annotated[int, typer.Option(envvar="CASTLINE_GROUPS", min=1, help="The number of groups.")],
    out: Annotated[Path, typer.Option(envvar="CASTLINE_OUT", help="The CSV file to write, as segment,group,tags.")],
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[SEGMENTS.jsonl]", help="One id, features and tags a line. Or cut a stored cast."),
    ] = None,
    data: options.StoredData = None,
    cast: Annotated[str | None, typer.Option(envvar="CASTLINE_CAST", help="The stored cast to cut.")] = None,
    segment_seconds: Annotated[
        int, typer.Option(envvar="CASTLINE_SEGMENT_SECONDS", min=1, max=10**9, help="The length of a cast's segments.")
    ] = 30,
    min_size: Annotated[
        int | None, typer.Option(envvar="CASTLINE_MIN_SIZE", min=1, help="The fewest segments in a group.")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(envvar="CASTLINE_MAX_SIZE", min=1, help="The most segments in a group.")
    ] = None,
    tag_weight: Annotated[
        float, typer.Option(envvar="CASTLINE_TAG_WEIGHT", help="Raise it to trust tags more, and features less.")
    ] = 1,
    seed: Annotated[int, typer.Option(envvar="CASTLINE_SEED", min=0, help="Another seed tries other starts.")] = 0,
    database: options.Database = None,
) -> None:
    """Group segments by their features and noisy tags, and clean the tags, with Flip MMC."""
    from castline.segments import group_segments, read_segments

    if file:
        place, segments = str(file), read_segments(file, _warn)
        if out.exists() and out.samefile(file):
            raise CastlineError(f"{out}: this is the file of segments; give --out another path")
    elif kafka or data or database:
        store = one_transport(kafka, data) if data or not database else None
        name, stored = _stored_cast(store, database, cast)
        place, segments = f"cast {name!r} in segments of {segment_seconds} s", stored.segments(segment_seconds)
    else:
        raise CastlineError("give a file of segments, or a stored cast with --data DIR or --kafka HOST:PORT")
    format_of(out, ["csv"])
    try:
        found = group_segments(segments, groups, min_size, max_size, tag_weight, seed)
    except CastlineError as error:
        raise CastlineError(f"{place}: {error}") from error
    for note in found.notes:
        _warn(f"{place}: {note}")
    rows = [
        (segment.id, f"g{number + 1}", ";".join(tag.replace(";", ",") for tag in tags))
        for segment, number, tags in zip(segments, found.group_of, found.tags_of, strict=True)
    ]
    write_table(out, ("segment", "group", "tags"), rows)
    for number, described in enumerate(found.groups, 1):
        typer.echo(f"g{number}: {_summary(described)}")
    typer.echo(f"Wrote {out}: segments {len(rows)}, groups {groups}")


def _warn(text: str) -> None:
    typer.echo(text, err=True)


def _summary(group: "Group") -> str:
    lists = {"tags": group.tags[:SHOWN_TAGS], "people": group.people[:SHOWN_PEOPLE]}
    parts = [f"segments {group.size}", *(f"{kind} {', '.join(names)}" for kind, names in lists.items() if names)]
    return "".join(filter(str.isprintable, "; ".join(parts)))


def _stored_cast(
    store: "Connection | Path | None", database: str | None, wanted: str | None
) -> tuple[str, "StoredCast"]:
    from castline.messages import parse_update
    from castline.runtime.keeping import Keeping
    from castline.runtime.local import stored_updates
    from castline.segments import StoredCast

    casts = defaultdict[str, StoredCast](StoredCast)

    def fold(line: bytes | str) -> None:
        update = parse_update(line)
        casts[update.cast].fold(update)
        if len(casts) > 1:
            raise CastlineError(f"several casts are stored, such as {' and '.join(map(repr, casts))}; give --cast")

    if store is None or isinstance(store, Path):
        for line in stored_updates(store, wanted, Keeping(database=database)):
            fold(line)
    else:
        asyncio.run(_from_kafka(store, wanted, fold))
    if not casts:
        named = "" if wanted is None else f" named {wanted!r}"
        raise CastlineError(f"no cast{named} is stored there; `castline events` shows what is")
    return casts.popitem()


async def _from_kafka(connection: "Connection", cast: str | None, fold: Callable[[bytes], None]) -> None:
    from castline.transport.kafka import checked_topics, history
    from castline.transport.kafka.topics import HISTORY

    async for line in history.compacted_updates(await checked_topics(connection, [HISTORY]), cast):
        fold(line)
