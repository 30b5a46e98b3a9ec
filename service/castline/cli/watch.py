"""`castline watch`: from video to a live cast list, in one process."""

import asyncio
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from castline.cli import options, video_options
from castline.cli.outputs import print_casts, warn
from castline.settings import Settings


def watch(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=video_options.SOURCES_HELP)],
    models: options.Models = None,
    device: video_options.Device = video_options.DeviceName.AUTO,
    cast: options.Cast = None,
    realtime: video_options.Realtime = False,
    silence_seconds: video_options.Silence = video_options.SILENCE_SECONDS,
    every_frame: Annotated[
        bool, typer.Option("--every-frame", envvar="CASTLINE_EVERY_FRAME", help="Examine every frame. It is slow.")
    ] = False,
    captions: Annotated[
        Path | None,
        typer.Option(
            envvar="CASTLINE_CAPTIONS", metavar="FILE", help="Guess names from the WebVTT or SRT captions of one file."
        ),
    ] = None,
    serve: Annotated[
        bool, typer.Option(envvar="CASTLINE_SERVE", help="Without the page, print the cast and exit at the end.")
    ] = True,
    shots: Annotated[
        Path | None, typer.Option(envvar="CASTLINE_SHOTS", metavar="FILE", help="Record the shots as JSON lines.")
    ] = None,
    events: options.Events = None,
    data: options.Data = None,
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    tokens: options.Tokens = None,
    webhooks: options.WebhooksFile = None,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
    database: options.Database = None,
    media: options.Media = None,
    face_days: options.FaceDays = None,
    record_days: options.RecordDays = None,
    log_days: options.LogDays = None,
) -> None:
    """Find who is in videos and live feeds, and show them on a web page as they appear."""
    from castline.captions import Captions
    from castline.errors import CastlineError
    from castline.messages import Shot
    from castline.runtime.directory import directing
    from castline.runtime.files import json_lines
    from castline.runtime.indexed import Indexed
    from castline.runtime.local import one_process
    from castline.runtime.running import Door, dashboard, forever, run_until_stopped
    from castline.runtime.sources import named
    from castline.runtime.videos import Videos
    from castline.vision import Worker, load_pack

    settings = Settings(strictness=strictness, retention_days=retention_days)
    keeping = options.keeping(database, media, retention_days, face_days, record_days, log_days)
    door, receivers = Door(host, port, tokens) if serve else None, options.webhooks(webhooks)
    wanted = named(sources)
    if captions and (len(wanted) > 1 or wanted[0].is_feed):
        raise CastlineError(
            "--captions belong to one video file, on its clock; watch that file alone, or leave them out"
        )
    speakers = Captions.read(captions) if captions else None
    videos = Videos(wanted, lambda text: warn(f"castline: {text}"), realtime=realtime, silence_seconds=silence_seconds)
    worker = Worker(load_pack(models), device.value, every_frame=every_frame)
    inputs = [Path(source.location) for source in wanted if not source.is_feed] + ([captions] if captions else [])
    whole = any(source.is_feed for source in wanted)  # A signal is the usual way to end a live feed.

    async def run() -> None:
        nonlocal whole
        with (
            one_process(data, settings, events, *inputs, keeping=keeping) as (transport, archive),
            directing(archive, receivers) as director,
            json_lines(shots, spare=[*inputs, *filter(None, [events])]) as record,
        ):
            indexed = Indexed.of_archive(archive, transport, cast, settings.tuning) if data and inputs else None

            def recorded(shot: Shot) -> Shot:
                shot = speakers.tagged(shot) if speakers else shot
                record([shot.model_copy(update={"frames": None})])  # They are not in the file.
                return shot

            async def send(shot: Shot) -> None:
                [refusal] = await transport.submit([recorded(shot)])
                if refusal:
                    raise CastlineError(f"{shot.stream}: {refusal}")

            async with (
                dashboard(transport, archive, [transport], door, photos=lambda: worker) if door else nullcontext()
            ):
                try:
                    whole = await videos.watch(worker, cast, send, indexed, repeated=recorded, media=archive.media)
                    await asyncio.to_thread(director.catch_up)
                finally:
                    await asyncio.to_thread(print_casts, archive)
                if serve:
                    await forever()

    run_until_stopped(run())
    if not whole:
        raise typer.Exit(1)
