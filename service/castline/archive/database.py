"""SQLite and PostgreSQL behind one way of asking, so that each query is written once."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, StaticPool, exc

from castline.errors import AwayError, CastlineError

CONNECTIONS = 10
CACHE_KIB = 32 * 1024
READER_WAIT_SECONDS = 0.1
"""How long emptying SQLite's log waits for its readers. The fold waits meanwhile."""

_SQLITE_SETTINGS = (
    "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864; "
    f"PRAGMA cache_size = -{CACHE_KIB}"
)
# Every query here has its index. A table that grows faster than its statistics would otherwise be scanned.
_POSTGRESQL_SETTINGS = "SET enable_seqscan = off; SET jit = off"


@lru_cache(1024)
def _in_dialect(query: str, is_sqlite: bool) -> str:
    """Queries are written with `:name` for a value, and `IN :name` for a list of any length."""
    if is_sqlite:
        return re.sub(r"\bIN :(\w+)", r"IN (SELECT value FROM json_each(:\1))", query).replace("strpos(", "instr(")
    return re.sub(r":(\w+)", r"%(\1)s", re.sub(r"\bIN :(\w+)", r"= ANY(:\1)", query))


class Session:
    """One transaction."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.is_sqlite = connection, connection.dialect.name == "sqlite"

    def rows(self, query: str, **values: object) -> list[Any]:
        return list(self._execute(query, values).fetchall())

    def column(self, query: str, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    def value(self, query: str, **values: object) -> Any:
        """The first of the first row, if there is one."""
        return next(iter(self.column(query, **values)), None)

    def run(self, query: str, **values: object) -> int:
        """Returns how many rows it changed."""
        return self._execute(query, values).rowcount

    def run_each(self, query: str, rows: Iterable[Mapping[str, object]]) -> None:
        if values := list(rows):
            self.connection.exec_driver_sql(_in_dialect(query, self.is_sqlite), values)

    def put(self, table: str, rows: Iterable[Mapping[str, object]], *, replacing: str = "") -> None:
        """Insert rows. `replacing` names the column by which one takes the place of an earlier one."""
        if values := list(rows):
            query = f"INSERT INTO {table} ({', '.join(values[0])}) VALUES (:{', :'.join(values[0])})"
            changes = ", ".join(f"{name} = excluded.{name}" for name in values[0] if name != replacing)
            self.run_each(f"{query} ON CONFLICT ({replacing}) DO UPDATE SET {changes}" if replacing else query, values)

    def new_keys(self, table: str, count: int) -> list[int]:
        """Rising keys for rows that are about to be appended."""
        if self.is_sqlite:
            last = self.value("SELECT seq FROM sqlite_sequence WHERE name = :table", table=table) or 0
            return list(range(last + 1, last + 1 + count))
        return self.column(f"SELECT nextval('{table}_key_seq') FROM generate_series(1, :count)", count=count)

    def _execute(self, query: str, values: dict[str, object]) -> sqlalchemy.CursorResult[Any]:
        for name, value in values.items():
            if isinstance(value, list | set):
                values[name] = json.dumps(list(value)) if self.is_sqlite else list(value)
            elif isinstance(value, str):  # Nothing stored has a NUL, and PostgreSQL would not even look for one.
                values[name] = value.replace("\0", "\x01")
        return self.connection.exec_driver_sql(_in_dialect(query, self.is_sqlite), values)


class Database:
    """Readers see one moment, and neither wait for the writer nor hold it up.

    With no `place` it is a private file without a name, which ends with the process. That has one connection, so there
    they take turns.
    """

    def __init__(self, place: Path | str | None) -> None:
        self._file = place if isinstance(place, Path) else None
        self._writer: AbstractContextManager[object] = threading.RLock()
        self._reader = self._writer if place is None else nullcontext()
        if isinstance(place, str):
            url = _postgresql_url(place)
            self.name = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
            patience = {"connect_timeout": 5, "tcp_user_timeout": 30_000, "keepalives_idle": 10}
            options = {"pool_pre_ping": True, "connect_args": patience | dict(url.query)}
        else:
            url, self.name = URL.create("sqlite"), str(place or "the temporary archive")
            options = {"creator": self._open_sqlite, "poolclass": sqlalchemy.QueuePool if place else StaticPool}
        limits = {"pool_size": CONNECTIONS, "max_overflow": 0, "pool_timeout": 10} if place else {}
        self._engine = sqlalchemy.create_engine(url, hide_parameters=True, **options | limits)
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        if not self.is_sqlite:
            sqlalchemy.event.listen(self._engine, "connect", _set_up_postgresql)
        self.close = self._engine.dispose

    @contextmanager
    def reading(self) -> Iterator[Session]:
        begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with self._reader, self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield Session(connection)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._writer, self._explained(), self._engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield Session(connection)

    def alone(self) -> AbstractContextManager[object]:
        """Keep this process's other writers out."""
        return self._writer

    def allow_readers(self) -> None:
        """Give SQLite's file the log with which it can be read while it is written. It keeps that setting."""
        if self._file:
            with self._explained(), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def empty_log(self) -> bool:
        """Overwrite the old pages in SQLite's file and its log. False if a reader was in the way."""
        if not self._file:
            return True
        with self._writer, self._explained(), closing(self._open_sqlite(READER_WAIT_SECONDS)) as impatient:
            return not impatient.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _open_sqlite(self, timeout: float = 30) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file or "", timeout, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript(_SQLITE_SETTINGS + ("" if self._file else "; PRAGMA journal_mode = MEMORY"))
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError as error:
            raise AwayError(f"{self.name} is busy with {CONNECTIONS} other requests; ask again shortly") from error
        except (exc.DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            words = str(cause).strip().partition("\n")[0]  # The later lines may quote a row.
            if type(cause) is sqlite3.DatabaseError:
                raise CastlineError(f"{self.name}: {words}; restore it from a backup") from None
            if isinstance(error, exc.OperationalError | exc.InterfaceError | sqlite3.OperationalError):
                remedy = "it can be written, and its disk has room" if self.is_sqlite else "it runs, and lets us in"
                raise AwayError(f"the database {self.name} cannot be used ({words}); see that {remedy}") from None
            if getattr(cause, "sqlstate", None) in ("42501", "25006"):
                raise AwayError(f"{self.name}: {words}; grant the rights in docs/operations/archive.md") from None
            raise


def _postgresql_url(text: str) -> URL:
    try:
        url = sqlalchemy.make_url(text)
    except (exc.ArgumentError, ValueError):
        url = URL.create("")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise CastlineError("--database takes postgresql://USER@HOST/NAME; leave it out for SQLite under --data")
    return url.set(drivername="postgresql+psycopg")


def _set_up_postgresql(connection: Any, _: object) -> None:
    connection.execute(_POSTGRESQL_SETTINGS)
    connection.commit()


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def scoped(cast: int, name: str) -> str:
    """A key for a name that is unique only in its cast. As one column, those of many casts are found in one query."""
    return f"{cast}:{name}"


def unscoped(key: str) -> str:
    return key.partition(":")[2]
