"""Runs the worker over several sources at once, with a progress bar for each file."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import cv2
from prometheus_client import Counter
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from castline.cli.health import Health, Report
from castline.cli.sources import Named
from castline.errors import CastlineError
from castline.messages import Shot
from castline.vision import Feed, Source, Video, Worker

Send = Callable[[Shot], Awaitable[None]]

_SHOTS = Counter("castline_worker_shots", "Shots that the worker has sent.")


class Videos:
    """The sources of one process. One that cannot be opened is reported, unless none can, which is an error."""

    def __init__(self, sources: Sequence[Named], report: Report, *, realtime: bool, silence_seconds: float) -> None:
        self._realtime = realtime
        self._opened: list[tuple[Source, Health]] = []
        problems = []
        for source in sources:
            health = Health(source.name, report)
            try:
                opened = (
                    Feed(source.location, monitor=health, silence_seconds=silence_seconds)
                    if source.is_feed
                    else Video(source.location, realtime=realtime)
                )
            except CastlineError as error:
                problems.append(f"{source.name}: {error}" if source.is_feed else str(error))
            else:
                self._opened.append((opened, health))
        self._all_opened = not problems
        last = None if self._opened else problems.pop()
        for problem in problems:
            report(problem)
        if last:
            raise CastlineError(last)

    async def watch(self, worker: Worker, cast: str | None, send: Send) -> bool:
        """Send all shots. A source that fails is reported while the others go on. Returns whether none failed."""
        cv2.setNumThreads(0)  # The stages fill the cores already, and OpenCV's threads would only spin.
        name = TextColumn("{task.description}", markup=False)
        columns = name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        turns = asyncio.Semaphore(os.cpu_count() or 1)

        async def watch_one(source: Source, health: Health) -> bool:
            is_file = isinstance(source, Video)
            bar = progress.add_task(health.stream, total=source.duration, visible=is_file)

            async def send_and_show(shot: Shot) -> None:
                await send(shot)
                _SHOTS.inc()
                progress.update(bar, completed=shot.end)

            try:
                async with turns if is_file and not self._realtime else nullcontext():  # What is live cannot queue.
                    if is_file:
                        health.up()
                    await _forward(worker, source, health.stream, cast, send_and_show)
            except CastlineError as error:
                health.failed(str(error))
                return False
            health.ended()
            progress.update(bar, total=1, completed=1)
            return True

        console = Console(stderr=True)
        with Progress(*columns, console=console, redirect_stdout=False) as progress:
            return all(await asyncio.gather(*(watch_one(*opened) for opened in self._opened))) and self._all_opened


async def _forward(worker: Worker, source: Source, stream: str, cast: str | None, send: Send) -> None:
    shots, loop = worker.shots(source, stream=stream, cast=cast), asyncio.get_running_loop()
    with ThreadPoolExecutor(1, "castline-worker") as thread:
        try:
            while shot := await loop.run_in_executor(thread, next, shots, None):
                await send(shot)
        finally:
            source.stop()
            await loop.run_in_executor(thread, shots.close)
