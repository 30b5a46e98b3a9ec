"""A data folder: one SQLite database that holds every cast's updates, state and faces."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import filelock

from castline.clusterer import Batch
from castline.errors import CastlineError
from castline.messages import Erased, Face, Redactable, Update, parse_update, redacted
from castline.settings import Settings
from castline.transport.checkpoints import checkpoint, verified

VERSION = 1
DATABASE, LOCK = "castline.db", "writer.lock"
_SCHEMA = f"""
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
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
_PAGE = 2000
_READER_WAIT_SECONDS = 0.25
"""Long enough for a page of `stored_updates`. Shots wait meanwhile."""


class Folder:
    """The one writer of a data folder."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        with _explained(path), ExitStack() as resources:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            resources.enter_context(filelock.FileLock(path / LOCK, blocking=False, thread_local=False))
            self._database = resources.enter_context(closing(sqlite3.connect(path / DATABASE, check_same_thread=False)))
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            if not _has_schema(self._database, path):
                self._database.executescript(_SCHEMA)
            self.unscrubbed: bool = self._database.execute("SELECT count(*) FROM unscrubbed_erasures").fetchone()[0] > 0
            """Whether the files may still hold bytes of what was erased."""
            self._vacuumed = False
            self.scrub()
            self.close = resources.pop_all().close

    def commit(self, batch: Batch) -> None:
        """Store a batch's updates, state and faces together. They are on disk when this returns."""
        with _explained(self._path), self._database as database:
            rows = (
                (update.cast, update.to_json(), time.time(), update.seq if isinstance(update, Redactable) else None)
                for update in batch.updates
            )
            database.executemany("INSERT INTO updates VALUES (NULL, ?, ?, ?, ?)", rows)
            faces = ((*face, batch.engines[face.cast].clock) for face in batch.faces if face.vector)
            database.executemany("INSERT OR IGNORE INTO faces VALUES (?, ?, ?, ?, ?)", faces)
            erasures = [update for update in batch.updates if type(update) is Erased]
            for erased in erasures:
                self._erase(erased)
            for cast, engine in batch.engines.items():
                changes = checkpoint(engine).items()
                kept = ((cast, key, record) for key, record in changes if record is not None)
                database.executemany(
                    "INSERT INTO state VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record = ?3", kept
                )
                gone = ((cast, key) for key, record in changes if record is None)
                database.executemany("DELETE FROM state WHERE cast_name = ? AND key = ?", gone)
                oldest = engine.clock - self._settings.retention
                database.execute("DELETE FROM faces WHERE cast_name = ? AND clock < ?", (cast, oldest))
        if erasures:
            self.unscrubbed, self._vacuumed = True, False
            self.scrub()

    def _erase(self, erased: Erased) -> None:
        sql, cast = self._database.execute, erased.cast
        for track in erased.tracks:
            sql("DELETE FROM faces WHERE cast_name = ? AND track = ?", (cast, track))
        for seq in erased.redacted:
            found = sql("SELECT position, json FROM updates WHERE cast_name = ? AND redactable_seq = ?", (cast, seq))
            for position, line in found.fetchall():
                sql("UPDATE updates SET json = ? WHERE position = ?", (redacted(line), position))
        sql("INSERT INTO unscrubbed_erasures VALUES (?)", (cast,))

    def scrub(self) -> None:
        """Write the files anew after an erasure, since deleted rows stay in free pages and in the log.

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
            with closing(sqlite3.connect(self._path / DATABASE, timeout=_READER_WAIT_SECONDS)) as impatient:
                impatient.execute("PRAGMA synchronous = FULL")
                busy, *_ = impatient.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if self._vacuumed and not busy:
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

    def history(self) -> Iterator[tuple[list[Update], list[Face], list[float]]]:
        """All stored updates with their times, then all faces, a page at a time."""
        with _explained(self._path):
            rows = self._database.execute("SELECT json, at FROM updates ORDER BY position")
            while page := rows.fetchmany(_PAGE):
                yield [parse_update(line) for line, _ in page], [], [at for _, at in page]
            rows = self._database.execute("SELECT cast_name, track, vector, jpeg FROM faces ORDER BY rowid")
            while page := rows.fetchmany(_PAGE):
                yield [], [Face(*row) for row in page], []


def stored_updates(path: Path, cast: str | None = None) -> Iterator[str]:
    """A folder's updates as JSON, in the order of their commit. A writer may be at work meanwhile."""
    _must_exist(path)
    with _explained(path), closing(sqlite3.connect(path / DATABASE)) as database:
        if _has_schema(database, path):
            [[last]] = database.execute("SELECT coalesce(max(position), 0) FROM updates").fetchall()
            query = """SELECT json FROM updates WHERE position BETWEEN ?1 AND ?2 AND (?3 IS NULL OR cast_name = ?3)
                       ORDER BY position"""
            # A read that stayed open while the caller paused would keep erased faces in the files.
            for first in range(1, last + 1, _PAGE):
                page = database.execute(query, (first, min(first + _PAGE - 1, last), cast)).fetchall()
                yield from (line for [line] in page)


def reset_cast(path: Path, cast: str) -> bool:
    _must_exist(path)
    with closing(Folder(path, Settings())) as folder:
        return folder.reset(cast)


def _must_exist(path: Path) -> None:
    if not (path / DATABASE).is_file():
        raise CastlineError(f"{path}: holds no {DATABASE}; give the folder that --data named when the shots were taken")


def _has_schema(database: sqlite3.Connection, path: Path) -> bool:
    [version] = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise CastlineError(f"{path}: was written in format {version} by a later release; upgrade Castline to open it")
    return bool(version)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout:
        raise CastlineError(f"{path}: another Castline is writing here; stop it, or choose another --data") from None
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give --data a folder that can be written") from error
    except sqlite3.OperationalError as error:
        raise CastlineError(f"{path}: {error}; see that the folder can be written, and its disk has room") from error
    except sqlite3.DatabaseError as error:
        raise CastlineError(f"{path / DATABASE}: {error}; restore the folder from a backup") from error
