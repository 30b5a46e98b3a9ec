"""What travels from the clusterers to the directory: casts' bulletins, and analysts' instructions.
A schedule's pieces and sign-outs travel likewise, and end in the archive.

Letters go beside the faces, so that they keep their order and can be erased.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from castline.errors import MessageError
from castline.messages.directory import DIRECTORY, INSTRUCTION, AnyInstruction, EraseIdentity
from castline.messages.portraits import Departure, FromCast
from castline.messages.schedule import SCHEDULE, SchedulePiece
from castline.messages.sign_outs import SIGN_OUTS, SignOut

VERSION = 1
MAX_LETTER_BYTES = 900_000
"""It must fit in a broker's default message size."""

_unpack = msgspec.msgpack.Decoder(tuple[Literal[1], FromCast]).decode


class Letter(NamedTuple):
    cast: str
    subject: str
    content: bytes | None
    """Without any, it only erases."""
    erases: bool = False
    """No earlier letter on this subject may be kept."""

    def opened(self) -> FromCast | AnyInstruction:
        """Raises `ValueError` if a later release wrote it."""
        content = self.content or b""
        return INSTRUCTION.validate_json(content) if self.cast == DIRECTORY else _unpack(content)[1]


def of_bulletin(bulletin: FromCast) -> Letter:
    erases = isinstance(bulletin, Departure) and bulletin.cause == "erased"
    return Letter(bulletin.cast, getattr(bulletin, "person", ""), msgspec.msgpack.encode((VERSION, bulletin)), erases)


def of_schedule(piece: SchedulePiece) -> Letter:
    return Letter(SCHEDULE, f"{piece.id} {piece.number}", piece.to_json().encode())


def of_sign_out(sign_out: SignOut) -> Letter:
    return Letter(SIGN_OUTS, sign_out.digest, sign_out.to_json().encode())


def of_instruction(instruction: AnyInstruction) -> Iterator[Letter]:
    if len(content := instruction.to_json().encode()) > MAX_LETTER_BYTES:
        raise MessageError(f"the correction is over {MAX_LETTER_BYTES:,} bytes; send fewer faces at a time")
    is_erasure = isinstance(instruction, EraseIdentity)
    yield from (Letter(DIRECTORY, subject, None, erases=True) for subject in getattr(instruction, "letters", ()))
    yield Letter(DIRECTORY, instruction.id, content, is_erasure)
