"""`castline events`: the updates that an archive or Kafka holds."""

import asyncio
import json
import sys
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.cli.outputs import warn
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
    database: options.Database = None,
) -> None:
    """Print the stored updates as JSON lines."""
    from castline.runtime.keeping import Keeping
    from castline.runtime.local import stored_updates

    store = None if database and not (kafka and (data or dead_letters)) else one_transport(kafka, data)
    if kafka and store:
        asyncio.run(_from_kafka(kafka, cast, dead_letters=dead_letters))
    elif dead_letters:
        raise CastlineError("a data folder keeps no dead letters, since the sender is told at once; use --kafka")
    else:
        _print(stored_updates(data, cast, Keeping(database=database)))


def _print(lines: Iterator[str]) -> None:
    if first := next(lines, None):
        if json.loads(first)["seq"] > 1:
            warn("castline: older updates have aged out of the log; read the people, and follow from their `seq`")
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in chain([first], lines))


async def _from_kafka(connection: "Connection", cast: str | None, *, dead_letters: bool) -> None:
    from castline.transport.kafka import checked_topics, stored
    from castline.transport.kafka.topics import DEAD_LETTERS, UPDATES

    topics = await checked_topics(connection, [DEAD_LETTERS if dead_letters else UPDATES])
    async for line in stored.dead_letters(topics) if dead_letters else stored.stored_updates(topics, cast):
        sys.stdout.buffer.write(line + b"\n")
