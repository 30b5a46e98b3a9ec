"""`castline topics`: creates the Kafka topics, and checks them."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import required, with_kafka
from castline.settings import Settings

if TYPE_CHECKING:
    from castline.transport.kafka import Connection


@with_kafka
def topics(
    kafka: "Connection | None",
    partitions: Annotated[
        int,
        typer.Option(
            envvar="CASTLINE_PARTITIONS", min=1, max=1000, help="The most clusterers that can work. It cannot change."
        ),
    ] = 12,
    replication: Annotated[
        int | None, typer.Option(envvar="CASTLINE_REPLICATION", min=1, help="Copies; 3 if there are so many brokers.")
    ] = None,
    retention_days: options.Retention = Settings.retention_days,
    database: options.UnusedDatabase = None,
) -> None:
    """Create the Kafka topics that are missing, and check the others."""
    from castline.transport.kafka import checked_topics, create_topics

    connection = required(kafka)
    for name in asyncio.run(
        create_topics(connection, partitions, replication, Settings(retention_days=retention_days))
    ):
        print(f"Created {name}")
    count = asyncio.run(checked_topics(connection)).partitions
    print(f"The topics of {connection.prefix!r} are in order, with {count} partition{'s' * (count > 1)} each.")
