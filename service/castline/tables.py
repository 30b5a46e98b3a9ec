"""A table of records that knows what changed, so that a checkpoint costs no more than the change."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar, get_origin

import msgspec
import numpy as np
from msgspec.structs import force_setattr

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
    """Read it as a dict. Write with `add`, `change` and `drop`."""

    def __init__(self, prefix: bytes, key: type[K], record: type[V]) -> None:
        self.prefix = prefix
        self._unpack_key = msgspec.msgpack.Decoder(key).decode
        self._unpack_record = msgspec.msgpack.Decoder(record, dec_hook=_unpack_array).decode
        self._changed: set[K] = set()
        self._never_saved: set[K] = set()

    def add(self, key: K, record: V) -> V:
        if key not in self._changed and key not in self:
            self._never_saved.add(key)
        self._changed.add(key)
        self[key] = record
        return record

    def change(self, key: K, /, **fields: object) -> None:
        """In place, since indexes hold the record too."""
        record: Any = self[key]
        for name, value in fields.items():
            force_setattr(record, name, value)
        self._changed.add(key)

    def drop(self, key: K) -> V:
        if key in self._never_saved:
            self._never_saved.remove(key)
            self._changed.remove(key)
        else:
            self._changed.add(key)
        return self.pop(key)

    @property
    def changed(self) -> frozenset[K]:
        return frozenset(self._changed)

    def stored_key(self, key: K) -> bytes:
        return self.prefix + _pack(key)

    def take_changes(self) -> Iterator[tuple[bytes, bytes | None]]:
        for key in self._changed:
            yield self.stored_key(key), _pack(self[key]) if key in self else None
        self._changed.clear()
        self._never_saved.clear()

    def load(self, key: bytes, record: bytes) -> None:
        self[self._unpack_key(key)] = self._unpack_record(record)
