"""The archive's front: one transaction a batch, one a question, and word to those who listen."""

import math
import time
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from castline.archive import frames, migrations, rows, schedule, sign_outs, sources, upkeep
from castline.archive.database import Database, Session, scoped
from castline.archive.directory import inbox
from castline.archive.endings import Endings
from castline.archive.fold import fold
from castline.archive.media import InDatabase, Media, ObjectStore
from castline.archive.queries import backlog, casts
from castline.archive.queries.backlog import Backlog
from castline.archive.queries.network import Network
from castline.archive.queries.reading import Cursor, Reading
from castline.archive.retention import Retention
from castline.archive.sources import Step
from castline.archive.thinning import Thinning
from castline.archive.videos import Videos
from castline.errors import AwayError, CastlineError, NotFoundError
from castline.messages import Erased, Face, Update
from castline.messages.api import Cast, Order, People, Person, Selection
from castline.messages.letters import Letter
from castline.messages.media import Names
from castline.messages.schedule import SCHEDULE
from castline.messages.sign_outs import SIGN_OUTS
from castline.settings import DAY

LOG_PAGE = 2000
LATEST_PICTURE_SECONDS = 600
"""A feed that has been silent for so long has none."""
_FIRST_FORMAT = 1
_NO_LOG = Step("direct", "", "")
_CASTS = f"SELECT {rows.columns(rows.Cast)} FROM casts WHERE seq > 0"


