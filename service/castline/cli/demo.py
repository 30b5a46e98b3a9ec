"""`castline demo`: a simulated broadcast through the real service."""

import asyncio
from typing import Annotated

import typer

from castline.cli import options
from castline.settings import Settings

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
) -> None:
    """Show a simulated broadcast on the dashboard. It needs no video, model or broker."""
    from castline.cli.running import Door, dashboard, one_process, run_until_stopped
    from castline.simulator import Broadcast

    async def run() -> None:
        with one_process(None, Settings()) as (transport, view):
            async with dashboard(transport, view, [transport], Door(host, port, tokens), simulated=True):
                now = asyncio.get_running_loop().time
                began = now()
                for shot in Broadcast("simulated-news", seed=seed):
                    await asyncio.sleep(began + (shot.end - HEAD_START) / speed - now())
                    await transport.submit([shot])

    run_until_stopped(run())
