"""The media store, for notes that a worker can do without."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

from castline.archive.media import Media
from castline.errors import CastlineError
from castline.runtime.health import Report

T = TypeVar("T")

RETRY_SECONDS = 10


class Notes:
    """While the store is away, or where there is none, it holds nothing and forgets what it is told."""

    def __init__(self, media: Media | None, report: Report) -> None:
        self._media, self._report = media, report
        self._failed_at: float | None = None

    def put(self, name: str, content: bytes) -> None:
        self._tried(lambda media: media.put(name, content))

    def get(self, name: str, start: int = 0, size: int | None = None) -> bytes | None:
        return self._tried(lambda media: media.get(name, start, size))

    def within(self, folder: str) -> list[str]:
        return self._tried(lambda media: media.within(folder)) or []

    def delete(self, *names: str) -> None:
        self._tried(lambda media: media.delete(*names))

    def check_room(self) -> None:
        """Notes are small."""

    def _tried(self, work: Callable[[Media], T]) -> T | None:
        if self._media is None or time.monotonic() - (self._failed_at or -math.inf) < RETRY_SECONDS:
            return None
        try:
            return work(self._media)
        except CastlineError as error:
            if not self._failed_at:
                self._report(f"which files are done and which streams have ended cannot be noted: {error}")
            self._failed_at = time.monotonic()
            return None