class Archive:
    """Every cast's public state. Any thread may call any method; those that name a cast raise `NotFoundError`.

    `database` is a SQLite file or a PostgreSQL URL, and `media` a folder or an S3 URL. Nothing is opened until it is
    needed, and a writer must call `upgrade` first. Without them the archive is temporary, and ends with the process.
    """

    def __init__(
        self,
        clock: Callable[[], float] = time.time,
        retention: Retention | None = None,
        *,
        database: Path | str | None = None,
        media: Path | str | None = None,
    ) -> None:
        self.clock, self._retention = clock, retention or Retention()
        self._database = Database(database)
        self.media: Media = ObjectStore(media) if media else InDatabase(self._database if database else None)
        self.videos = Videos(self.media)
        self.endings = Endings(self.media)
        self._thinning = None if database else Thinning()
        self._listeners: list[Callable[[set[str]], None]] = []
        self._cache: dict[Any, Any] = {}
        self._format = 0
        self._unemptied = self._erasing = isinstance(database, Path)  # A kill may have cut an erasure short.
        self.close = self._database.close
        weakref.finalize(self, self.close)
        if database is None:
            self.upgrade()

    def upgrade(self) -> None:
        """Create the tables, or bring an earlier format up to date. A later one is refused untouched."""
        if self._format < migrations.VERSION:
            migrations.upgrade(self._database)
            self._format = migrations.VERSION
        if self._mark() is None:
            self.media.put(mark := f"archive-{uuid.uuid4().hex}.v1", b"Castline")
            with self._database.writing() as session:
                session.run("INSERT INTO about VALUES ('mark', :mark) ON CONFLICT DO NOTHING", mark=mark)
        self._check_media()

    def is_current(self) -> bool:
        """False if it is empty or of an earlier format. Raises if it is of a later one."""
        return self._has_format(migrations.VERSION)

    def exists(self) -> bool:
        """False if it is empty. Its log and its places in its sources can be read before it is upgraded."""
        return self._has_format(_FIRST_FORMAT)

    def place_in(self, source: str) -> str:
        return self.places([source])[0]

    def places(self, names: Sequence[str]) -> list[str]:
        with self._session(_FIRST_FORMAT) as session:
            return sources.places(session, names)

    def has_other_sources(self, source: str) -> bool:
        own = [source, sources.DIRECTORY]
        with self._session(_FIRST_FORMAT) as session:
            return bool(session.value("SELECT 1 FROM sources WHERE NOT name IN :own LIMIT 1", own=own))

    def end_of_log(self, source: str) -> tuple[str, int]:
        """A source's place, and the `last` with which `log` gives the updates up to there."""
        with self._session(_FIRST_FORMAT) as session:
            return sources.places(session, [source])[0], session.value("SELECT max(key) FROM updates") or 0

    def has_caught_up(self, names: Sequence[str]) -> bool:
        with self._session() as session:
            return sources.have_caught_up(session, names)

    def apply(
        self,
        updates: Sequence[Update],
        faces: Sequence[Face] = (),
        times: Sequence[float] = (),
        step: Step = _NO_LOG,
        letters: Sequence[Letter] = (),
    ) -> None:
        """Fold a batch, all or nothing. A face may precede its track.

        `times` holds the Unix time of the commit of each update, then of each face, then of each letter. By
        default it is now.
        """
        moments = iter(times or repeat(self.clock()))
        dated = [(update, next(moments)) for update in updates], [(face, next(moments)) for face in faces]
        with self._database.writing() as session:
            sources.advance(session, step)
            fold(session, self.media, *dated, partial(sources.next_pack, session, step.source))
            mail = [(letter, next(moments)) for letter in letters]
            inbox.post(session, [each for each in mail if each[0].cast not in (SCHEDULE, SIGN_OUTS)])
            schedule.take_in(session, (each for each in mail if each[0].cast == SCHEDULE))
            sign_outs.take_in(session, (each for each in letters if each.cast == SIGN_OUTS))
            if self._thinning:
                self._thinning.after(session, (each.cast for each in (*updates, *faces)))
            if any(type(update) is Erased or getattr(update, "action", "") == "erase" for update in updates):
                self.note_erasure()
        self.announce({each.cast for each in (*updates, *faces)})

    def note_erasure(self) -> None:
        """Call it within the transaction that erases something, so that SQLite's log is emptied after it."""
        self._unemptied = self._erasing = self._database.is_sqlite

    def finish_erasures(self) -> bool:
        """Do a share of what erasure and expiry leave to be done. Returns whether there may be more."""
        with self._session() as session:
            is_due = session.value(
                """SELECT 1 FROM stale_packs UNION ALL SELECT 1 FROM purges
                   UNION ALL SELECT 1 FROM frames WHERE state > 0 LIMIT 1"""
            )
        if self._unemptied:
            with self._database.alone():
                self._unemptied = not self._database.empty_log()
                self._erasing &= self._unemptied
        if is_due:
            with self._database.writing() as session:
                found = upkeep.scrub_packs(session, self.media) | frames.scrub(session, self.media)
                return upkeep.purge_erased(session) or found
        return self._unemptied

    def age(self) -> bool:
        """Let go of a share of what is past its retention. Returns whether there may be more."""
        now, kept = self.clock(), self._retention
        chores: list[tuple[float, Callable[[Session, float], bool]]] = [
            (kept.face_days, partial(upkeep.age_faces, now=now)),
            (kept.log_days, upkeep.age_log),
            (kept.record_days, upkeep.age_record),
            (kept.record_days, schedule.age),
            (0, sign_outs.age),
        ]
        found = False
        for days, chore in chores:
            if days < math.inf:
                with self._database.writing() as session:
                    found |= chore(session, now - days * DAY)
        self._unemptied |= found
        return found

    def age_videos(self) -> bool:
        """The same for what only the media store knows of. It asks that store about each recording."""
        now, heard = self.clock(), self.silences(LATEST_PICTURE_SECONDS, limit=2**31)
        self.videos.keep_latest_of(Names.of(cast, stream) for cast, stream, _ in heard)
        days = self._retention.face_days
        return self.videos.age_recordings(now, days) | self.videos.age_stray_frames(now - days * DAY)

    def is_erasing(self) -> bool:
        """Whether a face or a name that was erased may still be in the archive's files."""
        with self._session() as session:
            unfinished = session.value(
                """SELECT 1 FROM stale_packs WHERE urgent = true UNION ALL
                   SELECT 1 FROM frames WHERE state > 0 AND state = 2 UNION ALL
                   SELECT 1 FROM letters WHERE erases AND EXISTS (SELECT 1 FROM members) LIMIT 1"""
            )
        return bool(unfinished) or self._erasing

    def casts(self) -> list[Cast]:
        with self._session() as session:
            found = session.rows(f"{_CASTS} ORDER BY name")
            readings = (Reading(session, rows.Cast(*row), self.clock(), endings=self.endings) for row in found)
            return list(map(casts.summary, readings))

    def cast(self, cast: str) -> Cast:
        with self.reading(cast) as reading:
            return casts.summary(reading)

    def people(
        self,
        cast: str,
        *,
        unlisted: bool = False,
        on_air: bool = False,
        order: Order = "screen_time",
        offset: int = 0,
        limit: int | None = None,
    ) -> People:
        """The listed people. `unlisted` adds the others, and `on_air` keeps only those on air."""
        with self.reading(cast) as reading:
            return casts.people(reading, Selection(unlisted=unlisted, on_air=on_air, order=order), offset, limit)

    def person(self, cast: str, person: str) -> Person:
        """One person. A merged id gives its successor."""
        with self.reading(cast) as reading:
            return casts.person(reading, person)

    def thumbnail(self, cast: str, track: str) -> bytes:
        with self.reading(cast) as reading:
            key = reading.scoped(track)
        if jpeg := self.picture(key):
            return jpeg
        raise NotFoundError(f"no thumbnail of track {track!r} is kept; take the URL from the person again")

    def gallery_picture(self, picture: str) -> bytes | None:
        return self.picture(scoped(rows.NO_CAST, picture))

    def picture(self, face: str) -> bytes | None:
        """The JPEG of a face, by its key."""
        with self._session() as session:
            places = session.rows("SELECT pack, place, size FROM faces WHERE key = :key AND size > 0", key=face)
        if places and (jpeg := self.media.get(*places[0])) and any(jpeg):
            return jpeg
        if places:
            self._check_media()
        return None

    def silences(self, longest: float, limit: int) -> list[tuple[str, str, float]]:
        """The casts and streams that were heard within so many seconds, and how long ago, latest first."""
        now = self.clock()
        with self._session() as session:
            found = session.rows(
                """SELECT casts.name, streams.name, heard_at FROM streams JOIN casts ON casts.key = cast_key
                   WHERE heard_at > :since ORDER BY heard_at DESC LIMIT :limit""",
                since=now - longest,
                limit=limit,
            )
        return [(cast, stream, max(0, now - heard_at)) for cast, stream, heard_at in found]

    def heads(self) -> dict[str, tuple[int, int]]:
        """For each cast, a value that changes with every update."""
        with self._session() as session:
            return {row[0]: row[1:] for row in session.rows("SELECT name, life, seq FROM casts WHERE seq > 0")}

    def head(self, cast: str) -> Cursor:
        with self.reading(cast) as reading:
            return reading.head

    def backlog(self, cast: str, after: Cursor) -> Backlog:
        with self.reading(cast) as reading:
            return backlog.read(reading, after)

    def log(self, cast: str | None = None, last: int | None = None) -> Iterator[str]:
        """The updates that are kept by now, as JSON, in order. No read stays open while the caller pauses."""
        with self._session(_FIRST_FORMAT) as session:
            first, latest = (session.value(f"SELECT {end}(key) FROM updates") or 0 for end in ("min", "max"))
        last = latest if last is None else last
        query = "SELECT json FROM updates WHERE key BETWEEN :first AND :last"
        query += "" if cast is None else " AND cast_key + 0 = (SELECT key FROM casts WHERE name = :cast)"
        for start in range(first, last + 1, LOG_PAGE):
            with self._session(_FIRST_FORMAT) as session:
                page = session.column(
                    f"{query} ORDER BY key", first=start, last=min(start + LOG_PAGE - 1, last), cast=cast
                )
            yield from map(str.rstrip, page)

    def announce(self, changed: set[str]) -> None:
        """Tell the listeners. `apply` does so itself; a reader of another process's work must."""
        for listener in self._listeners.copy():
            listener(changed)

    @contextmanager
    def listening(self, listener: Callable[[set[str]], None]) -> Iterator[None]:
        """Call `listener` with the casts of each batch, on the thread that announces it."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    @contextmanager
    def reading(self, cast: str) -> Iterator[Reading]:
        """Hold a cast still, for one of the questions in `queries`."""
        with self._session() as session:
            if not (found := session.rows(f"{_CASTS} AND name = :cast", cast=cast)):
                raise NotFoundError(f"there is no cast {cast!r}; send it a shot, or choose one from /v1/casts")
            yield Reading(session, rows.Cast(*found[0]), self.clock(), self._cache, self.endings)

    @contextmanager
    def network(self, casts: frozenset[str] | None = None) -> Iterator[Network]:
        """Hold these casts still, or all of them, for a question about identities."""
        with self._session() as session:
            yield Network(session, casts, self.clock(), self._cache)

    def looking(self) -> AbstractContextManager[Session]:
        """Hold the whole archive still."""
        return self._session()

    def writing(self) -> AbstractContextManager[Session]:
        """One transaction of a role that keeps tables of its own here."""
        self._require_format(migrations.VERSION)
        return self._database.writing()

    def _mark(self) -> str | None:
        """The name of the object by which the archive knows its own media store."""
        with self._session() as session:
            mark: str | None = session.value("SELECT value FROM about WHERE name = 'mark'")
        return mark

    def _check_media(self) -> None:
        """With another store, the pictures so far could be neither shown nor erased."""
        if (mark := self._mark()) and self.media.get(mark) is None:
            raise CastlineError(
                f"the pictures of {self._database.name} are not in this media store; give the --media that it was "
                f"written with. If they are lost for good, put any file named {mark} in the new store"
            )

    def _has_format(self, least: int) -> bool:
        if self._format < least:
            self._format = migrations.format_of(self._database)
        return self._format >= least

    def _require_format(self, least: int) -> None:
        if not self._has_format(least):
            raise AwayError(f"{self._database.name} holds no archive of this release yet; start an archiver on it")

    @contextmanager
    def _session(self, least_format: int = migrations.VERSION) -> Iterator[Session]:
        self._require_format(least_format)
        with self._database.reading() as session:
            yield session
