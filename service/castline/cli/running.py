"""Runs the roles in one process until they are told to stop."""

import asyncio
import signal
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from castline.cli.outputs import json_lines
from castline.gateway import View, create_app, serving
from castline.settings import Settings
from castline.transport import Embedded


@contextmanager
def one_process(
    data: Path | None, settings: Settings, events: Path | None = None, *inputs: Path
) -> Iterator[tuple[Embedded, View]]:
    """The clusterer over the embedded transport, and a view that follows it."""
    with Embedded(data, settings) as transport, json_lines(events, spare=inputs) as write:
        view = View()
        transport.subscribe(view.apply, from_start=True)
        transport.subscribe(lambda updates, _: write(updates))
        yield transport, view


@asynccontextmanager
async def dashboard(
    transport: Embedded, view: View, host: str, port: int, *, simulated: bool = False
) -> AsyncIterator[None]:
    async with serving(create_app(view, transport, simulated=simulated), host, port) as url:
        print(f"The {'simulated ' if simulated else ''}cast is at {url} (Ctrl-C stops it)", flush=True)
        yield


async def forever() -> None:
    await asyncio.Event().wait()


def run_until_stopped(work: Coroutine[None, None, None]) -> None:
    """Run the work to its end, or until SIGINT or SIGTERM, which cancel it and let it clean up."""

    async def main() -> None:
        task = asyncio.create_task(work)
        for stop in signal.SIGINT, signal.SIGTERM:
            asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())
