"""The archive's format. A change to it is a new file in `versions`, and a higher `VERSION`."""

import threading
from pathlib import Path

import sqlalchemy

from castline.archive.database import Database, Session
from castline.errors import CastlineError

VERSION = 5
_LOCK = 0x6361_7374
_ONE_AT_A_TIME = threading.Lock()
"""Alembic keeps its context in module globals."""


def format_of(database: Database) -> int:
    """0 if it is empty. Raises if it is of a later format than this release's."""
    with database.reading() as session:
        version = _version(session)
    if version > VERSION:
        raise CastlineError(
            f"{database.name}: was written in format {version} by a later release; upgrade Castline to open it"
        )
    return version


def upgrade(database: Database) -> None:
    """All of it is one transaction, so a kill leaves the earlier format whole."""
    if format_of(database) == VERSION:
        return
    from alembic import command  # It takes a third of a second to import, and most starts have no need of it.
    from alembic.config import Config

    database.allow_readers()
    with database.writing() as session:
        if not session.is_sqlite:
            session.run("SELECT pg_advisory_xact_lock(:lock)", lock=_LOCK)  # Several archivers may start at once.
        config = Config(attributes={"connection": session.connection})
        config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
        with _ONE_AT_A_TIME:
            command.upgrade(config, str(VERSION))


def _version(session: Session) -> int:
    if not sqlalchemy.inspect(session.connection).has_table("archive_version"):
        return 0
    return int(session.value("SELECT version_num FROM archive_version") or 0)
