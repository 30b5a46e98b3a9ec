"""The read model's front: one lock, one transaction a batch, and word to those who listen."""

import sqlite3
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from castline.errors import CastlineError
from castline.gateway.models import Cast, People, Person
from castline.gateway.view.backlog import Backlog, Cursor
from castline.gateway.view.database import connect
from castline.gateway.view.fold import fold
from castline.gateway.view.queries import Queries
from castline.messages import Thumbnail, Update


class View:
    """Every cast's public state. Any thread may call any method; those that name a cast raise `NotFoundError`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._database = connect()
        weakref.finalize(self, self._database.close)
        self._clock = clock
        self._lock = threading.Lock()
        self._listeners: list[Callable[[set[str]], None]] = []

    def apply(self, updates: Sequence[Update], thumbnails: Sequence[Thumbnail] = ()) -> None:
        """Fold a batch, all or nothing. Updates seen before are skipped, and a thumbnail may precede its track."""
        casts: defaultdict[str, tuple[list[Update], list[Thumbnail]]] = defaultdict(lambda: ([], []))
        for update in updates:
            casts[update.cast][0].append(update)
        for thumbnail in thumbnails:
            casts[thumbnail.cast][1].append(thumbnail)
        try:
            with self._lock, self._database:
                for name, share in casts.items():
                    fold(self._database, name, *share, now=self._clock())
        except sqlite3.OperationalError as error:
            raise CastlineError(f"cannot write the cast list: {error}; set TMPDIR to a folder with room") from error
        for listener in self._listeners.copy():
            listener(set(casts))

    def casts(self) -> list[Cast]:
        with self._lock:
            names = self._database.execute("SELECT name FROM casts WHERE seq > 0 ORDER BY name").fetchall()
        return [self.cast(name) for [name] in names]

    def cast(self, cast: str) -> Cast:
        with self._asking(cast) as queries:
            return queries.summary()

    def people(
        self, cast: str, *, unlisted: bool = False, on_air: bool = False, offset: int = 0, limit: int | None = None
    ) -> People:
        """The listed people by screen time. `unlisted` adds the others, and `on_air` keeps only those on air."""
        with self._asking(cast) as queries:
            return queries.people(unlisted=unlisted, on_air=on_air, offset=offset, limit=limit)

    def person(self, cast: str, person: str) -> Person:
        """One person. A merged id gives its successor."""
        with self._asking(cast) as queries:
            return queries.person(person)

    def thumbnail(self, cast: str, track: str) -> bytes:
        with self._asking(cast) as queries:
            return queries.thumbnail(track)

    def head(self, cast: str) -> Cursor:
        with self._asking(cast) as queries:
            return queries.head

    def backlog(self, cast: str, after: Cursor) -> Backlog:
        with self._asking(cast) as queries:
            return queries.backlog(after)

    @contextmanager
    def listening(self, listener: Callable[[set[str]], None]) -> Iterator[None]:
        """Call `listener` with the casts of each batch, on the thread that applied it."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    @contextmanager
    def _asking(self, cast: str) -> Iterator[Queries]:
        with self._lock:
            yield Queries(self._database, cast, self._clock())
