"""`castline demo`: simulated channels through the real service."""

from typing import Annotated

import typer

from castline.cli import options
from castline.cli.outputs import warn
from castline.settings import Settings


def demo(
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    tokens: options.Tokens = None,
    webhooks: options.WebhooksFile = None,
    seed: Annotated[int, typer.Option(envvar="CASTLINE_SEED", help="Another seed gives another broadcast.")] = 1,
    speed: Annotated[
        float, typer.Option(envvar="CASTLINE_SPEED", min=0.1, max=1000, help="Seconds of broadcast a second.")
    ] = 1.0,
    channels: Annotated[int, typer.Option(envvar="CASTLINE_CHANNELS", min=1, max=100, help="Each is a cast.")] = 3,
) -> None:
    """Show simulated channels on the dashboard, with names, alerts and reports. It needs no video, model or broker."""
    from castline.runtime.demo import play
    from castline.runtime.directory import directing
    from castline.runtime.local import one_process
    from castline.runtime.running import Door, dashboard, run_until_stopped

    door, receivers = Door(host, port, tokens), options.webhooks(webhooks)

    async def run() -> None:
        with one_process(None, Settings()) as (transport, archive), directing(archive, receivers):
            async with dashboard(transport, archive, [transport], door, simulated=True):
                await play(transport, archive.media, warn, seed=seed, channels=channels, speed=speed)

    run_until_stopped(run())
