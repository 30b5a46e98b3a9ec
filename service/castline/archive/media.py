"""Where pictures are kept: a folder or an S3 bucket, or else a table."""

import errno
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Protocol

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from castline.archive.database import Database
from castline.errors import AwayError, CastlineError, FullError

SPARE_BYTES, SPARE_SHARE = 2**30, 0.1
"""Frames and recordings leave the lesser of these free, since the archive may be on the same disk."""


class Media(Protocol):
    def put(self, name: str, content: bytes) -> None:
        """A reader sees all of the old content, or all of the new."""

    def get(self, name: str, start: int = 0, size: int | None = None) -> bytes | None:
        """None if there is no such object."""

    def within(self, folder: str) -> list[str]:
        """The whole names of the objects and the folders just below it."""

    def delete(self, *names: str) -> None: ...

    def check_room(self) -> None:
        """Raises if only what Castline cannot do without should be written."""


class ObjectStore:
    """`place` is a folder, or `s3://BUCKET/PREFIX`. S3's address and keys come from the usual `AWS_*` variables."""

    def __init__(self, place: Path | str) -> None:
        if "://" in str(place) and not str(place).startswith("s3://"):
            raise CastlineError("--media takes a folder or s3://BUCKET/PREFIX; give one of those")
        self._place = place

    @cached_property
    def _store(self) -> LocalStore | S3Store:
        if str(self._place).startswith("s3://"):
            patience = timedelta(seconds=5)
            return S3Store.from_url(str(self._place), retry_config={"max_retries": 2, "retry_timeout": patience})
        Path(self._place).mkdir(mode=0o700, parents=True, exist_ok=True)
        return LocalStore(Path(self._place).resolve(), automatic_cleanup=True)

    def put(self, name: str, content: bytes) -> None:
        with self._explained():
            self._store.put(name, content, use_multipart=False)

    def get(self, name: str, start: int = 0, size: int | None = None) -> bytes | None:
        with self._explained(), suppress(FileNotFoundError):
            return bytes(
                self._store.get_range(name, start=start, length=size) if size else self._store.get(name).bytes()
            )
        return None

    def within(self, folder: str) -> list[str]:
        with self._explained():
            found = self._store.list_with_delimiter(folder)
        return [*found["common_prefixes"], *(each["path"] for each in found["objects"])]

    def delete(self, *names: str) -> None:
        # A folder would give up at the first name that is missing, and S3 takes many in one request.
        for some in names if isinstance(self._store, LocalStore) else filter(None, [list(names)]):
            with self._explained(), suppress(FileNotFoundError):
                self._store.delete(some)

    def check_room(self) -> None:
        with self._explained():
            if isinstance(self._store, LocalStore):
                _check_disk(self._place)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            if f"(os error {errno.ENOSPC})" in str(error):
                raise FullError(f"the disk of the media store {self._place} is full; make room on it") from None
            cause = str(error).partition("\n")[0].removeprefix("Generic LocalFileSystem error: ")[:300]
            settings = "the AWS_* variables" if str(self._place).startswith("s3://") else "its rights"
            remedy = f"see that it exists and has room, and check {settings}"
            raise AwayError(f"the media store {self._place} cannot be used ({cause}); {remedy}") from None


class InDatabase:
    """For a site with no other place that its gateways share.

    Without a database it is a file with no name, so that no picture outlasts the process, however that ends.
    """

    def __init__(self, database: Database | None) -> None:
        self._database, self._is_temporary = database or Database(None), database is None
        if database is None:
            weakref.finalize(self, self._database.close)
            with self._database.writing() as session:
                session.run("CREATE TABLE media (name TEXT PRIMARY KEY, content BLOB)")

    def put(self, name: str, content: bytes) -> None:
        with self._database.writing() as session:  # A pack that is kept for one picture is nearly all zeros.
            session.put("media", [{"name": name, "content": zlib.compress(content, 1)}], replacing="name")

    def get(self, name: str, start: int = 0, size: int | None = None) -> bytes | None:
        with self._database.reading() as session:
            packed = session.value("SELECT content FROM media WHERE name = :name", name=name)
        return None if packed is None else zlib.decompress(packed)[start:][:size]

    def within(self, folder: str) -> list[str]:
        found, after = [], f"{folder}/"
        query = "SELECT name FROM media WHERE name > :after AND name < :beyond ORDER BY name LIMIT 1"
        with self._database.reading() as session:
            while name := session.value(query, after=after, beyond=f"{folder}0"):  # "0" comes just after "/".
                child, slash, _ = name.removeprefix(f"{folder}/").partition("/")
                found.append(f"{folder}/{child}")
                after = f"{folder}/{child}/\U0010ffff" if slash else name
        return found

    def delete(self, *names: str) -> None:
        if names:
            with self._database.writing() as session:
                session.run("DELETE FROM media WHERE name IN :names", names=list(names))

    def check_room(self) -> None:
        if self._is_temporary:
            _check_disk(tempfile.gettempdir())


def _check_disk(folder: Path | str) -> None:
    total, _, free = shutil.disk_usage(folder)
    if free < min(SPARE_BYTES, SPARE_SHARE * total):
        raise FullError(
            f"the disk of {folder} is nearly full, with {free >> 20:,} MiB left; "
            "make room, or lower record_days or --face-days"
        )
