"""Every role in one process, over a data folder or over nothing."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path

from castline.archive import Archive, Retention, Step
from castline.errors import CastlineError
from castline.messages import parse_update
from castline.runtime.files import json_lines
from castline.runtime.keeping import ARCHIVE_FILE, FOLD, Keeping, Trouble, chores
from castline.settings import Settings
from castline.transport import Embedded
from castline.transport.folder import existing, summary_of, waiting_updates

PROGRESS_SECONDS, QUIET_SECONDS = 2.0, 5.0

_log = logging.getLogger(__name__)


@contextmanager
def one_process(
    data: Path | None, settings: Settings, events: Path | None = None, *inputs: Path, keeping: Keeping | None = None
) -> Iterator[tuple[Embedded, Archive]]:
    """The clusterer over the embedded transport, and an archive that has each batch before it is acknowledged."""
    keeping = keeping or Keeping(retention=Retention(face_days=settings.retention_days))
    if keeping.database and not data:
        raise CastlineError("the database holds the archive, and not the clusterer's state; give --data or --kafka too")
    with _opened(data, settings, keeping) as (transport, archive, handover), json_lines(events, spare=inputs) as write:
        transport.subscribe(lambda batch: write(batch.updates))
        with chores(archive, handover.tend if handover else bool):
            yield transport, archive
        if handover:
            handover.all_waiting()


@contextmanager
def _opened(
    data: Path | None, settings: Settings, keeping: Keeping
) -> Iterator[tuple[Embedded, Archive, "_Handover | None"]]:
    with ExitStack() as stack:
        archive = stack.enter_context(closing(_checked(data, keeping) if data else keeping.archive()))
        transport = stack.enter_context(Embedded(data, settings))
        if data is None:
            transport.subscribe(lambda batch: archive.apply(batch.updates, batch.faces, letters=batch.letters))
            yield transport, archive, None
            return
        archive.upgrade()
        handover = _Handover(data, transport, archive)
        handover.all_waiting()
        transport.subscribe(lambda _: handover.after_a_commit())
        yield transport, archive, handover


def _checked(data: Path, keeping: Keeping) -> Archive:
    """Before anything is written: neither part may be of a later format, and they must belong together."""
    summary, archive = summary_of(data), keeping.archive(data)
    has_archive = bool(keeping.database or (data / ARCHIVE_FILE).exists()) and archive.exists()
    place = int(archive.place_in(summary.source) or 0) if has_archive else 0
    if place < summary.handed_over:
        raise CastlineError(
            f"{data}: its past is in another archive than this one, or in a later copy of it; "
            "give the --database that it was written with, or restore both from one backup"
        )
    if has_archive and not place and archive.has_other_sources(summary.source):
        raise CastlineError(
            f"{data}: is not the folder that this archive belongs to; give that --data, or an empty --database"
        )
    if place > summary_of(data).last:
        raise CastlineError(f"{data}: is older than its archive; restore both from one backup")
    return archive


class _Handover:
    """Moves what the folder has committed into the archive. While that cannot be written, it waits in the folder."""

    def __init__(self, data: Path, transport: Embedded, archive: Archive) -> None:
        self._data, self._transport, self._archive = data, transport, archive
        self._source, self._trouble = summary_of(data).source, Trouble("the archive")
        self._was_full = True
        self._committed_at: float | None = -QUIET_SECONDS

    def after_a_commit(self) -> None:
        self._committed_at = time.monotonic()
        if not self._trouble.reason:
            self._try()

    def tend(self) -> None:
        """Try again if the archive failed, and tidy the folder once shots have stopped coming."""
        if self._committed_at is not None and time.monotonic() - self._committed_at > QUIET_SECONDS:
            self._committed_at = None
            with self._transport.holding_folder() as folder:
                folder.tidy()
        if self._trouble.reason:
            self._archive.place_in(self._source)  # Shots would wait while this finds that the database is still away.
            self._try()

    def all_waiting(self) -> None:
        """A folder of format 1 has its whole past waiting, so this is its migration too."""
        reported_at = time.monotonic()
        while self._one_page():
            if time.monotonic() - reported_at > PROGRESS_SECONDS:
                reported_at, summary = time.monotonic(), summary_of(self._data, count_faces=True)
                counts = f"{summary.last - summary.handed_over:,} updates and {summary.faces:,} faces"
                _log.warning("%s: moving into the archive, with %s to go", self._data, counts)

    def _try(self) -> None:
        try:
            self.all_waiting()
        except CastlineError as error:
            self._trouble.note(error)
        else:
            self._trouble.clear()

    def _one_page(self) -> bool:
        """Returns whether more waits."""
        with self._transport.holding_folder() as folder:
            before = self._archive.place_in(self._source)
            page = folder.waiting(after=int(before or 0))
            if page.updates or page.faces or page.letters or self._was_full:
                step = Step(self._source, before, str(page.last), caught_up=not page.is_full)
                with FOLD.time():
                    self._archive.apply(page.updates, page.faces, page.times, step, page.letters)
            folder.let_go(page)
        self._was_full = page.is_full
        return page.is_full


@contextmanager
def stored_archive(data: Path | None, cast: str | None, keeping: Keeping) -> Iterator[Archive]:
    """To read one cast or all. It migrates nothing, since it cannot know where a folder's archive is meant to go."""
    if data is None or existing(data).has_an_archive:
        with closing(_checked(data, keeping) if data else keeping.archive()) as archive:
            if data and not archive.is_current():
                raise CastlineError(f"{data}: its archive is of an earlier format; run `castline serve` on it once")
            if data and not archive.has_caught_up([summary_of(data).source]):
                raise CastlineError(f"{data}: is half-way through its migration; run `castline serve` on it to finish")
            yield archive
        return
    with closing(Archive()) as archive:
        lines = waiting_updates(data, 0, cast)
        while page := list(map(parse_update, islice(lines, 5000))):
            archive.apply(page, times=[0.0] * len(page))
        yield archive


def stored_updates(data: Path | None, cast: str | None = None, keeping: Keeping | None = None) -> Iterator[str]:
    """The updates that are kept, as JSON, in the order of their commit. A writer may be at work meanwhile."""
    keeping = keeping or Keeping()
    if data is None:
        with closing(keeping.archive()) as archive:
            yield from archive.log(cast)
        return
    source, place = existing(data).source, ""
    with closing(_checked(data, keeping)) as archive:
        if (keeping.database or (data / ARCHIVE_FILE).exists()) and archive.exists():
            place, last = archive.end_of_log(source)
            yield from archive.log(cast, last)
    yield from waiting_updates(data, int(place or 0), cast)
