"""The embedded transport: the clusterer in this process, over a data folder or over nothing."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from castline.clusterer import Clusterer
from castline.errors import CastlineError
from castline.messages import Shot, Thumbnail, Update
from castline.settings import Settings
from castline.transport.folder import Folder

Sink = Callable[[Sequence[Update], Sequence[Thumbnail]], None]
MAX_WAITING_SHOTS = 100_000


class Embedded:
    """Clusters shots, commits the result, and only then tells the sinks. Without `data` nothing outlasts it."""

    def __init__(self, data: Path | None = None, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._folder = Folder(data, settings) if data else None
        self._clusterer = Clusterer(settings, self._folder.state if self._folder else lambda cast: {})
        self._sinks: list[Sink] = []
        self._turn = threading.Lock()
        self._queue = asyncio.Lock()
        self._waiting = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        with self._turn:
            if self._folder:
                self._folder.close()

    def subscribe(self, sink: Sink, *, from_start: bool = False) -> None:
        """Give the sink each batch from now on, after all that is stored if `from_start`."""
        with self._turn:
            if from_start and self._folder:
                for page in self._folder.history():
                    sink(*page)
            self._sinks.append(sink)

    def accept(self, shots: Sequence[Shot]) -> list[str | None]:
        """Return, once the shots are committed, None for each or the reason that it was refused."""
        with self._turn:
            try:
                batch = self._clusterer.handle(shots)
                if self._folder:
                    self._folder.commit(batch)
            except BaseException:
                if self._folder:
                    self._clusterer.roll_back(shots)
                raise
            for sink in self._sinks:
                sink(batch.updates, batch.thumbnails)
            return batch.refusals

    async def submit(self, shots: Sequence[Shot]) -> list[str | None]:
        """`accept`, off the event loop."""
        if self._waiting > MAX_WAITING_SHOTS:
            raise CastlineError(f"over {MAX_WAITING_SHOTS} shots are waiting; send these again shortly")
        self._waiting += len(shots)
        try:
            async with self._queue:  # Waiting here holds no thread, so probes and pages still get one.
                return await asyncio.to_thread(self.accept, shots)
        finally:
            self._waiting -= len(shots)

    def alive(self) -> bool:
        return True

    def ready(self) -> bool:
        return True
