"""`castline worker`: the worker alone, sending its shots to Kafka."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options, video_options
from castline.cli.kafka import required, with_kafka
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.transport.kafka import Connection


@with_kafka
def worker(
    kafka: "Connection | None",
    sources: Annotated[list[str] | None, typer.Argument(metavar="SOURCE...", help=video_options.SOURCES_HELP)] = None,
    listed: Annotated[
        Path | None,
        typer.Option("--sources", envvar="CASTLINE_SOURCES", metavar="FILE", help="More sources, one a line."),
    ] = None,
    replica: Annotated[int, typer.Option(envvar="CASTLINE_REPLICA", min=0, help="Which worker this is, from 0.")] = 0,
    replicas: Annotated[
        int, typer.Option(envvar="CASTLINE_REPLICAS", min=1, help="How many workers share the sources.")
    ] = 1,
    models: options.Models = None,
    device: video_options.Device = video_options.DeviceName.AUTO,
    cast: options.Cast = None,
    realtime: video_options.Realtime = False,
    silence_seconds: video_options.Silence = video_options.SILENCE_SECONDS,
    host: options.Host = options.HOST,
    port: Annotated[
        int | None, typer.Option(envvar="CASTLINE_PORT", help="Serve probes and metrics on this port.")
    ] = None,
    database: options.Database = None,
    media: options.Media = None,
) -> None:
    """Turn videos and live feeds into shots, and send them to Kafka."""
    from castline.messages import Shot
    from castline.runtime.keeping import Keeping
    from castline.runtime.logs import log_as_json
    from castline.runtime.running import forever, probes, run_until_stopped
    from castline.runtime.sources import listed_sources, named, share_of
    from castline.runtime.videos import Videos
    from castline.transport.kafka import Sender, checked_topics
    from castline.transport.kafka.topics import SHOTS
    from castline.vision import Worker, load_pack

    connection = required(kafka)
    share = share_of(named([*(sources or ()), *listed_sources(listed)]), replica, replicas)
    log_as_json()
    log = logging.getLogger("castline.worker")
    vision = Worker(load_pack(models), device.value)
    log.info("the pack %s runs on %s", vision.model, vision.device)
    if not (store := Keeping(database=database, media=media).media_store()):
        log.info("no frames or video are kept; for those, give this worker the archive's --media or --database")
    whole = True

    async def run() -> None:
        nonlocal whole
        async with (
            Sender.connected(await checked_topics(connection, [SHOTS])) as sender,
            nullcontext() if port is None else probes([sender], host, port),
        ):

            async def send(shot: Shot) -> None:
                [refusal] = await sender.submit([shot], patient=True)
                if refusal:
                    raise CastlineError(f"{shot.stream}: {refusal}")

            if share:
                videos = Videos(share, log.warning, realtime=realtime, silence_seconds=silence_seconds)
                whole = await videos.watch(vision, cast, send, media=store)
            if port is not None:
                await forever()  # Under a supervisor, an exit would only start the same files again.

    run_until_stopped(run())
    if not whole:
        raise typer.Exit(1)
