"""What a cast tells the directory. These travel in letters, never in the updates, since a portrait is biometric."""

from typing import Literal

from msgspec import Struct


class Bulletin(Struct, frozen=True, kw_only=True, tag=True):
    cast: str
    number: int
    """Counts up in each life of the cast, so that the directory knows a repeat."""
    seq: int
    """The cast's latest update at the time."""


class Beginning(Bulletin, frozen=True):
    """The cast is new, or was reset. Its ids now stand for other people."""


class Portrait(Bulletin, frozen=True):
    """All that the directory needs to know of a person. It takes the place of their earlier portraits."""

    person: str
    model: str
    evidence: bytes
    """Rows of raw evidence in single precision, since each cast centres its own. The first is their sum."""
    width: int
    """The length of a row."""
    listed: bool = True
    apart: list[str] = []
    """Those of the cast who shared a screen with them, or whom an analyst told apart from them.

    It holds both ways, though only one of the two portraits may say so.
    """
    name: str | None = None
    watched: bool = False
    role: str | None = None
    """The line that the picture printed with the name."""
    automatic: bool = False
    """No analyst gave the name."""
    parted_from: str | None = None
    """After an undone merge, the other of the two, if they are portrayed as well."""

    def __repr__(self) -> str:
        return f"Portrait({self.cast!r}, {self.person!r}, {self.number})"


class Departure(Bulletin, frozen=True):
    """A person has left the cast. One who is `withdrawn` was hidden, or is no face, and may come back."""

    person: str
    cause: Literal["merged", "expired", "erased", "withdrawn"]
    into: str | None = None
    by: Literal["merge", "undo"] | None = None
    """The correction that merged them, if one did. An undo takes away someone whom a split or a move had made."""


class Return(Bulletin, frozen=True):
    """A merge is undone. Portraits of the heir and then of the returned person follow, unless they are hidden."""

    merged: str
    new_id: str


FromCast = Beginning | Portrait | Departure | Return
