"""Compares faces: a search for one, and the people who may be listed twice."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from castline.gateway.models import Duplicate, InvalidError, Match, Person
from castline.gateway.view import airtime, trail
from castline.gateway.view.reading import Reading
from castline.messages import plain_name
from castline.messages.faces import VECTOR, unit

FACES_A_PERSON = 24
REVIEWED_PEOPLE, REVIEWED_PAIRS = 5000, 500
LEAST_GAIN = 0.3
"""A duplicate is at least this far from the cast's typical pair, towards the very same face."""
FEW_PEOPLE, FEW_PEOPLES_KINSHIP = 4, 0.1
"""So few have no typical pair, and this stands in for it."""


def check_dimension(reading: Reading, embedding: Sequence[float]) -> None:
    for size in reading.column("SELECT length(vector) FROM vectors WHERE cast_key = ? LIMIT 1", reading.cast):
        if (dimension := size // VECTOR.itemsize) != len(embedding):
            raise InvalidError(
                f"cast {reading.name!r} holds embeddings of dimension {dimension}, not {len(embedding)}; "
                f"embed with its model, {reading.model!r}"
            )


def search(reading: Reading, embedding: Sequence[float], limit: int) -> list[Match]:
    check_dimension(reading, embedding)
    keys, means = _means(
        reading, reading.column("SELECT key FROM people WHERE cast_key = ? AND NOT not_a_face", reading.cast)
    )
    similarity = dict(zip(keys, (means @ unit(embedding)).tolist(), strict=True)) if keys else {}
    best = reading.people(sorted(keys, key=lambda key: -similarity[key])[:limit])
    return [Match(person=person, similarity=round(similarity[key], 3)) for key, person in best.items()]


def duplicates(reading: Reading, limit: int) -> list[Duplicate]:
    """Namesakes, then the most alike. Nobody is offered who shared the screen or was told apart."""
    listed = reading.sql(
        "SELECT key, plain_name FROM people WHERE cast_key = ? AND listed ORDER BY screen_time DESC, key LIMIT ?",
        (reading.cast, REVIEWED_PEOPLE),
    ).fetchall()
    keys, means = _means(reading, [key for key, _ in listed])
    similarity, names, apart = means @ means.T, dict(listed), trail.told_apart(reading)
    by_name: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        by_name.setdefault(names[key], []).append(row)
    namesakes = [pair for name, rows in by_name.items() if name for pair in islice(combinations(rows, 2), limit)]

    def offered() -> Iterator[Duplicate]:
        for longer, briefer in dict.fromkeys(namesakes + _unusually_alike(similarity)):
            pair = keys[briefer], keys[longer]
            person, into = reading.people(pair).values()
            if not (frozenset(pair) in apart or _differ(person, into) or airtime.were_together(reading, *pair)):
                person, into = (into, person) if person.name and not into.name else (person, into)
                yield Duplicate(person=person, into=into, similarity=round(float(similarity[longer, briefer]), 3))

    return list(islice(offered(), limit))


def _differ(first: Person, second: Person) -> bool:
    return bool(first.name and second.name and plain_name(first.name) != plain_name(second.name))


def _unusually_alike(similarity: NDArray[np.float32]) -> list[tuple[int, int]]:
    count = len(similarity)
    typical, spread = FEW_PEOPLES_KINSHIP, 0.0
    if count > FEW_PEOPLE:
        sample = similarity[np.triu_indices(min(count, 300), 1)]
        typical = float(np.median(sample))
        spread = 1.48 * float(np.median(np.abs(sample - typical)))  # A standard deviation that ignores the duplicates.
    least = typical + max(LEAST_GAIN * (1 - typical), spread * math.sqrt(2 * math.log(count + 1)))
    rows, columns = np.divmod(np.flatnonzero(similarity > least), count)
    rows, columns = rows[rows < columns], columns[rows < columns]
    order = np.argsort(-similarity[rows, columns], kind="stable")[:REVIEWED_PAIRS]
    return list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))


def _means(reading: Reading, people: list[int]) -> tuple[list[int], NDArray[np.float32]]:
    """Those of the people whose faces are still kept, and the direction of each one's mean."""
    rows = reading.sql(
        """SELECT people.key, people.appearances, iif(means.appearances = people.appearances, vector, NULL)
           FROM json_each(?) CROSS JOIN people ON people.key = value LEFT JOIN means ON person = people.key""",
        (json.dumps(people),),
    ).fetchall()
    means = {key: mean for key, appearances, known in rows if (mean := known or _mean(reading, key, appearances))}
    return list(means), np.frombuffer(b"".join(means.values()), np.float32).reshape(len(means), -1 if means else 0)


def _mean(reading: Reading, person: int, appearances: int) -> bytes | None:
    faces = reading.sql(
        """SELECT vector, 1 FROM photos CROSS JOIN vectors ON vectors.cast_key = ?1 AND track = id WHERE person = ?2
           UNION ALL SELECT vector, coalesce(quality, 0.7) FROM tracks CROSS JOIN vectors
           ON vectors.cast_key = ?1 AND track = id WHERE person = ?2 LIMIT ?3""",
        (reading.cast, person, FACES_A_PERSON),
    ).fetchall()
    if not faces:
        return None
    vectors, qualities = zip(*faces, strict=True)
    total = (np.square(qualities) + 1e-3) @ np.frombuffer(b"".join(vectors), VECTOR).reshape(len(faces), -1)
    mean: bytes = (total / (np.linalg.norm(total) + 1e-9)).astype(np.float32).tobytes()
    reading.sql("INSERT OR REPLACE INTO means VALUES (?, ?, ?, ?)", (person, reading.cast, appearances, mean))
    return mean
