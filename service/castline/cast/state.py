"""A cast's records, in tables that know what changed, so that a checkpoint costs no more than the change."""

from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar, get_origin

import msgspec
import numpy as np

from castline.cast.records import (
    NOBODY,
    Appearance,
    Deed,
    Facts,
    Header,
    Person,
    Rivalry,
    Scale,
    Stream,
    Successor,
    TrackRecord,
    WaitingLinks,
)

K = TypeVar("K")
V = TypeVar("V")


def _pack_array(array: Any) -> object:
    return array.dtype.str, array.shape, array.tobytes()


def _unpack_array(kind: Any, packed: Any) -> object:
    if get_origin(kind) is not np.ndarray:
        raise NotImplementedError(kind)
    dtype, shape, data = packed
    return np.frombuffer(data, dtype).reshape(shape).copy()


_pack = msgspec.msgpack.Encoder(enc_hook=_pack_array).encode


class Table(dict[K, V], Generic[K, V]):
    """Read it as a dict. Write with `add` and `drop`, and `touch` a record that was changed in place."""

    def __init__(self, prefix: bytes, key: type[K], record: type[V]) -> None:
        self.prefix = prefix
        self._unpack_key = msgspec.msgpack.Decoder(key).decode
        self._unpack_record = msgspec.msgpack.Decoder(record, dec_hook=_unpack_array).decode
        self._changed: set[K] = set()
        self._never_saved: set[K] = set()
        self.touch = self._changed.add

    def add(self, key: K, record: V) -> V:
        if key not in self._changed and key not in self:
            self._never_saved.add(key)
        self._changed.add(key)
        self[key] = record
        return record

    def drop(self, key: K) -> V:
        if key in self._never_saved:
            self._never_saved.remove(key)
            self._changed.remove(key)
        else:
            self._changed.add(key)
        return self.pop(key)

    def take_changes(self) -> Iterator[tuple[bytes, bytes | None]]:
        for key in self._changed:
            yield self.prefix + _pack(key), _pack(self[key]) if key in self else None
        self._changed.clear()
        self._never_saved.clear()

    def load(self, key: bytes, record: bytes) -> None:
        self[self._unpack_key(key)] = self._unpack_record(record)


class State:
    """Everything that outlasts a restart. The engine's indexes and caches are derived from it."""

    def __init__(self, saved: Mapping[bytes, bytes]) -> None:
        self.headers = Table(b"h", int, Header)
        self.scales = Table(b"c", int, Scale)
        self.streams = Table(b"s", str, Stream)
        self.shots = Table(b"x", int, bytes)
        self.tracks = Table(b"t", str, TrackRecord)
        self.appearances = Table(b"a", int, Appearance)
        self.people = Table(b"p", int, Person)
        self.successors = Table(b"m", int, Successor)
        self.rivalries = Table(b"r", tuple[int, int], Rivalry)
        self.waiting = Table(b"w", str, WaitingLinks)
        self.facts = Table(b"f", int, Facts)
        self.deeds = Table(b"d", str, Deed)
        self._tables: dict[bytes, Table[Any, Any]] = {table.prefix: table for table in vars(self).values()}
        for key, record in saved.items():
            self._tables[key[:1]].load(key[1:], record)
        self.header = self.headers.setdefault(0, Header())

    def take_changes(self) -> dict[bytes, bytes | None]:
        return {key: record for table in self._tables.values() for key, record in table.take_changes()}

    @property
    def record_count(self) -> int:
        return sum(map(len, self._tables.values()))

    def resolve(self, person: int) -> int:
        """Follow an id through merges. An expired person is nobody."""
        while person in self.successors:
            person = self.successors[person].person
        return person if person in self.people else NOBODY

    def person_of(self, track: TrackRecord) -> int:
        appearance = self.appearances.get(track.appearance)
        return appearance.person if appearance else self.resolve(track.person)
