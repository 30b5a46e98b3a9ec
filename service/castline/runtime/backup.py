"""Copies a data folder while it is being written."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from shutil import copyfile

from castline.errors import CastlineError
from castline.runtime.keeping import ARCHIVE_FILE, MEDIA_FOLDER
from castline.transport.folder import DATABASE, existing


def back_up(data: Path, copy: Path) -> None:
    """The copy is a data folder itself, as of one moment. It has its name only once it is whole."""
    if existing(data).handed_over and not (data / ARCHIVE_FILE).exists():
        raise CastlineError(
            f"{data}: its archive is in PostgreSQL; back both up as docs/operations/runbook.md describes"
        )
    partial = copy.with_name(f"{copy.name}.partial")
    for path in copy, partial:
        if path.exists():
            raise CastlineError(f"{path}: exists already; delete it, or name another place for the copy")
    try:
        partial.mkdir(mode=0o700, parents=True)
        with _at_one_moment(data) as databases:
            for name, database in databases.items():
                with closing(sqlite3.connect(partial / name)) as target:
                    database.backup(target)
        _copy_pictures(data, partial)
        partial.rename(copy)
    except (OSError, sqlite3.Error) as error:
        raise CastlineError(f"{partial}: {error}; see that it can be written, and its disk has room") from error


@contextmanager
def _at_one_moment(data: Path) -> Iterator[dict[str, sqlite3.Connection]]:
    """The writer is held still just while the reads begin, so that the archive neither leads nor trails the state."""
    with ExitStack() as stack:
        names = [name for name in (DATABASE, ARCHIVE_FILE) if (data / name).exists()]
        databases = {name: stack.enter_context(closing(sqlite3.connect(data / name))) for name in names}
        with closing(sqlite3.connect(data / DATABASE, timeout=60)) as still:
            still.execute("BEGIN IMMEDIATE")
            for database in databases.values():
                database.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
        yield databases


def _copy_pictures(data: Path, copy: Path) -> None:
    # A name with a # is that of an object that is being written.
    for pack in (path for path in (data / MEDIA_FOLDER).rglob("*") if path.is_file() and "#" not in path.name):
        (target := copy / pack.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # It has aged out, or was erased, since it was listed.
            copyfile(pack, target)
