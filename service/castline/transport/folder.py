"""A data folder's own database: every cast's state, and the updates, faces and letters that wait for the archive."""

import json
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import filelock

from castline.clusterer import Batch
from castline.errors import CastlineError
from castline.messages import Erased, Face, Redactable, Update, parse_update, redacted
from castline.messages.letters import Letter
from castline.transport.checkpoints import checkpoint, verified

VERSION = 5
DATABASE, LOCK = "castline.db", "writer.lock"
_FORMAT_1 = """
    BEGIN;
    CREATE TABLE updates (
        position INTEGER PRIMARY KEY, cast_name TEXT NOT NULL, json TEXT NOT NULL, at REAL NOT NULL, redactable_seq INT
    );
    CREATE INDEX redactable_updates ON updates (cast_name, redactable_seq) WHERE redactable_seq NOT NULL;
    CREATE TABLE unscrubbed_erasures (cast_name TEXT NOT NULL);
    CREATE TABLE state (cast_name TEXT, key BLOB, record BLOB NOT NULL, PRIMARY KEY (cast_name, key));
    CREATE TABLE faces (
        cast_name TEXT, track TEXT, vector BLOB NOT NULL, jpeg BLOB, clock REAL NOT NULL, PRIMARY KEY (cast_name, track)
    );
    CREATE INDEX faces_by_age ON faces (cast_name, clock);
    PRAGMA user_version = 1;
    COMMIT;
"""
# Format 1 kept all updates and faces here, with each face's `clock` on its cast's clock. Now they stay only until the
# archive has them, and `clock` is Unix time. So a folder of format 1 is one in which they all still wait.
_FORMAT_2 = """
    BEGIN;
    CREATE TABLE about (source TEXT NOT NULL, handed_over INT NOT NULL, upgraded_at REAL NOT NULL);
    INSERT INTO about VALUES ('{source}', 0, {now});
    DROP INDEX faces_by_age;
    PRAGMA user_version = 2;
    COMMIT;
"""
_FORMAT_3 = """
    BEGIN;
    CREATE TABLE letters (
        position INTEGER PRIMARY KEY, cast_name TEXT NOT NULL, subject TEXT NOT NULL, content BLOB, erases INT NOT NULL,
        at REAL NOT NULL
    );
    PRAGMA user_version = 3;
    COMMIT;
"""
_FORMAT_4 = """
    BEGIN;
    ALTER TABLE faces ADD COLUMN boxes BLOB;
    ALTER TABLE faces ADD COLUMN frames TEXT NOT NULL DEFAULT '[]';
    PRAGMA user_version = 4;
    COMMIT;
"""
# From this format on, a schedule or a sign-out may wait among the letters, and advert breaks in the updates.
_FORMAT_5 = """
    BEGIN;
    ALTER TABLE faces ADD COLUMN caption BLOB;
    PRAGMA user_version = {version};
    COMMIT;
"""
_PAGE = 5000
_SPARE_PAGES = 2500
_READER_WAIT_SECONDS = 0.25
"""Long enough for a page of `waiting_updates`. Shots wait meanwhile."""


class Summary(NamedTuple):
    version: int = 0
    source: str = ""
    """The folder's name in an archive."""
    handed_over: int = 0
    """The position of the last update that it has let go of."""
    last: int = 0
    faces: int = 0

    @property
    def has_an_archive(self) -> bool:
        """From format 3 it may have one before its first update, for the gallery."""
        return bool(self.handed_over or (self.version >= 3 and not self.last))


class Page(NamedTuple):
    updates: list[Update]
    faces: list[Face]
    letters: list[Letter]
    times: list[float]
    last: int
    is_full: bool


