"""A partition's checkpoints as records of the state topic, in pieces that fit under the broker's message limit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from aiokafka import ConsumerRecord

from castline.cast import Engine
from castline.transport.checkpoints import checkpoint
from castline.transport.kafka.log import Record

PIECE_BYTES = 2**19
_FIRST = bytes(2)


class StateLog:
    """A key is the cast's name, a zero byte, the record's key, and the piece's number in two bytes."""

    def __init__(self) -> None:
        self._read: dict[bytes, bytes] = {}
        self._long: dict[bytes, int] = {}
        """How many pieces the records of several have, so that the spare ones go when a record shrinks."""

    def read(self, records: Iterable[ConsumerRecord]) -> None:
        for record in records:
            if record.value is None:
                self._read.pop(record.key, None)
            else:
                self._read[record.key or b""] = record.value

    def take_casts(self) -> dict[str, dict[bytes, bytes]]:
        """The sealed records that were read, by cast. One that lacks a piece fails its checksum later."""
        pieces, self._read = self._read, {}
        casts: defaultdict[bytes, dict[bytes, bytes]] = defaultdict(dict)
        for full_key in sorted(pieces, key=lambda key: key[-2:]):
            cast, _, key = full_key[:-2].partition(b"\0")
            casts[cast][key] = casts[cast].get(key, b"") + pieces[full_key]
            if not full_key.endswith(_FIRST):
                self._long[full_key[:-2]] = int.from_bytes(full_key[-2:]) + 1
        return {cast.decode(errors="replace"): records for cast, records in casts.items()}

    def changes(self, engine: Engine) -> Iterator[Record]:
        cast = f"{engine.cast}\0".encode()
        for key, record in checkpoint(engine).items():
            if len(record or b"") <= PIECE_BYTES and cast + key not in self._long:
                yield Record(cast + key + _FIRST, record)
            else:
                yield from self._in_pieces(cast + key, record or b"")

    def deletion(self, cast: str) -> list[Record]:
        """The records that delete all that was read of a cast."""
        return [Record(key, None) for key in self._read if key.startswith(f"{cast}\0".encode())]

    def _in_pieces(self, key: bytes, record: bytes) -> Iterator[Record]:
        count = -(-len(record) // PIECE_BYTES)
        for number in range(max(count, self._long.pop(key, 1))):
            yield Record(key + number.to_bytes(2), record[number * PIECE_BYTES : (number + 1) * PIECE_BYTES] or None)
        if count > 1:
            self._long[key] = count
