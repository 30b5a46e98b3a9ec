"""`castline watch`: from video to a live cast list, in one process."""

import asyncio
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from castline.cli import options
from castline.cli.outputs import json_lines, print_casts
from castline.settings import Settings


def watch(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Video files.")],
    models: options.Models = None,
    cast: options.Cast = None,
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
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
) -> None:
    """Find who is in videos, and show them on a web page as they appear."""
    from castline.cli.running import Door, dashboard, forever, one_process, run_until_stopped
    from castline.cli.videos import open_videos, watch_videos
    from castline.errors import CastlineError
    from castline.messages import Shot
    from castline.vision import Worker, load_pack

    settings = Settings(strictness=strictness, retention_days=retention_days)
    door = Door(host, port, tokens) if serve else None
    videos = open_videos(sources)
    worker = Worker(load_pack(models))
    inputs = [Path(source) for source in sources]
    whole = False

    async def run() -> None:
        nonlocal whole
        with (
            one_process(data, settings, events, *inputs) as (transport, view),
            json_lines(shots, spare=[*inputs, *filter(None, [events])]) as record,
        ):

            async def send(shot: Shot) -> None:
                record([shot])
                [refusal] = await transport.submit([shot])
                if refusal:
                    raise CastlineError(f"{shot.stream}: {refusal}")

            async with dashboard(transport, view, [transport], door, photos=lambda: worker) if door else nullcontext():
                try:
                    whole = await watch_videos(worker, videos, cast, send) and len(videos) == len(set(sources))
                finally:
                    await asyncio.to_thread(print_casts, view)
                if serve:
                    await forever()

    run_until_stopped(run())
    if not whole:
        raise typer.Exit(1)
