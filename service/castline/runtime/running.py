"""Serves and supervises the parts of a process until they are told to stop."""

from __future__ import annotations

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from castline.archive import Archive
from castline.errors import CastlineError
from castline.messages.media import Segment, VideoFile

if TYPE_CHECKING:  # The web framework takes a third of a second to import, and `--no-serve` has no need of it.
    from castline.gateway import CatchUp, Intake, PhotoReader, Probed


class Door:
    """Where a gateway listens, and whom it lets in."""

    def __init__(self, host: str, port: int, tokens: Path | None) -> None:
        from castline.gateway import Tokens, is_loopback

        if tokens is None and not is_loopback(host):
            raise CastlineError(
                f"other machines could reach {host!r}, and faces are biometric data; "
                "give --tokens FILE (see docs/operations/privacy.md), or serve on 127.0.0.1"
            )
        self.host, self.port, self.tokens = host, port, Tokens.read(tokens) if tokens else None


def cut_clip(video: VideoFile | Iterable[Segment], start: float, end: float) -> bytes:
    from castline.vision.clips import cut  # A gateway starts without the video libraries.

    return cut(video, start, end)


@asynccontextmanager
async def dashboard(
    intake: Intake,
    archive: Archive,
    probed: Sequence[Probed],
    door: Door,
    *,
    photos: Callable[[], PhotoReader] | None = None,
    catch_up: CatchUp | None = None,
    is_whole: Callable[[], bool] | None = None,
    simulated: bool = False,
) -> AsyncIterator[None]:
    from castline.gateway import create_app, serving

    app = create_app(
        archive,
        intake,
        probed=probed,
        tokens=door.tokens,
        photos=photos,
        clips=cut_clip,
        catch_up=catch_up,
        is_whole=is_whole,
        simulated=simulated,
    )
    # A long report makes enough objects for several full collections, each of which would walk all that start-up made.
    gc.freeze()
    async with serving(app, door.host, door.port) as url:
        print(f"The {'simulated ' if simulated else ''}cast is at {url} (Ctrl-C stops it)", flush=True)
        yield


@asynccontextmanager
async def probes(probed: Sequence[Probed], host: str, port: int) -> AsyncIterator[None]:
    from castline.gateway import probe_app, serving

    async with serving(probe_app(probed), host, port) as url:
        print(f"The probes and metrics are at {url} (Ctrl-C stops it)", flush=True)
        yield


async def together(*works: Coroutine[None, None, None]) -> None:
    """Run all of them. If one fails, the others clean up, and its error is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for work in works:
                group.create_task(work)
    except* CastlineError as errors:
        raise errors.exceptions[0] from None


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
