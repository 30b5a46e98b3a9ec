"""`castline events`: the updates that a data folder or Kafka holds."""

import asyncio
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.transport.kafka import Connection


@with_kafka
def events(
    kafka: "Connection | None",
    data: options.StoredData = None,
    cast: Annotated[str | None, typer.Option(envvar="CASTLINE_CAST", help="Only this cast's updates.")] = None,
    dead_letters: Annotated[
        bool, typer.Option("--dead-letters", envvar="CASTLINE_DEAD_LETTERS", help="List refused messages instead.")
    ] = False,
) -> None:
    """Print the stored updates as JSON lines."""
    from castline.transport import stored_updates

    store = one_transport(kafka, data)
    if not isinstance(store, Path):
        asyncio.run(_from_kafka(store, cast, dead_letters=dead_letters))
    elif dead_letters:
        raise CastlineError("a data folder keeps no dead letters, since the sender is told at once; use --kafka")
    else:
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in stored_updates(store, cast))


async def _from_kafka(connection: "Connection", cast: str | None, *, dead_letters: bool) -> None:
    from castline.transport.kafka import checked_topics, stored
    from castline.transport.kafka.topics import DEAD_LETTERS, UPDATES

    topics = await checked_topics(connection, [DEAD_LETTERS if dead_letters else UPDATES])
    async for line in stored.dead_letters(topics) if dead_letters else stored.stored_updates(topics, cast):
        sys.stdout.buffer.write(line + b"\n")
