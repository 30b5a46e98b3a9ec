"""Stores the name captions that the picture printed. Each follows its face through merges, moves and erasure."""

from collections.abc import Sequence
from typing import NamedTuple

from castline.archive import slots
from castline.archive.database import Session


class NewCaption(NamedTuple):
    face: str
    cast: int
    content: bytes


def add(session: Session, captions: Sequence[NewCaption]) -> None:
    kept = zip(captions, slots.put(session, [each.content for each in captions]), strict=True)
    session.put("printed", ({"face": each.face, "cast_key": each.cast, "slot": slot} for each, slot in kept))


def drop(session: Session, of_faces: str, **values: object) -> None:
    """Overwrite the captions of the faces that meet the condition."""
    theirs = f"face IN (SELECT key FROM faces WHERE {of_faces})"
    slots.free(session, session.column(f"DELETE FROM printed WHERE {theirs} RETURNING slot", **values))
