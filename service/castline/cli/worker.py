"""`castline worker`: the worker alone, sending its shots to Kafka."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.kafka import required, with_kafka
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.transport.kafka import Connection


@with_kafka
def worker(
    kafka: "Connection | None",
    sources: Annotated[list[str] | None, typer.Argument(metavar="SOURCE...", help="Video files.")] = None,
    listed: Annotated[
        Path | None,
        typer.Option("--sources", envvar="CASTLINE_SOURCES", metavar="FILE", help="More sources, one a line."),
    ] = None,
    replica: Annotated[int, typer.Option(envvar="CASTLINE_REPLICA", min=0, help="Which worker this is, from 0.")] = 0,
    replicas: Annotated[
        int, typer.Option(envvar="CASTLINE_REPLICAS", min=1, help="How many workers share the sources.")
    ] = 1,
    models: options.Models = None,
    cast: options.Cast = None,
    host: options.Host = options.HOST,
    port: Annotated[
        int | None, typer.Option(envvar="CASTLINE_PORT", help="Serve probes and metrics on this port.")
    ] = None,
) -> None:
    """Turn videos into shots, and send them to Kafka."""
    from castline.cli.logs import log_as_json
    from castline.cli.running import forever, probes, run_until_stopped
    from castline.cli.sources import listed_sources, share_of
    from castline.cli.videos import open_videos, watch_videos
    from castline.messages import Shot
    from castline.transport.kafka import Sender, checked_topics
    from castline.vision import Worker, load_pack

    connection = required(kafka)
    share = share_of([*(sources or ()), *listed_sources(listed)], replica, replicas)
    log_as_json()
    whole = True

    async def run() -> None:
        nonlocal whole
        async with (
            Sender.connected(await checked_topics(connection)) as sender,
            nullcontext() if port is None else probes([sender], host, port),
        ):

            async def send(shot: Shot) -> None:
                [refusal] = await sender.submit([shot], patient=True)
                if refusal:
                    raise CastlineError(f"{shot.stream}: {refusal}")

            if share:
                videos = open_videos(share)
                whole = await watch_videos(Worker(load_pack(models)), videos, cast, send) and len(videos) == len(share)
            if port is not None:
                await forever()  # Under a supervisor, an exit would only start the same files again.

    run_until_stopped(run())
    if not whole:
        raise typer.Exit(1)
