"""What the sources of one process share, and the way from a source to its shots."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import Counter
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from castline.archive.endings import Endings
from castline.archive.media import Media
from castline.captions import Captions
from castline.messages import Shot
from castline.messages.media import Whereabouts
from castline.runtime.evidence import Evidence
from castline.runtime.health import Report
from castline.runtime.watching.catalogue import Catalogue
from castline.runtime.watching.notes import Notes
from castline.runtime.watching.streams import Past, Streams
from castline.vision import Source, Worker

Send = Callable[[Shot], Awaitable[None]]

FILES_AT_ONCE = os.cpu_count() or 1

_SHOTS = Counter("castline_worker_shots", "Shots that the worker has sent.")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A command's, for all of its sources."""

    cast: str | None
    realtime: bool
    silence_seconds: float
    captions: Captions | None = None
    repeated: Callable[[Shot], object] | None = None
    """If given, a file's indexed part is read again, and its shots go here."""
    spare: Collection[Path] = ()
    """Castline's own folders, which may lie within one that is watched."""


class Rig:
    """`past` makes the judge of what is indexed. By default that is the catalogue itself."""

    def __init__(
        self,
        worker: Worker,
        send: Send,
        report: Report,
        options: Options,
        media: Media | None,
        past: Callable[[Catalogue], Past] = lambda catalogue: catalogue,
    ) -> None:
        self.worker, self._send, self.report, self.options, self.media = worker, send, report, options, media
        notes = Notes(media, report)
        self.catalogue, self.endings = Catalogue(notes), Endings(notes)
        self.streams = Streams(past(self.catalogue), report)
        self.in_order = asyncio.Lock()
        """Held while a file is given its stream, so that the same command gives the same names."""
        self.turns = asyncio.Semaphore(FILES_AT_ONCE)
        self.clerk = ThreadPoolExecutor(1, "castline-notes")
        """Writes the notes in order, while no source waits for the store."""
        console, name = Console(stderr=True), TextColumn("{task.description}", markup=False)
        columns = name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        self.progress = Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal)

    async def send(self, shot: Shot) -> None:
        await self._send(shot)
        _SHOTS.inc()

    def evidence(self, cast: str, stream: str, whereabouts: Whereabouts) -> Evidence | None:
        return Evidence(self.media, cast, stream, self.report, whereabouts) if self.media else None


async def forward(source: Source, shots: Generator[Shot, None, None], send: Send) -> None:
    """Make the shots on a thread of their own. When it returns or is cancelled, they have been closed."""
    with ThreadPoolExecutor(1, "castline-worker") as thread:
        try:
            while shot := await asyncio.wrap_future(thread.submit(next, shots, None)):
                await send(shot)
        finally:
            source.stop()
            await asyncio.shield(asyncio.wrap_future(thread.submit(shots.close)))
