"""What was on: a change to the schedule, and the pieces in which it travels in the logs."""

import base64
import zlib
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from pydantic import BaseModel, Field

from castline.messages.shots import MAX_SECONDS, Name

SCHEDULE = "\x01schedule"
"""It stands in for a cast's name in the logs. No cast's name can hold a control character."""
PIECE_CHARACTERS = 800_000
"""With its other fields, a piece must fit in a broker's default message size."""
MAX_CHANGE_BYTES = 2**28

Kind = Literal["programme", "break"]
KINDS: tuple[Kind, ...] = "programme", "break"
_Milliseconds = Annotated[int, msgspec.Meta(ge=-round(2000 * MAX_SECONDS), le=round(2000 * MAX_SECONDS))]
_Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
Airing = tuple[_Milliseconds, _Milliseconds | None, _Text]
"""A start, a stop and a title. Without a stop, it lasts until the next one that is known."""


class Listing(msgspec.Struct, frozen=True):
    """All of a channel's programmes, or all of its breaks, within the stretches that it `covers`."""

    channel: _Text
    kind: Kind
    covers: list[tuple[_Milliseconds, _Milliseconds]]
    airings: list[Airing] = []

    def __post_init__(self) -> None:
        edges = [edge for start, stop, _ in self.airings for edge in (start, start + 1 if stop is None else stop)]
        if edges != sorted(edges) or any(start == stop for start, stop, _ in self.airings):
            raise ValueError("airings must have a length, be in order, and not overlap")


class Change(msgspec.Struct, frozen=True):
    """It is made whole or not at all. Channels are given by their `plain_name`."""

    listings: list[Listing]
    aliases: dict[_Text, _Text] = {}
    """Other names for channels that have no stream yet, each with the channel."""

    def pieces(self, change_id: str) -> list["SchedulePiece"]:
        text = base64.b64encode(zlib.compress(msgspec.msgpack.encode(self))).decode()
        parts = [text[first : first + PIECE_CHARACTERS] for first in range(0, len(text), PIECE_CHARACTERS)]
        return [SchedulePiece(id=change_id, number=at, count=len(parts), text=part) for at, part in enumerate(parts)]

    @classmethod
    def of(cls, pieces: Iterable["SchedulePiece"]) -> "Change":
        """Raises `ValueError` if they do not make one."""
        packed = base64.b64decode("".join(piece.text for piece in pieces))
        try:
            return msgspec.msgpack.decode(zlib.decompressobj().decompress(packed, MAX_CHANGE_BYTES), type=cls)
        except (zlib.error, msgspec.DecodeError) as error:
            raise ValueError("the pieces do not make a change to the schedule") from error


class SchedulePiece(BaseModel, frozen=True):
    """A part of a packed `Change`. One that is sent again changes nothing."""

    v: Literal[1] = 1
    type: Literal["schedule"] = "schedule"
    id: Name
    number: int = Field(ge=0, lt=2**31)
    count: int = Field(ge=1, lt=2**31)
    text: str = Field(max_length=PIECE_CHARACTERS, pattern="^[A-Za-z0-9+/=]*$", repr=False)

    @property
    def cast_name(self) -> str:
        return SCHEDULE

    def to_json(self) -> str:
        return self.model_dump_json()
