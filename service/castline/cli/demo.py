"""`castline demo`: a simulated broadcast through the real service."""

import asyncio
import heapq
from typing import Annotated

import typer

from castline.cli import options
from castline.settings import Settings

CAPTIONED = 0.3
HEAD_START = 180.0
"""Seconds of broadcast that play at once, so that the page opens on a cast."""


def demo(
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    tokens: options.Tokens = None,
    seed: Annotated[int, typer.Option(envvar="CASTLINE_SEED", help="Another seed gives another broadcast.")] = 1,
    speed: Annotated[
        float, typer.Option(envvar="CASTLINE_SPEED", min=0.1, max=1000, help="Seconds of broadcast a second.")
    ] = 2.0,
    channels: Annotated[int, typer.Option(envvar="CASTLINE_CHANNELS", min=1, max=100, help="Each is a cast.")] = 1,
) -> None:
    """Show a simulated broadcast on the dashboard. It needs no video, model or broker."""
    from castline.runtime.directory import directing
    from castline.runtime.local import one_process
    from castline.runtime.running import Door, dashboard, run_until_stopped
    from castline.simulator import Broadcast

    names = ["simulated-news", *(f"simulated-{number}" for number in range(2, channels + 1))]
    broadcasts = [Broadcast(name, seed=seed, cast=names[0], captions=CAPTIONED) for name in names]

    async def run() -> None:
        with one_process(None, Settings()) as (transport, archive), directing(archive):
            async with dashboard(transport, archive, [transport], Door(host, port, tokens), simulated=True):
                now = asyncio.get_running_loop().time
                began = now()
                for shot in heapq.merge(*broadcasts, key=lambda shot: shot.end):
                    await asyncio.sleep(began + (shot.end - HEAD_START) / speed - now())
                    # The broadcasts share their people, and each channel is a cast of its own.
                    await transport.submit([shot.model_copy(update={"cast": None})])

    run_until_stopped(run())
