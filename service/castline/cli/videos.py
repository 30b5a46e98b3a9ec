"""Runs the worker over several videos at once, with a progress bar for each."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from prometheus_client import Counter
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from castline.cli.outputs import warn
from castline.errors import CastlineError
from castline.messages import Shot
from castline.vision import Video, Worker

Send = Callable[[Shot], Awaitable[None]]

_SHOTS = Counter("castline_worker_shots", "Shots that the worker has sent.")


def open_videos(sources: Sequence[str]) -> dict[str, Video]:
    """The videos by stream name. One that cannot be opened is reported, unless none can, which is an error."""
    videos: dict[str, Video] = {}
    errors = []
    for source in dict.fromkeys(sources):
        try:
            video = Video(source)
        except CastlineError as error:
            errors.append(error)
        else:
            videos[source if video.name in videos else video.name] = video
    last = None if videos else errors.pop()
    for problem in errors:
        warn(f"castline: {problem}")
    if last:
        raise last
    return videos


async def watch_videos(worker: Worker, videos: dict[str, Video], cast: str | None, send: Send) -> bool:
    """Send every video's shots. One that fails is reported while the others go on. Returns whether none failed."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    turns = asyncio.Semaphore(os.cpu_count() or 1)

    async def watch_one(stream: str, video: Video) -> bool:
        bar = progress.add_task(stream, total=video.duration)

        async def send_and_show(shot: Shot) -> None:
            await send(shot)
            _SHOTS.inc()
            progress.update(bar, completed=shot.end)

        try:
            async with turns:
                await _forward(worker, video, stream, cast, send_and_show)
        except CastlineError as error:
            warn(f"castline: {error}")
            return False
        progress.update(bar, total=1, completed=1)
        return True

    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        return all(await asyncio.gather(*(watch_one(stream, video) for stream, video in videos.items())))


async def _forward(worker: Worker, video: Video, stream: str, cast: str | None, send: Send) -> None:
    shots, loop = worker.shots(video, stream=stream, cast=cast), asyncio.get_running_loop()
    with ThreadPoolExecutor(1, "castline-worker") as thread:
        try:
            while shot := await loop.run_in_executor(thread, next, shots, None):
                await send(shot)
        finally:
            await loop.run_in_executor(thread, shots.close)
