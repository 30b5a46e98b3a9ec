"""The stored form of a cast's state: its records, each with a version and a checksum, and a count of them."""

from collections.abc import Mapping
from zlib import crc32

from castline.cast import Engine
from castline.errors import CastlineError

VERSION = b"\x01"
COUNT_KEY = b"#"
"""Holds the number of other records, so that a lost one is noticed."""


class CheckpointError(CastlineError):
    """A cast's stored state cannot be used."""


def checkpoint(engine: Engine) -> dict[bytes, bytes | None]:
    """The sealed records that changed since the last checkpoint. `None` deletes its key."""
    changes = engine.checkpoint() | {COUNT_KEY: b"%d" % engine.record_count}
    return {key: None if record is None else _header(key, record) + record for key, record in changes.items()}


def verified(cast: str, sealed: Mapping[bytes, bytes]) -> dict[bytes, bytes]:
    """The records from which to restore the cast's engine."""
    remedy = "restore it from a backup, or start it afresh with `castline reset`"
    records = {key: value[5:] for key, value in sealed.items()}
    for key, value in sealed.items():
        if value[:5] != _header(key, records[key], version=value[:1]):
            raise CheckpointError(f"the stored state of cast {cast!r} fails its checksum; {remedy}")
        if value[:1] != VERSION:
            raise CheckpointError(f"the state of cast {cast!r} is of version {value[0]}; upgrade Castline to read it")
    if records and records.pop(COUNT_KEY, None) != b"%d" % len(records):
        raise CheckpointError(f"the stored state of cast {cast!r} is not complete; {remedy}")
    return records


def _header(key: bytes, record: bytes, version: bytes = VERSION) -> bytes:
    return version + crc32(record, crc32(version + key)).to_bytes(4)
