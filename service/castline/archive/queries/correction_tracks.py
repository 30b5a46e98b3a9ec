"""Finds the tracks and faces that a correction has to bring to the engine, which has let go of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from castline.archive.database import unscoped
from castline.archive.faces import UNKNOWN_QUALITY
from castline.archive.queries.captions import naming
from castline.archive.queries.provenance import BEST_FACES, Provenance, placements
from castline.archive.queries.reading import Reading
from castline.archive.rows import Appearance
from castline.errors import InvalidError, NotFoundError
from castline.likeness.evidence import ASSUMED_QUALITY
from castline.messages import Carried, Kept, Origin, Remainder, Sample
from castline.messages.api import TrailEntry
from castline.messages.corrections import MAX_CARRIED_TRACKS, MAX_ORIGINS, MAX_SAMPLES, MOVES
from castline.messages.faces import VECTOR

MAX_APPEARANCES = 200
"""In one correction, so many appearances bring a face."""
MAX_NUMBERS = 150_000
"""In the faces of all remainders together, so that the message stays within its limit."""
TOO_MANY = f"that would move over {MAX_CARRIED_TRACKS:,} tracks; split them off in smaller parts"


def chosen(reading: Reading, person: str, appearances: Sequence[str]) -> dict[str, Any]:
    """A correction's `tracks`, `remainders` and `origins`, for some of a person's appearances."""
    labels = list(map(reading.scoped, appearances))
    found = reading.appearances("label IN :labels AND person + 0 = :it", labels=labels, it=reading.key_of(person))
    if missing := set(labels).difference(each.label for each in found):
        raise NotFoundError(f"{person} has no appearance {unscoped(min(missing))!r}; look at their appearances again")
    return _carried(reading, sorted(found, key=lambda each: labels.index(each.label)))


def to_undo(reading: Reading, done: TrailEntry) -> dict[str, Any]:
    """The same for the appearances that an undo takes back."""
    if done.action != "merge" and not (done.action in MOVES and done.others):
        return {}
    provenance = Provenance(reading, done.seq)
    keys, overlapping = provenance.claim()
    if len(keys) > MAX_CARRIED_TRACKS:
        raise InvalidError(TOO_MANY)
    going = reading.appearances("key IN :keys ORDER BY stop DESC, key", keys=keys) if keys else []
    heir = reading.find(done.person) if done.action == "merge" else None
    return _carried(reading, going, heir, provenance.confidence_before) | {"overlapping": overlapping}


def traces(reading: Reading, person: str) -> tuple[list[str], dict[int, Kept | None]]:
    """A person's tracks, and for the `seq` of each `tagged` update that names them, what else it holds."""
    if "~" in person:  # The engine would take their track ids and numbers for those of its own life.
        return [], {}
    query = "SELECT tracks.key FROM appearances JOIN tracks ON appearance = appearances.key WHERE person = :person"
    tracks = reading.column(query, person=reading.key_of(person))
    return list(map(unscoped, tracks)), naming(reading, person, reading.life)[0]


def _carried(
    reading: Reading,
    appearances: list[Appearance],
    also: int | None = None,
    confidence_of: Callable[[Appearance], float | None] = lambda _: None,
) -> dict[str, Any]:
    tracks: list[Carried] = []
    faces = 0
    owners = reading.people(dict.fromkeys([each.person for each in appearances] + ([also] if also else [])))
    appearances = [each for each in appearances if each.person in owners]
    for each in appearances:
        pieces = reading.rows(
            """SELECT tracks.key, start, stop, tracks.quality, still, vectors.vector FROM tracks
               LEFT JOIN faces ON faces.key = tracks.key LEFT JOIN vectors ON vectors.key = faces.vector
               WHERE appearance = :key ORDER BY faces.quality DESC NULLS LAST, start""",
            key=each.key,
        )
        fields: dict[str, Any] = {"person": owners[each.person].id, "appearance": unscoped(each.label)}
        fields |= {"stream": reading.all_streams[each.stream].name, "confidence": confidence_of(each)}
        for number, (track, start, stop, quality, still, vector) in enumerate(pieces):
            embedding = _numbers(vector) if vector and not number and faces < MAX_APPEARANCES else None
            faces += bool(embedding)
            span = {"start": start / 1000, "end": stop / 1000, "still": bool(still) or None}
            tracks.append(Carried(id=unscoped(track), quality=quality, embedding=embedding, **fields | span))
        if len(tracks) > MAX_CARRIED_TRACKS:
            raise InvalidError(TOO_MANY)
    remainders = []
    for key, owner in owners.items():
        leaving = [each for each in appearances if each.person == key]
        samples = _samples(reading, key, [each.key for each in leaving])
        room = max(1, MAX_NUMBERS // (len(owners) * len(samples[0].embedding))) if samples else 0
        staying = owner.appearances - len({each.label for each in leaving})
        remainders.append(Remainder(person=owner.id, appearances=staying, faces=samples[:room]))
    return {"tracks": tracks, "remainders": remainders, "origins": _origins(reading, appearances)}


def _origins(reading: Reading, appearances: list[Appearance]) -> list[Origin]:
    """Of too many, the commonest id's are left out. A later undo then judges those appearances by their faces."""
    keys = [each.key for each in appearances]
    found = placements(reading, "appearances.key IN :keys", keys=keys).values() if keys else ()
    counts = Counter(origin.person for origin in found)
    return sorted(found, key=lambda origin: (counts[origin.person], origin.seq))[:MAX_ORIGINS]


def _samples(reading: Reading, person: int, leaving: list[int]) -> list[Sample]:
    """The best face of each of the latest appearances that the person keeps."""
    rows = reading.rows(
        f"""SELECT faces.key, faces.quality, vectors.vector FROM {BEST_FACES}
           WHERE appearances.person = :person AND NOT (appearances.key IN :leaving) ORDER BY start DESC LIMIT :most""",
        person=person,
        leaving=leaving,
        most=MAX_SAMPLES,
    )
    return [
        Sample(id=unscoped(key), embedding=_numbers(vector), quality=ASSUMED_QUALITY if q == UNKNOWN_QUALITY else q)
        for key, q, vector in rows
    ]


def _numbers(vector: bytes) -> list[float]:
    numbers: list[float] = np.frombuffer(vector, VECTOR).astype(float).round(5).tolist()
    return numbers
