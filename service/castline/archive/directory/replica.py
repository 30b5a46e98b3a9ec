"""A gateway's copy of the directory, for searching. It is loaded on first use, and brought up to date at each one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from castline.archive.archive import Archive
from castline.archive.directory import records
from castline.directory import Directory


class Replica:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._directory, self._revision = archive, Directory(), 0
        self._turn = threading.Lock()

    @contextmanager
    def current(self) -> Iterator[Directory]:
        with self._turn:
            with self._archive.looking() as session:
                revision = records.revision(session)
                if revision < self._revision:  # The archive was restored from a backup.
                    self._directory, self._revision = Directory(), 0
                changed = records.changed_since(session, self._revision) if self._revision else records.awake(session)
            self._directory.load(changed)
            self._revision = revision
            yield self._directory
