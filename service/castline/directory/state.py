"""The directory's tables. Only what linking needs stays in memory, so that years of past identities cost none."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from castline.directory.calibration import Calibration
from castline.directory.records import Heard, Identity, Member, PastCorrection
from castline.tables import Table

V = TypeVar("V")

Recall = Callable[[bytes], bytes | None]
"""Gives the stored record of a key, if there is one."""


class Changes(NamedTuple):
    """All that changed since the last checkpoint. `None` stands for something that is gone."""

    records: dict[bytes, bytes | None]
    awake: set[bytes]
    """Those of the records that a restore must be given."""
    members: dict[str, Member | None]
    identities: dict[str, Identity | None]


class Shelf(Table[str, V]):
    """A table that recalls a record when it is asked for, and lets go of those that are not awake."""

    def __init__(self, prefix: bytes, record: type[V], recall: Recall, is_awake: Callable[[V], object]) -> None:
        super().__init__(prefix, str, record)
        self._recall, self.is_awake = recall, is_awake
        self._recalled: set[str] = set()

    def find(self, key: str) -> V | None:
        if key not in self and key not in self._changed and key not in self._recalled:
            self._recalled.add(key)
            if record := self._recall(stored := self.stored_key(key)):
                self.load(stored[1:], record)
        return self.get(key)

    def __missing__(self, key: str) -> V:
        if (record := self.find(key)) is None:
            raise KeyError(self.prefix)
        return record

    def let_go(self, changed: Iterable[str]) -> None:
        for key in self._recalled.union(changed):
            if key in self and not self.is_awake(self[key]):
                del self[key]
        self._recalled.clear()

    def take(self, key: bytes, record: bytes | None) -> tuple[str, V | None]:
        """Load a record that another process stored, or forget it. Returns its name, and the record it replaces."""
        name: str = self._unpack_key(key[1:])
        before = self.pop(name, None)
        if record:
            self.load(key[1:], record)
        return name, before


class State:
    def __init__(self, recall: Recall) -> None:
        self.members = Shelf(b"m", Member, recall, lambda member: member.evidence is not None)
        self.identities = Shelf(b"i", Identity, recall, lambda identity: identity.has_face or identity.name)
        self.heard = Shelf(b"h", Heard, recall, lambda _: True)
        self.calibrations = Shelf(b"c", Calibration, recall, lambda _: True)
        """By model and width."""
        self.corrections = Shelf(b"d", PastCorrection, recall, lambda _: False)
        self._shelves: dict[bytes, Shelf[Any]] = {shelf.prefix: shelf for shelf in vars(self).values()}

    def load(self, records: Mapping[bytes, bytes | None]) -> set[str]:
        """Returns the identities that the records are about."""
        touched = set()
        for key, record in records.items():
            name, before = (shelf := self._shelves[key[:1]]).take(key, record)
            if shelf is self.identities:
                touched.add(name)
            elif shelf is self.members:
                touched.update(member.identity for member in (before, shelf.get(name)) if member)
        return touched

    def take_changes(self) -> Changes:
        members = {key: self.members.get(key) for key in self.members.changed}
        changes = Changes({}, set(), members, {key: self.identities.get(key) for key in self.identities.changed})
        for shelf in self._shelves.values():
            changed = shelf.changed
            changes.awake.update(
                shelf.stored_key(key) for key in changed if key in shelf and shelf.is_awake(shelf[key])
            )
            changes.records.update(shelf.take_changes())
            shelf.let_go(changed)
        return changes
