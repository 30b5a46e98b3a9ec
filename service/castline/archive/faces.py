"""The one store of faces: vectors in the database, and thumbnails packed together in the media store."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cachetools.func import ttl_cache

from castline.archive import frames, printed
from castline.archive.database import Session
from castline.archive.media import Media
from castline.errors import FullError
from castline.messages.faces import VECTOR
from castline.messages.shots import MAX_DIMENSION

PACK_BYTES = 2**18
"""An object for each thumbnail would be too many to write, and a larger pack costs more to write again."""
UNKNOWN_QUALITY = -1.0

_ZEROS = bytes(MAX_DIMENSION * VECTOR.itemsize)


class NewFace(NamedTuple):
    key: str
    person: int | None
    quality: float | None
    vector: bytes
    jpeg: bytes | None
    at: float
    boxes: bytes | None = None


def add(
    session: Session, media: Media, faces: Sequence[NewFace], next_pack: Callable[[], str], *, insist: bool = True
) -> None:
    """The pictures are written before the commit, so that no row refers to one that is not there.

    Unless it is to `insist`, a full disk costs only the pictures.
    """
    places: dict[str, tuple[str, int, int]] = {}
    for pictures in _packs(faces):
        pack, place = next_pack(), 0
        try:
            media.put(pack, b"".join(pictures.values()))
        except FullError as error:
            if insist:
                raise
            _warn_of(str(error))
            break
        for key, jpeg in pictures.items():
            places[key] = pack, place, len(jpeg)
            place += len(jpeg)
    rows = []
    for face, vector in zip(faces, add_vectors(session, [(face.vector, face.at) for face in faces]), strict=True):
        where = dict(zip(("pack", "place", "size"), places.get(face.key, (None, None, None)), strict=True))
        whose = {"key": face.key, "person": face.person, "quality": _rank(face.quality)}
        rows.append(whose | {"vector": vector, "boxes": face.boxes} | where)
    session.put("faces", rows)


@ttl_cache(ttl=60)
def _warn_of(cause: str) -> None:
    """Once a minute."""
    logging.getLogger(__name__).warning("new faces get no thumbnail: %s", cause)


def add_vectors(session: Session, vectors: Sequence[tuple[bytes, float]]) -> list[int]:
    keys = session.new_keys("vectors", len(vectors)) if vectors else []
    rows = ({"key": key, "at": at, "vector": vector} for key, (vector, at) in zip(keys, vectors, strict=True))
    session.put("vectors", rows)
    return keys


def give(session: Session, owners: Mapping[str, tuple[int | None, float | None]]) -> None:
    """Note whose some faces are, and how good."""
    known = session.column("SELECT key FROM faces WHERE key IN :keys", keys=list(owners)) if owners else []
    rows = ({"key": key, "person": owners[key][0], "quality": _rank(owners[key][1])} for key in known)
    session.run_each("UPDATE faces SET person = :person, quality = :quality WHERE key = :key", rows)


def drop(session: Session, condition: str, *, urgent: bool = False, **values: object) -> None:
    """Overwrite the vectors and captions of the faces that meet the condition, and leave their pictures to `scrub`."""
    session.run(
        f"""UPDATE vectors SET vector = substr(:zeros, 1, length(vector))
            WHERE key IN (SELECT vector FROM faces WHERE {condition})""",
        zeros=_ZEROS,
        **values,
    )
    mark_stale(session, condition, urgent=urgent, **values)
    frames.mark_gone(session, condition, urgent=urgent, **values)
    printed.drop(session, condition, **values)
    session.run(f"DELETE FROM faces WHERE {condition}", **values)


def mark_stale(session: Session, condition: str, *, urgent: bool = False, **values: object) -> None:
    session.run(
        f"""INSERT INTO stale_packs SELECT DISTINCT pack, :urgent FROM faces WHERE {condition} AND pack IS NOT NULL
            ON CONFLICT (name) DO UPDATE SET urgent = stale_packs.urgent OR excluded.urgent""",
        urgent=urgent,
        **values,
    )


def scrub(session: Session, media: Media, pack: str) -> None:
    """Write a pack again with zeros for the pictures that have gone, so that the others keep their places."""
    session.run("DELETE FROM stale_packs WHERE name = :pack", pack=pack)  # First, since it locks the pack.
    kept = session.rows("SELECT place, size FROM faces WHERE pack = :pack", pack=pack)
    if not kept:
        media.delete(pack)
    elif old := media.get(pack):
        new = bytearray(max(place + size for place, size in kept))
        for place, size in kept:
            new[place : place + size] = old[place : place + size]
        media.put(pack, bytes(new))


def _rank(quality: float | None) -> float:
    return UNKNOWN_QUALITY if quality is None else quality  # The two databases sort nulls differently.


def _packs(faces: Sequence[NewFace]) -> Iterator[dict[str, bytes]]:
    pictures, size = {}, 0
    for face in faces:
        if face.jpeg:
            pictures[face.key] = face.jpeg
            size += len(face.jpeg)
        if size >= PACK_BYTES:
            yield pictures
            pictures, size = {}, 0
    if pictures:
        yield pictures
