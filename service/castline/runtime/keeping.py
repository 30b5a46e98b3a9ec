"""Where the archive lies and how long it keeps things, and the thread that does its chores."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from prometheus_client import Counter, Histogram

from castline.archive import Archive, Retention
from castline.archive.database import Database
from castline.archive.media import InDatabase, Media, ObjectStore
from castline.errors import CastlineError

ARCHIVE_FILE, MEDIA_FOLDER = "archive.db", "media"
LOOK_SECONDS, AGE_SECONDS, RETRY_SECONDS = 0.1, 5.0, 1.0
VIDEO_SHARE = 0.02
"""Recordings are looked through at most this share of the time: often on a small site, and seldom on a large one."""
CHORE_SHARE = 0.3
"""Chores take at most this share of the time, so that the fold keeps up beside them."""
LAST_CHORES_SECONDS = 3.0

FOLD = Histogram("castline_archive_fold_seconds", "Time to fold and commit a batch.")
_FAILURES = Counter("castline_archive_failures", "Batches and chores that could not be written, and are tried again.")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Keeping:
    database: str | None = field(default=None, repr=False)
    media: str | None = None
    retention: Retention = field(default_factory=Retention)

    def archive(self, data: Path | None = None) -> Archive:
        """A data folder holds what is given no other place. With no place at all the archive is temporary."""
        if self.media and not (data or self.database):
            raise CastlineError("pictures cannot be found again without their archive; give --data or --database too")
        database = self.database or (data / ARCHIVE_FILE if data else None)
        media = self.media or (data / MEDIA_FOLDER if data else None)
        return Archive(retention=self.retention, database=database, media=media)

    def media_store(self) -> Media | None:
        """For a worker, which has no other part of the archive."""
        if self.media:
            return ObjectStore(self.media)
        return InDatabase(Database(self.database)) if self.database else None


class Trouble:
    """Logs a failure that repeats once, and its end."""

    def __init__(self, work: str) -> None:
        self._work = work
        self.reason: str | None = None

    def note(self, error: BaseException) -> None:
        _FAILURES.inc()
        if (reason := str(error) if isinstance(error, CastlineError) else type(error).__name__) != self.reason:
            _log.warning("%s waits: %s", self._work, reason, exc_info=not isinstance(error, CastlineError))
        self.reason = reason

    def clear(self) -> None:
        if self.reason:
            _log.info("%s goes on", self._work)
        self.reason = None


@contextmanager
def chores(archive: Archive, first: Callable[[], object] = bool) -> Iterator[None]:
    """Finish erasures and age the archive while the block runs. `first` precedes each round."""
    stopped, trouble, aged_at = threading.Event(), Trouble("the archive's upkeep"), -AGE_SECONDS
    videos_due = -AGE_SECONDS

    def do_a_share() -> bool:
        nonlocal aged_at, videos_due
        first()
        has_more = False
        if (began := time.monotonic()) > videos_due:  # First, since it makes room, and the others may need some.
            has_more = archive.age_videos()
            videos_due = began + (0 if has_more else max(AGE_SECONDS, (time.monotonic() - began) / VIDEO_SHARE))
        is_busy = archive.finish_erasures() or has_more
        if time.monotonic() - aged_at > AGE_SECONDS:
            if archive.age():
                return True
            aged_at = time.monotonic()
        return is_busy

    def pause_after_a_share() -> float | None:
        """None if nothing was left to do."""
        began = time.monotonic()
        try:
            is_busy = do_a_share()
        except Exception as error:
            trouble.note(error)
            return RETRY_SECONDS
        trouble.clear()
        return (time.monotonic() - began) * (1 / CHORE_SHARE - 1) if is_busy else None

    def keep_on() -> None:
        while not stopped.wait(min(pause_after_a_share() or LOOK_SECONDS, AGE_SECONDS)):
            pass
        deadline = time.monotonic() + LAST_CHORES_SECONDS  # A short command may be all that ever opens this archive.
        while not trouble.reason and pause_after_a_share() and time.monotonic() < deadline:
            pass

    thread = threading.Thread(target=keep_on, name="castline-chores")
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
