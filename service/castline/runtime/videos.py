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

from castline.archive.media import Media
from castline.errors import CastlineError
from castline.messages import Shot
from castline.messages.media import Whereabouts
from castline.runtime.evidence import Evidence
from castline.runtime.health import Health, Report
from castline.runtime.indexed import Indexed
from castline.runtime.sources import Named
from castline.runtime.streams import Place, Streams
from castline.vision import Feed, Source, Video, Worker

Send = Callable[[Shot], Awaitable[None]]

_SHOTS = Counter("castline_worker_shots", "Shots that the worker has sent.")


class Videos:
    """The sources of one process. One that cannot be opened is reported, unless none can, which is an error."""

    def __init__(self, sources: Sequence[Named], report: Report, *, realtime: bool, silence_seconds: float) -> None:
        self._sources, self._report, self._realtime = sources, report, realtime
        self._opened: list[tuple[Named, Source, Health | None]] = []
        problems = []
        for source in sources:
            health = Health(source.name, report) if source.is_feed else None  # A file's stream is not known yet.
            try:
                opened = (
                    Feed(source.location, monitor=health, silence_seconds=silence_seconds)
                    if health
                    else Video(source.location, realtime=realtime)
                )
            except CastlineError as error:
                Health(source.name, report)  # It shows as down.
                problems.append(f"{source.name}: {error}" if source.is_feed else str(error))
            else:
                self._opened.append((source, opened, health))
        self._all_opened = not problems
        last = None if self._opened else problems.pop()
        for problem in problems:
            report(problem)
        if last:
            raise CastlineError(last)

    async def watch(
        self,
        worker: Worker,
        cast: str | None,
        send: Send,
        indexed: Indexed | None = None,
        repeated: Callable[[Shot], object] = lambda shot: None,
        media: Media | None = None,
    ) -> bool:
        """Send all shots, but for those that are `indexed`, which go to `repeated`. Returns whether no source failed.

        One that fails is reported while the others go on.
        """
        cv2.setNumThreads(0)  # The stages fill the cores already, and OpenCV's threads would only spin.
        name = TextColumn("{task.description}", markup=False)
        columns = name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        turns = asyncio.Semaphore(os.cpu_count() or 1)
        streams, in_order = Streams(self._sources, cast, indexed or Indexed(), self._report), asyncio.Lock()

        async def place_of(wanted: Named, source: Source) -> Place | None:
            if not isinstance(source, Video):
                return Place(wanted.name)
            async with in_order:  # So that the same command gives the same names.
                return await asyncio.to_thread(streams.place, wanted, source)

        async def watch_at(place: Place, source: Source, health: Health) -> None:
            is_file = isinstance(source, Video)
            bar = progress.add_task(place.stream, total=source.duration, visible=is_file)

            async def send_and_show(shot: Shot) -> None:
                # The engine would notice a repeat only within its horizon.
                if shot.start >= place.indexed_until:
                    await send(shot)
                    _SHOTS.inc()
                else:
                    repeated(shot)
                progress.update(bar, completed=shot.end)

            async with turns if is_file and not self._realtime else nullcontext():  # What is live cannot queue.
                if is_file:
                    health.up()
                whereabouts = Whereabouts(file=source.as_file() if isinstance(source, Video) else None)
                names = cast or place.stream, place.stream
                evidence = Evidence(media, *names, self._report, whereabouts) if media else None
                await _forward(worker, source, place, cast, send_and_show, evidence)
            progress.update(bar, total=1, completed=1)

        async def watch_one(wanted: Named, source: Source, health: Health | None) -> bool:
            try:
                if place := await place_of(wanted, source):
                    health = health or Health(place.stream, self._report)
                    await watch_at(place, source, health)
                    health.ended()
            except CastlineError as error:
                (health or Health(wanted.name, self._report)).failed(str(error))
                return False
            return True

        console = Console(stderr=True)
        with Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal) as progress:
            return all(await asyncio.gather(*(watch_one(*opened) for opened in self._opened))) and self._all_opened


async def _forward(
    worker: Worker, source: Source, place: Place, cast: str | None, send: Send, evidence: Evidence | None
) -> None:
    seen, loop = worker.seen(source, stream=place.stream, cast=cast), asyncio.get_running_loop()
    shots = (
        evidence.illustrated(each) if evidence and each.shot.start >= place.indexed_until else each.shot
        for each in seen
    )
    with ThreadPoolExecutor(1, "castline-worker") as thread:
        try:
            while shot := await loop.run_in_executor(thread, next, shots, None):
                await send(shot)
        finally:
            source.stop()
            await loop.run_in_executor(thread, seen.close)
            if evidence:
                await loop.run_in_executor(thread, evidence.close)