class Folder:
    """The one writer of a data folder."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _explained(path), ExitStack() as resources:
            summary_of(path)
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            resources.enter_context(filelock.FileLock(path / LOCK, blocking=False, thread_local=False))
            self._database = resources.enter_context(closing(sqlite3.connect(path / DATABASE, check_same_thread=False)))
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
            )
            for step in [_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4, _FORMAT_5][_version(self._database, path) :]:
                self._database.executescript(step.format(source=uuid.uuid4().hex, now=time.time(), version=VERSION))
            self.unscrubbed: bool = self._database.execute("SELECT count(*) FROM unscrubbed_erasures").fetchone()[0] > 0
            """Whether the files may still hold bytes of what was erased."""
            self._vacuumed = False
            self.scrub()
            self.close = resources.pop_all().close

    def commit(self, batch: Batch) -> None:
        """Store a batch's updates, state and faces together. They are on disk when this returns."""
        with _explained(self._path), self._database as database:
            now, last = time.time(), _summary(database, self._path).last
            rows = (
                (position, update.cast, update.to_json(), now, update.seq if isinstance(update, Redactable) else None)
                for position, update in enumerate(batch.updates, last + 1)
            )
            database.executemany("INSERT INTO updates VALUES (?, ?, ?, ?, ?)", rows)
            database.executemany(
                "INSERT OR REPLACE INTO faces VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((*f[:4], now, f.boxes, json.dumps(f.frames), f.caption) for f in batch.faces if f.vector),
            )
            erasures = [update for update in batch.updates if type(update) is Erased]
            for erased in erasures:
                self._erase(erased)
            for letter in batch.letters:
                self._post(letter, now)
            for cast, engine in batch.engines.items():
                changes = checkpoint(engine).items()
                kept = ((cast, key, record) for key, record in changes if record is not None)
                database.executemany(
                    "INSERT INTO state VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record = ?3", kept
                )
                gone = ((cast, key) for key, record in changes if record is None)
                database.executemany("DELETE FROM state WHERE cast_name = ? AND key = ?", gone)
        if erasures or any(letter.erases for letter in batch.letters):
            self.unscrubbed, self._vacuumed = True, False
            self.scrub()

    def _erase(self, erased: Erased) -> None:
        sql, cast = self._database.execute, erased.cast
        for track in erased.tracks:
            # The archive must still learn of its frames, to take it out of them.
            blank = "vector = x'', jpeg = NULL, caption = NULL"
            sql(f"UPDATE faces SET {blank} WHERE cast_name = ? AND track = ?", (cast, track))
        for seq in erased.redacted:
            found = sql("SELECT position, json FROM updates WHERE cast_name = ? AND redactable_seq = ?", (cast, seq))
            for position, line in found.fetchall():
                sql("UPDATE updates SET json = ? WHERE position = ?", (redacted(line), position))
        sql("INSERT INTO unscrubbed_erasures VALUES (?)", (cast,))

    def _post(self, letter: Letter, now: float) -> None:
        sql = self._database.execute
        if letter.erases:
            sql("DELETE FROM letters WHERE cast_name = ? AND subject = ?", letter[:2])
            sql("INSERT INTO unscrubbed_erasures VALUES (?)", (letter.cast,))
        sql("INSERT INTO letters VALUES (NULL, ?, ?, ?, ?, ?)", (*letter, now))

    def scrub(self) -> None:
        """Write the database anew after an erasure, since SQLite may leave a copy of a row that it has moved.

        If a reader or a full disk is in the way, the folder stays `unscrubbed`, through a restart too.
        """
        if not self.unscrubbed:
            return
        with suppress(sqlite3.OperationalError):
            if not self._vacuumed:  # Once is enough, and behind a reader each would add a whole copy to the log.
                self._database.execute("VACUUM")
                self._vacuumed = True
        with suppress(sqlite3.OperationalError):
            # After a failed VACUUM, this gives back the room that it took.
            if self._empty_log() and self._vacuumed:
                self._database.executescript("DELETE FROM unscrubbed_erasures")
                self.unscrubbed = False

    def casts(self) -> list[str]:
        with _explained(self._path):
            return [cast for [cast] in self._database.execute("SELECT DISTINCT cast_name FROM state")]

    def state(self, cast: str) -> dict[bytes, bytes]:
        with _explained(self._path):
            rows = self._database.execute("SELECT key, record FROM state WHERE cast_name = ?", (cast,))
            return verified(cast, dict(rows))

    def reset(self, cast: str) -> bool:
        """Delete a cast's state, and say whether it had any."""
        with _explained(self._path), self._database as database:
            return database.execute("DELETE FROM state WHERE cast_name = ?", (cast,)).rowcount > 0

    def waiting(self, after: int) -> Page:
        """The next updates past a position. Faces come once no update is left, and letters after those."""
        with _explained(self._path):
            sql = self._database.execute
            query = "SELECT position, json, at FROM updates WHERE position > ? ORDER BY position LIMIT ?"
            updates = sql(query, (after, _PAGE)).fetchall()
            query = """SELECT cast_name, track, vector, jpeg, boxes, frames, caption,
                       max(clock, (SELECT upgraded_at FROM about)) FROM faces ORDER BY rowid LIMIT ?"""
            faces = sql(query, (_PAGE - len(updates),)).fetchall()
            query = "SELECT cast_name, subject, content, erases, at FROM letters ORDER BY position LIMIT ?"
            letters = sql(query, (_PAGE - len(updates) - len(faces),)).fetchall()
        return Page(
            [parse_update(line) for _, line, _ in updates],
            [Face._make([*row[:5], json.loads(row[5]), row[6]]) for row in faces],
            [Letter(cast, subject, content, bool(erases)) for cast, subject, content, erases, _ in letters],
            [row[-1] for row in (*updates, *faces, *letters)],
            updates[-1][0] if updates else after,
            len(updates) + len(faces) + len(letters) == _PAGE,
        )

    def let_go(self, page: Page) -> None:
        """The archive has the page. Were this lost in a power cut, it would only be done again."""
        with _explained(self._path):
            sql = self._database.execute
            sql("PRAGMA synchronous = NORMAL")
            try:
                with self._database as database:
                    sql("DELETE FROM updates WHERE position <= ?", (page.last,))
                    sql("UPDATE about SET handed_over = ?1 WHERE handed_over < ?1", (page.last,))
                    database.executemany(
                        "DELETE FROM faces WHERE cast_name = ? AND track = ?", (f[:2] for f in page.faces)
                    )
                    oldest = "SELECT position FROM letters ORDER BY position LIMIT ?"
                    sql(f"DELETE FROM letters WHERE position IN ({oldest})", (len(page.letters),))
            finally:
                sql("PRAGMA synchronous = FULL")

    def tidy(self) -> None:
        """Empty SQLite's log, which still has the faces that passed through, and give back room that is mostly free."""
        with suppress(sqlite3.OperationalError):
            [[free]], [[total]] = (self._database.execute(f"PRAGMA {n}_count").fetchall() for n in ("freelist", "page"))
            if free > max(total / 2, _SPARE_PAGES):
                self._database.execute("VACUUM")
            self._empty_log()

    def _empty_log(self) -> bool:
        """False if a reader was in the way."""
        with closing(sqlite3.connect(self._path / DATABASE, timeout=_READER_WAIT_SECONDS)) as impatient:
            impatient.execute("PRAGMA synchronous = FULL")
            return not impatient.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def summary_of(path: Path, *, count_faces: bool = False) -> Summary:
    """It changes nothing, and raises if the folder is of a later format."""
    with _explained(path):
        if not (path / DATABASE).is_file():
            return Summary()
        with closing(sqlite3.connect(path / DATABASE)) as database:
            database.execute("BEGIN")
            summary = _summary(database, path)
            faces = database.execute("SELECT count(*) FROM faces").fetchone()[0] if count_faces else 0
    return summary._replace(faces=faces)


