"""Where pictures are kept: a folder or an S3 bucket, or else a table."""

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
from castline.errors import AwayError, CastlineError


class Media(Protocol):
    def put(self, name: str, content: bytes) -> None:
        """A reader sees all of the old content, or all of the new."""

    def get(self, name: str, start: int = 0, size: int | None = None) -> bytes | None:
        """None if there is no such object."""

    def delete(self, name: str) -> None: ...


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

    def delete(self, name: str) -> None:
        with self._explained(), suppress(FileNotFoundError):
            self._store.delete(name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            cause = str(error).partition("\n")[0][:300]
            remedy = "see that it exists and has room, and check the rights or the AWS_* variables"
            raise AwayError(f"the media store {self._place} cannot be used ({cause}); {remedy}") from None


class InDatabase:
    """For a site with no other place that its gateways share.

    Without a database it is a file with no name, so that no picture outlasts the process, however that ends.
    """

    def __init__(self, database: Database | None) -> None:
        self._database = database or Database(None)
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

    def delete(self, name: str) -> None:
        with self._database.writing() as session:
            session.run("DELETE FROM media WHERE name = :name", name=name)
