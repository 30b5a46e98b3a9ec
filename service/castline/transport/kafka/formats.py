"""The records of the topics that the clusterer writes for others to read."""

from typing import Literal

import msgspec
from aiokafka import ConsumerRecord

from castline.messages import Erased, Face, Update, redactable
from castline.messages.faces import Box
from castline.messages.letters import Letter
from castline.messages.shots import NameCaption
from castline.transport.kafka.log import Record

Cause = Literal["invalid", "too_large", "refused"]

FACE_VERSION, LETTER_VERSION = 1, 2
"""They share a topic. A release that knows no letters passes over them, as of a later format."""
_LETTER = "\0\x01"
"""In a key, it stands between the cast and the subject. No track's id begins so."""
_SHOWN = "shown.v1"
"""The header with a face's boxes and frames, which leaves its value as earlier readers know it."""
_CAPTION = "caption.v1"
"""The same for the name that was printed with it."""
MAX_DEAD_LETTER_BYTES = 900_000

TICK = Record(b"\0", None)
"""The tombstone of a key that nothing has. Every reader passes over it, and a broker takes it for a write."""

_unpack_face = msgspec.msgpack.Decoder(tuple[Literal[1], bytes, bytes | None]).decode
_unpack_shown = msgspec.msgpack.Decoder(tuple[bytes, tuple[tuple[str, Box], ...]]).decode
_unpack_letter = msgspec.msgpack.Decoder(tuple[Literal[2], bytes, bool]).decode


def update_records(update: Update) -> tuple[Record, Record]:
    """For the updates topic, and for the history, where compaction keeps the latest update on each subject."""
    value = update.to_json().encode()
    return Record(update.cast.encode(), value), Record(f"{update.cast}\0{update.subject}".encode(), value)


def redactions(erased: Erased) -> list[Record]:
    """The tombstones with which compaction takes names out of the history."""
    return [Record(f"{erased.cast}\0{redactable(seq)}".encode(), None) for seq in erased.redacted]


def face_record(face: Face) -> Record:
    value = msgspec.msgpack.encode((FACE_VERSION, face.vector, face.jpeg)) if face.vector else None
    headers = [(_SHOWN, msgspec.msgpack.encode((face.boxes, face.frames)))] if face.boxes else []
    headers += [(_CAPTION, face.caption)] if face.caption else []
    return Record(f"{face.cast}\0{face.track}".encode(), value, headers)


def parse_face(record: ConsumerRecord) -> Face:
    cast, track = (record.key or b"").decode().split("\0")
    _, vector, jpeg = _unpack_face(record.value) if record.value else (None, None, None)
    headers = dict(record.headers)
    boxes, frames = _unpack_shown(shown) if (shown := headers.get(_SHOWN)) else (None, ())
    if caption := headers.get(_CAPTION):
        NameCaption.model_validate_json(caption)  # The archive would store anything, and fail to read it.
    return Face(cast, track, vector, jpeg, boxes, frames, caption)


def letter_record(letter: Letter) -> Record:
    value = msgspec.msgpack.encode((LETTER_VERSION, letter.content, letter.erases)) if letter.content else None
    return Record(f"{letter.cast}{_LETTER}{letter.subject}".encode(), value)


def is_letter(record: ConsumerRecord) -> bool:
    return _LETTER.encode() in (record.key or b"")


def parse_letter(record: ConsumerRecord) -> Letter:
    cast, subject = (record.key or b"").decode().split(_LETTER)
    _, content, erases = _unpack_letter(record.value) if record.value else (None, None, True)
    return Letter(cast, subject, content, erases)


def dead_letter(record: ConsumerRecord, cause: Cause, reason: str) -> Record:
    """The message as it came, so that it can be mended and sent again. A large one is left where it is."""
    fits = len(record.key or b"") + len(record.value or b"") <= MAX_DEAD_LETTER_BYTES
    headers = {"v": 1, "cause": cause, "reason": reason[:2000], "partition": record.partition, "offset": record.offset}
    key, value = (record.key, record.value) if fits else (None, None)
    return Record(key, value or b"", [(name, str(text).encode()) for name, text in headers.items()])