def existing(path: Path) -> Summary:
    if not (summary := summary_of(path)).version and not (path / DATABASE).is_file():
        raise CastlineError(f"{path}: holds no {DATABASE}; give the folder that --data named when the shots were taken")
    return summary


def waiting_updates(path: Path, after: int, cast: str | None = None) -> Iterator[str]:
    """As JSON. It ends early if the writer hands them over meanwhile."""
    last = existing(path).last
    query = "SELECT cast_name, json FROM updates WHERE position BETWEEN ? AND ? ORDER BY position"
    for first in range(after + 1, last + 1, _PAGE):
        # A read that stayed open while the caller paused would keep erased faces in the files.
        with _explained(path), closing(sqlite3.connect(path / DATABASE)) as database:
            page = database.execute(query, (first, end := min(first + _PAGE - 1, last))).fetchall()
        if len(page) <= end - first:
            return
        yield from (line for own, line in page if cast in (None, own))


def reset_cast(path: Path, cast: str) -> bool:
    existing(path)
    with closing(Folder(path)) as folder:
        had_state = folder.reset(cast)
        folder.tidy()
    return had_state


def _summary(database: sqlite3.Connection, path: Path) -> Summary:
    if not (version := _version(database, path)):
        return Summary()
    [last] = database.execute("SELECT coalesce(max(position), 0) FROM updates").fetchone()
    source, handed_over = (
        database.execute("SELECT source, handed_over FROM about").fetchone() if version > 1 else ("", 0)
    )
    return Summary(version, source, handed_over, max(last, handed_over))


def _version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise CastlineError(f"{path}: was written in format {version} by a later release; upgrade Castline to open it")
    return version


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout:
        remedy = "stop it, choose another --data, or give its --url to a command that takes one"
        raise CastlineError(f"{path}: another Castline is writing here; {remedy}") from None
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give --data a folder that can be written") from error
    except sqlite3.OperationalError as error:
        raise CastlineError(f"{path}: {error}; see that the folder can be written, and its disk has room") from error
    except sqlite3.DatabaseError as error:
        raise CastlineError(f"{path / DATABASE}: {error}; restore the folder from a backup") from error
