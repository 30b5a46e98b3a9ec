"""The embedded transport: the clusterer in this process, over a data folder or over nothing."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from castline import metrics
from castline.cast.state import State
from castline.clusterer import Batch, Clusterer
from castline.errors import CastlineError, MessageError
from castline.messages import Submission
from castline.settings import Settings
from castline.transport.checkpoints import CheckpointError
from castline.transport.folder import Folder

MAX_WAITING_SHOTS = 100_000
PATIENCE_SECONDS = 300.0
SCRUB_PAUSE_SECONDS, SCRUB_SHARE = 1.0, 0.1
"""A scrub that was held up is tried again after this pause, or a longer one that keeps it to this share of the time."""

_log = logging.getLogger(__name__)


class Embedded:
    """Clusters shots, commits the result, and only then tells the sinks. Without `data` nothing outlasts it."""

    def __init__(self, data: Path | None = None, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._folder = Folder(data) if data else None
        self._clusterer = Clusterer(settings, self._saved)
        self._damaged: dict[str, str] = {}
        self._sinks: list[Callable[[Batch], object]] = []
        self._sinks_are_behind = False
        self._turn = threading.RLock()
        self._queue = asyncio.Lock()
        self._waiting = 0
        self._busy_since: float | None = None
        self._closed = threading.Event()
        self._scrubbing = False
        self._scrub_later()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        with self._turn:
            self._closed.set()
            self._clusterer.close()
            if self._folder:
                self._folder.close()

    def restore(self) -> None:
        """Restore every cast now, and not at its next shot, so that damage shows at once."""
        with self._turn, metrics.RESTORE.time():
            for cast in self._folder.casts() if self._folder else ():
                try:
                    self._clusterer.restore(cast, self._saved(cast))
                except MessageError as error:
                    _log.critical("cast stopped", extra={"reason": str(error)})

    def subscribe(self, sink: Callable[[Batch], object]) -> None:
        """Give the sink each batch from now on."""
        with self._turn:
            self._sinks.append(sink)

    @contextmanager
    def holding_folder(self) -> Iterator[Folder]:
        """No batch is committed meanwhile."""
        assert self._folder
        with self._turn:
            yield self._folder

    def accept(self, messages: Sequence[Submission]) -> list[str | None]:
        """Return, once the messages are committed, None for each or the reason that it was refused."""
        with self._turn:
            batch = self._commit(messages)
            self._scrub_later()
            batch.count()
            metrics.DEAD_LETTERS.labels("refused").inc(sum(map(bool, batch.refusals)))
            try:
                for sink in self._sinks:
                    sink(batch)
            except Exception:
                self._sinks_are_behind = True
                raise
            return batch.refusals

    async def submit(self, messages: Sequence[Submission]) -> list[str | None]:
        """`accept`, off the event loop."""
        if self._waiting > MAX_WAITING_SHOTS:
            raise CastlineError(f"over {MAX_WAITING_SHOTS} shots are waiting; send these again shortly")
        self._waiting += len(messages)
        try:
            with metrics.LATENCY.time():
                async with self._queue:  # Waiting here holds no thread, so probes and pages still get one.
                    self._busy_since = time.monotonic()
                    return await asyncio.to_thread(self.accept, messages)
        finally:
            self._waiting -= len(messages)
            if not self._waiting:
                self._busy_since = None

    def alive(self) -> bool:
        stuck = self._busy_since is not None and time.monotonic() - self._busy_since > PATIENCE_SECONDS
        return not (stuck or self._sinks_are_behind)

    def ready(self) -> bool:
        return not self._damaged

    def casts(self) -> list[str]:
        """Those that have a state in the folder."""
        with self._turn:
            return self._folder.casts() if self._folder else []

    def recent_shots(self, cast: str) -> set[bytes]:
        """The digests of the stored shots that the cast would know again. It reads the cast's whole state."""
        with self._turn:
            return set(State(self._saved(cast), Settings()).shots.values())

    def is_erasing(self) -> bool:
        """Whether bytes of someone who was erased may still be in the folder."""
        return self._folder is not None and self._folder.unscrubbed

    def _scrub_later(self) -> None:
        if self._folder and self._folder.unscrubbed and not self._scrubbing:
            _log.warning(
                "erased data is still in the folder; close other readers of it, and see that its disk has room"
            )
            self._scrubbing = True
            threading.Thread(target=self._keep_scrubbing, args=[self._folder], name="scrub", daemon=True).start()

    def _keep_scrubbing(self, folder: Folder) -> None:
        took = 0.0
        while not self._closed.wait(max(SCRUB_PAUSE_SECONDS, took / SCRUB_SHARE)):
            with self._turn:
                if self._closed.is_set():
                    return
                began = time.monotonic()
                folder.scrub()
                took = time.monotonic() - began
                if not folder.unscrubbed:
                    _log.info("the erased data has left the folder")
                    self._scrubbing = False
                    return

    def _commit(self, messages: Sequence[Submission]) -> Batch:
        try:
            batch = self._clusterer.handle(messages)
            if self._folder:
                with metrics.COMMIT.time(), metrics.COMMIT_FAILURES.count_exceptions():
                    self._folder.commit(batch)
        except BaseException:
            if self._folder:
                self._clusterer.forget(message.cast_name for message in messages)
            raise
        return batch

    def _saved(self, cast: str) -> dict[bytes, bytes]:
        """A damaged cast refuses its shots, while the others go on."""
        if cast not in self._damaged:
            try:
                return self._folder.state(cast) if self._folder else {}
            except CheckpointError as error:
                self._damaged[cast] = str(error)
                metrics.PARTITIONS.labels("failed").set(1)
        raise MessageError(self._damaged[cast])
