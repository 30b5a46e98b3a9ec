"""`castline serve`: the clusterer and the gateway, for shots that others send."""

import logging
from contextlib import AsyncExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.errors import CastlineError
from castline.settings import Settings

if TYPE_CHECKING:
    from castline.transport.kafka import Connection

_log = logging.getLogger(__name__)


class Role(StrEnum):
    ALL = "all"
    CLUSTERER = "clusterer"
    GATEWAY = "gateway"


@with_kafka
def serve(
    kafka: "Connection | None",
    data: options.Data = None,
    role: Annotated[
        Role, typer.Option(envvar="CASTLINE_ROLE", case_sensitive=False, help="On Kafka, each role can run alone.")
    ] = Role.ALL,
    member: Annotated[
        str | None,
        typer.Option(envvar="CASTLINE_MEMBER", metavar="NAME", help="A fixed name in the group of clusterers."),
    ] = None,
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
) -> None:
    """Take shots from Kafka or over HTTP, and serve the cast."""
    from castline.cli.logs import log_as_json
    from castline.cli.running import run_until_stopped

    settings = Settings(strictness=strictness, retention_days=retention_days)
    log_as_json()
    if kafka:
        one_transport(kafka, data)
        run_until_stopped(_on_kafka(kafka, role, member, settings, host, port))
    elif role is Role.ALL:
        run_until_stopped(_embedded(data, settings, host, port))
    else:
        raise CastlineError(f"the {role} can run alone only on Kafka; give --kafka HOST:PORT, or leave out --role")


async def _embedded(data: Path | None, settings: Settings, host: str, port: int) -> None:
    from castline.cli.running import dashboard, forever, one_process

    if data is None:
        _log.warning("without --data, nothing is kept when this stops")
    with one_process(data, settings) as (transport, view):
        transport.restore()
        async with dashboard(transport, view, [transport], host, port):
            await forever()


async def _on_kafka(
    connection: "Connection", role: Role, member: str | None, settings: Settings, host: str, port: int
) -> None:
    from castline.cli.running import dashboard, probes, together
    from castline.gateway import View
    from castline.transport.kafka import Follower, Member, Sender, checked_topics

    topics = await checked_topics(connection)
    parts: list[Member | Follower] = [] if role is Role.GATEWAY else [Member(topics, settings, member)]
    async with AsyncExitStack() as stack:
        if role is Role.CLUSTERER:
            await stack.enter_async_context(probes(parts, host, port))
        else:
            view, sender = View(), await stack.enter_async_context(Sender.connected(topics))
            parts.append(Follower(topics, view.apply))
            await stack.enter_async_context(dashboard(sender, view, [*parts, sender], host, port))
        await together(*(part.run() for part in parts))
