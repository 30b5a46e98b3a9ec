"""`castline serve`: the clusterer and the gateway, for shots that others send."""

import logging
from collections.abc import Callable
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import one_transport, with_kafka
from castline.errors import CastlineError
from castline.settings import Settings

if TYPE_CHECKING:
    from castline.cli.running import Door
    from castline.gateway import PhotoReader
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
    tokens: options.Tokens = None,
    models: options.Models = None,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
) -> None:
    """Take shots from Kafka or over HTTP, and serve the cast."""
    from castline.cli.logs import log_as_json
    from castline.cli.running import Door, run_until_stopped

    settings, photos = Settings(strictness=strictness, retention_days=retention_days), cache(partial(_reader, models))
    log_as_json()
    if kafka:
        one_transport(kafka, data)
    elif role is not Role.ALL:
        raise CastlineError(f"the {role} can run alone only on Kafka; give --kafka HOST:PORT, or leave out --role")
    if not kafka:
        run_until_stopped(_embedded(data, settings, Door(host, port, tokens), photos))
    elif role is Role.CLUSTERER:
        run_until_stopped(_clusterer(kafka, member, settings, host, port))
    else:
        run_until_stopped(_gateway(kafka, role, member, settings, Door(host, port, tokens), photos))


def _reader(models: Path | None) -> "PhotoReader":
    """The models are loaded for the first photo, since most gateways never see one."""
    from castline.vision import Worker, load_pack

    return Worker(load_pack(models))


async def _embedded(data: Path | None, settings: Settings, door: "Door", photos: Callable[[], "PhotoReader"]) -> None:
    from castline.cli.running import dashboard, forever, one_process

    if data is None:
        _log.warning("without --data, nothing is kept when this stops")
    with one_process(data, settings) as (transport, view):
        transport.restore()
        async with dashboard(transport, view, [transport], door, photos=photos):
            await forever()


async def _clusterer(connection: "Connection", name: str | None, settings: Settings, host: str, port: int) -> None:
    from castline.cli.running import probes
    from castline.transport.kafka import Member, checked_topics

    member = Member(await checked_topics(connection), settings, name)
    async with probes([member], host, port):
        await member.run()


async def _gateway(
    connection: "Connection",
    role: Role,
    name: str | None,
    settings: Settings,
    door: "Door",
    photos: Callable[[], "PhotoReader"],
) -> None:
    from castline.cli.running import dashboard, together
    from castline.gateway import View
    from castline.transport.kafka import Follower, Member, Sender, checked_topics
    from castline.transport.kafka.topics import ALL, FACES, HISTORY, SHOTS

    topics = await checked_topics(connection, ALL if role is Role.ALL else [SHOTS, HISTORY, FACES])
    view = View(retention=settings.retention)
    parts: list[Member | Follower] = [follower := Follower(topics, view.apply)]
    if role is Role.ALL:
        parts.append(Member(topics, settings, name))
    # The sender is not probed: a gateway that cannot write still serves its readers.
    async with (
        Sender.connected(topics) as sender,
        dashboard(sender, view, parts, door, photos=photos, catch_up=follower.catch_up),
    ):
        await together(*(part.run() for part in parts))
