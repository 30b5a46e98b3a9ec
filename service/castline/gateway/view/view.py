"""The read model's front: one lock, one transaction a batch, and word to those who listen."""

import sqlite3
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat

from castline.errors import CastlineError
from castline.gateway.models import Cast, People, Person
from castline.gateway.view import backlog, queries
from castline.gateway.view.backlog import Backlog, Cursor
from castline.gateway.view.database import connect
from castline.gateway.view.faces import expire_vectors
from castline.gateway.view.fold import fold
from castline.gateway.view.queries import Selection
from castline.gateway.view.reading import Reading
from castline.messages import Face, Update, Watched
from castline.settings import Settings


class View:
    """Every cast's public state. Any thread may call any method; those that name a cast raise `NotFoundError`."""

    def __init__(self, clock: Callable[[], float] = time.time, retention: float = Settings().retention) -> None:
        """Vectors are kept for `retention` seconds from when they are applied."""
        self._retention = retention
        self._database = connect()
        weakref.finalize(self, self._database.close)
        self._clock = clock
        self._lock = threading.Lock()
        self._listeners: list[Callable[[set[str]], None]] = []

    def apply(self, updates: Sequence[Update], faces: Sequence[Face] = (), times: Sequence[float] = ()) -> None:
        """Fold a batch, all or nothing. Repeats are skipped, but a `started` always resets its cast.

        A face may precede its track.
        `times` holds the Unix time of each update's commit, which is now by default.
        """
        casts: defaultdict[str, tuple[list[Update], list[Face], dict[str, float]]] = defaultdict(lambda: ([], [], {}))
        for update, at in zip(updates, times or repeat(self._clock()), strict=False):
            casts[update.cast][0].append(update)
            if type(update) is Watched:
                casts[update.cast][2][update.stream] = at
        for face in faces:
            casts[face.cast][1].append(face)
        try:
            with self._lock, self._database:
                for name, share in casts.items():
                    fold(self._database, name, *share, self._clock())
                expire_vectors(self._database, self._clock() - self._retention)
        except sqlite3.OperationalError as error:
            raise CastlineError(f"cannot write the cast list: {error}; set TMPDIR to a folder with room") from error
        for listener in self._listeners.copy():
            listener(set(casts))

    def casts(self) -> list[Cast]:
        with self._lock:
            names = self._database.execute("SELECT name FROM casts WHERE seq > 0 ORDER BY name").fetchall()
        return [self.cast(name) for [name] in names]

    def cast(self, cast: str) -> Cast:
        with self.reading(cast) as reading:
            return queries.summary(reading)

    def people(
        self, cast: str, *, unlisted: bool = False, on_air: bool = False, offset: int = 0, limit: int | None = None
    ) -> People:
        """The listed people by screen time. `unlisted` adds the others, and `on_air` keeps only those on air."""
        with self.reading(cast) as reading:
            return queries.people(reading, Selection(unlisted=unlisted, on_air=on_air), offset, limit)

    def person(self, cast: str, person: str) -> Person:
        """One person. A merged id gives its successor."""
        with self.reading(cast) as reading:
            return queries.person(reading, person)

    def thumbnail(self, cast: str, track: str) -> bytes:
        with self.reading(cast) as reading:
            return queries.thumbnail(reading, track)

    def silences(self, longest: float, limit: int) -> list[tuple[str, str, float]]:
        """The casts and streams that were heard within so many seconds, and how long ago, latest first."""
        with self._lock:
            return self._database.execute(
                """SELECT casts.name, streams.name, max(0, ?1 - heard_at) FROM streams JOIN casts ON key = cast_key
                   WHERE heard_at > ?1 - ?2 ORDER BY heard_at DESC LIMIT ?3""",
                (self._clock(), longest, limit),
            ).fetchall()

    def head(self, cast: str) -> Cursor:
        with self.reading(cast) as reading:
            return reading.head

    def backlog(self, cast: str, after: Cursor) -> Backlog:
        with self.reading(cast) as reading:
            return backlog.read(reading.database, reading.cast, reading.head, after)

    @contextmanager
    def listening(self, listener: Callable[[set[str]], None]) -> Iterator[None]:
        """Call `listener` with the casts of each batch, on the thread that applied it."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    @contextmanager
    def reading(self, cast: str) -> Iterator[Reading]:
        """Hold a cast still, for one of the questions in this package."""
        with self._lock, self._database:
            yield Reading(self._database, cast, self._clock())
