"""What `castline serve` runs, for each role and transport."""

import logging
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path

from castline.errors import CastlineError
from castline.gateway import PhotoReader
from castline.runtime.accepting import accepting
from castline.runtime.archiver import Archiver
from castline.runtime.directory import directing
from castline.runtime.keeping import Keeping, chores
from castline.runtime.lag import Lag
from castline.runtime.local import one_process
from castline.runtime.running import Door, dashboard, forever, probes, together
from castline.runtime.webhooks import Webhooks
from castline.settings import Settings
from castline.transport.kafka import Connection, Member, Sender, checked_topics
from castline.transport.kafka.topics import ALL, FACES, HISTORY, SHOTS

Photos = Callable[[], PhotoReader]

_log = logging.getLogger(__name__)


async def embedded(
    data: Path | None,
    settings: Settings,
    keeping: Keeping,
    door: Door,
    photos: Photos,
    webhooks: Webhooks,
    accept_names: float | None = None,
) -> None:
    if data is None:
        _log.warning("without --data, nothing is kept when this stops")
    with one_process(data, settings, keeping=keeping) as (transport, archive), directing(archive, webhooks):
        transport.restore()
        async with (
            dashboard(transport, archive, [transport], door, photos=photos),
            accepting(archive, transport, accept_names),
        ):
            await forever()


async def clusterer(connection: Connection, name: str | None, settings: Settings, host: str, port: int) -> None:
    member = Member(await checked_topics(connection), settings, name)
    async with probes([member], host, port):
        await member.run()


async def archiver(connection: Connection, keeping: Keeping, replica: int, replicas: int, host: str, port: int) -> None:
    """The first replica does the chores for all."""
    if not keeping.database:
        raise CastlineError("an archiver needs a place to write; give --database postgresql://USER@HOST/NAME")
    topics = await checked_topics(connection, [HISTORY, FACES])
    if not replica < replicas <= topics.partitions:
        raise CastlineError(
            f"there is no replica {replica} among {replicas} archivers of {topics.partitions} partitions; "
            "count --replica from 0, and keep --replicas within the partitions"
        )
    with closing(keeping.archive()) as archive, nullcontext() if replica else chores(archive):
        folding = Archiver(topics, archive, range(replica, topics.partitions, replicas))
        async with probes([folding], host, port):
            await folding.run()


async def directory(keeping: Keeping, webhooks: Webhooks, host: str, port: int) -> None:
    """It needs no Kafka, since the archivers leave its letters in the database."""
    if not keeping.database:
        raise CastlineError("a directory needs the archivers' database; give --database postgresql://USER@HOST/NAME")
    with closing(keeping.archive()) as archive, directing(archive, webhooks) as director:
        async with probes([director], host, port):
            await forever()


async def gateway(
    connection: Connection,
    keeping: Keeping,
    door: Door,
    photos: Photos,
    webhooks: Webhooks,
    member: Callable[..., Member] | None = None,
    accept_names: float | None = None,
) -> None:
    """Given a `member` to make, it is every role at once. With no database it is its own archiver and directory."""
    topics = await checked_topics(connection, ALL if member else [SHOTS, HISTORY, FACES])
    if not (keeping.database or topics.has_whole_history):
        raise CastlineError(f"topic {topics[HISTORY]} drops its past, so only an archive has that; give --database")
    folds = bool(member or not keeping.database)
    with (
        closing(keeping.archive()) as archive,
        chores(archive) if folds else nullcontext(),
        directing(archive, webhooks) if folds else nullcontext(),
    ):
        parts: list[Lag | Archiver | Member] = [lag := Lag(topics, archive, is_folded_here=not keeping.database)]
        parts += [Archiver(topics, archive, range(topics.partitions))] if folds else []
        parts += [member(topics)] if member else []
        # Neither the sender nor the database decides readiness: a gateway that lacks one still serves with the other.
        probed = [part for part in parts if not (keeping.database and isinstance(part, Archiver))]
        async with (
            Sender.connected(topics) as sender,
            dashboard(sender, archive, probed, door, photos=photos, catch_up=lag.catch_up, is_whole=lag.ready),
            accepting(archive, sender, accept_names),
        ):
            await together(*(part.run() for part in parts))
