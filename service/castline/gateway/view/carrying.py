"""The view as the cold store: finds the tracks and faces that a correction has to bring to the engine."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from castline.gateway.mentions import mentions
from castline.gateway.models import InvalidError, NotFoundError, TrailEntry
from castline.gateway.view.captions import captioned, names
from castline.gateway.view.database import MERGED_IDS
from castline.gateway.view.reading import AMONG, Reading
from castline.messages import Carried, Kept, Remainder, Sample
from castline.messages.corrections import MAX_CARRIED_TRACKS, MAX_SAMPLES
from castline.messages.faces import VECTOR

MAX_APPEARANCES = 200
"""In one correction, so many appearances bring a face."""
MAX_NUMBERS = 150_000
"""In the faces of all remainders together, so that the message stays within its limit."""

Appearance = tuple[int, str]
"""A person's row, and the appearance's id."""


def chosen(reading: Reading, person: str, appearances: Sequence[str]) -> dict[str, Any]:
    """A correction's `tracks` and `remainders`, for some of a person's appearances."""
    key = reading.key_of(person)
    query = f"SELECT DISTINCT appearance FROM tracks WHERE person = ? AND appearance {AMONG}"
    if missing := set(appearances).difference(reading.column(query, key, json.dumps(appearances))):
        raise NotFoundError(f"{person} has no appearance {min(missing)!r}; look at their appearances again")
    return _carried(reading, [(key, appearance) for appearance in dict.fromkeys(appearances)])


def to_undo(reading: Reading, done: TrailEntry) -> dict[str, Any]:
    """The same for the appearances that a correction moved or merged."""
    if done.action == "merge":
        rows = reading.sql(
            f"{MERGED_IDS} SELECT DISTINCT person, appearance FROM tracks WHERE person = ?1 AND assigned_to IN merged",
            (reading.find(done.person), done.person),
        )
        return _carried(reading, rows.fetchall(), also=reading.find(done.person))
    moved = "SELECT DISTINCT person, appearance FROM tracks WHERE cast_key = ? AND correction = ?"
    return _carried(reading, reading.sql(moved, (reading.cast, done.id)).fetchall())


def traces(reading: Reading, person: str) -> tuple[list[str], dict[int, Kept | None]]:
    """A person's tracks, and for the `seq` of each `tagged` update that names them, what else it holds."""
    key = reading.key_of(person)
    given = reading.column(
        """SELECT DISTINCT name FROM names WHERE cast_key = ? AND name NOT NULL
           AND person_id IN (SELECT id FROM ids WHERE person = ?)""",
        reading.cast,
        key,
    )
    captions, pieces = captioned(reading, junk=key)
    naming: dict[int, Kept | None] = {}
    for caption, places, theirs in zip(
        captions, pieces, mentions(person, given, captions, names(reading)), strict=True
    ):
        for seq, stream, start, stop in places if theirs else ():
            rest = [tag for tag in caption.tags if tag not in theirs]
            naming[seq] = Kept(stream=stream, start=start / 1000, end=stop / 1000, tags=rest) if rest else None
    return reading.column("SELECT id FROM tracks WHERE person = ?", key), dict(sorted(naming.items()))


def _carried(reading: Reading, appearances: list[Appearance], also: int | None = None) -> dict[str, Any]:
    tracks: list[Carried] = []
    faces = 0
    owners = reading.people(dict.fromkeys([key for key, _ in appearances] + ([also] if also else [])))
    for key, appearance in appearances:
        pieces = reading.sql(
            """SELECT id, stream, start / 1e3, stop / 1e3, quality, vector FROM tracks
               LEFT JOIN vectors ON vectors.cast_key = tracks.cast_key AND track = id
               WHERE person = ? AND appearance = ? ORDER BY vector IS NULL, quality DESC""",
            (key, appearance),
        )
        for number, (track, stream, start, end, quality, vector) in enumerate(pieces):
            embedding = _numbers(vector) if vector and not number and faces < MAX_APPEARANCES else None
            faces += bool(embedding)
            fields = {"id": track, "person": owners[key].id, "stream": stream, "appearance": appearance}
            tracks.append(Carried(start=start, end=end, quality=quality, embedding=embedding, **fields))
        if len(tracks) > MAX_CARRIED_TRACKS:
            raise InvalidError(f"that would move over {MAX_CARRIED_TRACKS:,} tracks; split them off in smaller parts")
    leaving = set(appearances)
    remainders = [_remainder(reading, key, owner.id, leaving, len(owners)) for key, owner in owners.items()]
    return {"tracks": tracks, "remainders": remainders}


def _remainder(reading: Reading, key: int, person: str, leaving: set[Appearance], owners: int) -> Remainder:
    best = reading.sql(
        """SELECT appearance, id, max(coalesce(quality, 0.7)), start FROM tracks WHERE person = ?
           GROUP BY appearance ORDER BY start DESC""",
        (key,),
    )
    staying = [(track, quality) for appearance, track, quality, _ in best if (key, appearance) not in leaving]
    query = "SELECT vector FROM vectors WHERE cast_key = ? AND track = ?"
    kept = (
        Sample(id=track, embedding=_numbers(vector), quality=quality)
        for track, quality in staying
        for vector in reading.column(query, reading.cast, track)
    )
    faces = list(islice(kept, MAX_SAMPLES))
    room = max(1, MAX_NUMBERS // (owners * len(faces[0].embedding))) if faces else 0
    return Remainder(person=person, appearances=len(staying), faces=faces[:room])


def _numbers(vector: bytes) -> list[float]:
    numbers: list[float] = np.frombuffer(vector, VECTOR).astype(float).round(5).tolist()
    return numbers
