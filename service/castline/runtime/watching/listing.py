"""A command's list of sources, which follows its sources file."""

import time
from collections.abc import Sequence
from pathlib import Path

from prometheus_client import Gauge

from castline.errors import CastlineError
from castline.runtime.health import Report
from castline.runtime.watching.source_file import file_at, read_sources
from castline.runtime.watching.sources import Named, distinct

SETTLE_SECONDS = 1.0
"""A file is read once it has stood still for so long, since an editor may write it in parts."""
BLANK_SECONDS = 5.0
"""The same for one that is missing or has no bytes, as while a program makes it anew."""

_IS_BAD = Gauge("castline_worker_sources_file_bad", "1 while the sources file is refused, and the last good one stays.")


class Listing:
    """It looks at the file by its name each time, so a rename or a swapped link counts like any other change."""

    def __init__(self, fixed: Sequence[Named], path: Path | None, report: Report) -> None:
        if not (fixed or path):
            raise CastlineError("there is no source; name some, or list them in a file for --sources")
        self._fixed, self._path, self._report = fixed, path, report
        self._read = self._seen = self._state()
        self._seen_at = time.monotonic()
        self._complaint: str | None = None
        self.sources = self._sources()
        self.is_followed = self._read is not None

    def look(self) -> bool:
        """Returns whether `sources` has changed."""
        if not (self.is_followed and self._has_settled()):
            return False
        try:
            sources, complaint = self._sources(), None
            self._check_names(sources)
        except CastlineError as error:
            sources, complaint = self.sources, f"{error}. The last good list stays in use"
        if self._state() != self._seen:  # It was written to meanwhile.
            return False
        if complaint != self._complaint:
            self._report(complaint or f"{self._path}: is good again")
        _IS_BAD.set(bool(complaint))
        before, self.sources, self._read, self._complaint = self.sources, sources, self._seen, complaint
        return sources is not before

    def _has_settled(self) -> bool:
        if (state := self._state()) != self._seen:
            self._seen, self._seen_at = state, time.monotonic()
        patience = SETTLE_SECONDS if state and state[0] else BLANK_SECONDS
        return state != self._read and time.monotonic() - self._seen_at >= patience

    def _state(self) -> tuple[int, ...] | None:
        """Its size, and what else changes with its content. None if there is no file, or only a pipe."""
        try:
            status = file.stat() if self._path and (file := file_at(self._path)).is_file() else None
        except OSError:
            return None
        return status and (status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)

    def _sources(self) -> list[Named]:
        if self._path is None:
            return distinct(self._fixed)
        listed = read_sources(file := file_at(self._path))
        try:
            return distinct([*self._fixed, *listed])
        except CastlineError as error:
            raise CastlineError(f"{file}: {error}") from None

    def _check_names(self, sources: Sequence[Named]) -> None:
        """Names such as `news-2` go by the order of the lines. Under another's name, faces would enter its cast."""
        names = {(each.location, each.stem): each.name for each in self.sources}
        for source in sources:
            if source.stem and (before := names.get((source.location, source.stem), source.name)) != source.name:
                raise CastlineError(
                    f"{self._path}: the source {before!r} would become {source.name!r}; start its line with {before}="
                )
