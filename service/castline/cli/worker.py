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
    sources: video_options.Sources = None,
    listed: video_options.SourcesFile = None,
    programme: video_options.Programme = None,
    aired: video_options.Aired = None,
    again: Annotated[
        bool, typer.Option("--again", envvar="CASTLINE_AGAIN", help="Send files that were sent before, after a reset.")
    ] = False,
    replica: Annotated[int, typer.Option(envvar="CASTLINE_REPLICA", min=0, help="Which worker this is, from 0.")] = 0,
    replicas: Annotated[
        int, typer.Option(envvar="CASTLINE_REPLICAS", min=1, help="How many workers share the sources.")
    ] = 1,
    models: options.Models = None,
    device: video_options.Device = video_options.DeviceName.AUTO,
    cast: options.Cast = None,
    realtime: video_options.Realtime = False,
    silence_seconds: video_options.Silence = video_options.SILENCE_SECONDS,
    read_names: video_options.ReadNames = True,
    text_model: video_options.TextModel = None,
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
    from castline.runtime.running import probes, run_until_stopped
    from castline.runtime.watching.catalogue import Catalogue
    from castline.runtime.watching.lineup import Lineup, check_that_one_opens
    from castline.runtime.watching.listing import Listing
    from castline.runtime.watching.notes import Notes
    from castline.runtime.watching.rig import Options, Rig
    from castline.runtime.watching.shares import Share
    from castline.transport.kafka import Sender, checked_topics
    from castline.transport.kafka.topics import SHOTS
    from castline.vision import Worker, load_pack

    connection, log = required(kafka), logging.getLogger("castline.worker")
    listing = Listing(video_options.given(sources, programme, aired), listed, log.warning)
    share = Share(replica, replicas, is_fixed=listed is None)
    log_as_json()
    if not listed:
        check_that_one_opens(share.of(listing.sources), log.warning)
    vision = Worker(load_pack(models), device.value, read_names=read_names, text_model=text_model)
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

            how = Options(
                cast=cast, realtime=realtime, silence_seconds=silence_seconds, spare=[Path(media)] if media else []
            )
            blank = Catalogue(Notes(None, log.warning))
            rig = Rig(vision, send, log.warning, how, store, past=lambda catalogue: blank if again else catalogue)
            await (lineup := Lineup(listing, share, rig)).watch()
            whole = not lineup.has_failed
            if port is not None:
                await lineup.watch(forever=True)  # Under a supervisor, an exit would only start the same files again.

    run_until_stopped(run())
    if not whole:
        raise typer.Exit(1)
