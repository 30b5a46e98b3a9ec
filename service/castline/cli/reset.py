"""`castline reset`: makes a cast start afresh."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.transport.kafka import Connection


@with_kafka
def reset(
    kafka: "Connection | None",
    cast: Annotated[str, typer.Argument(metavar="CAST")],
    data: options.StoredData = None,
    yes: Annotated[bool, typer.Option("--yes", envvar="CASTLINE_YES", help="Do not ask first.")] = False,
    database: options.UnusedDatabase = None,
) -> None:
    """Start a cast afresh with its next shot, as after damage or for a new model. Its reports stay."""
    from castline.transport import reset_cast

    store = one_transport(kafka, data)
    if not yes:
        typer.confirm(f"Forget every person of cast {cast!r}, except in its reports?", abort=True)
    if not (reset_cast(store, cast) if isinstance(store, Path) else asyncio.run(_on_kafka(store, cast))):
        raise CastlineError(f"there is no stored state of a cast {cast!r}; check its name")
    print(f"Cast {cast!r} starts afresh with its next shot.")


async def _on_kafka(connection: "Connection", cast: str) -> bool:
    from castline.transport.kafka import checked_topics, stored
    from castline.transport.kafka.topics import STATE

    return await stored.reset_cast(await checked_topics(connection, [STATE]), cast)
