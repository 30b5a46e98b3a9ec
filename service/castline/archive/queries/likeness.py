"""Compares faces: a search for one, and the people who may be listed twice."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from castline.archive.faces import UNKNOWN_QUALITY
from castline.archive.queries import airtime, trail
from castline.archive.queries.reading import Reading
from castline.errors import InvalidError
from castline.messages import plain_name
from castline.messages.api import Duplicate, Match, Person
from castline.messages.faces import VECTOR, unit

FACES_A_PERSON = 24
ASSUMED_QUALITY = 0.7
REVIEWED_PEOPLE, REVIEWED_PAIRS = 5000, 500
LEAST_GAIN = 0.3
"""A duplicate is at least this far from the cast's typical pair, towards the very same face."""
FEW_PEOPLE, FEW_PEOPLES_KINSHIP = 4, 0.1
"""So few have no typical pair, and this stands in for it."""


def check_dimension(reading: Reading, embedding: Sequence[float]) -> None:
    if reading.dimension and reading.dimension != len(embedding):
        raise InvalidError(
            f"cast {reading.name!r} holds embeddings of dimension {reading.dimension}, not {len(embedding)}; "
            f"embed with its model, {reading.model!r}"
        )


def search(reading: Reading, embedding: Sequence[float], limit: int) -> list[Match]:
    check_dimension(reading, embedding)
    everyone = reading.column("SELECT key FROM people WHERE cast_key = :cast AND NOT not_a_face AND NOT former")
    keys, means = _means(reading, sorted(everyone), "search")
    similarity = dict(zip(keys, (means @ unit(embedding)).tolist(), strict=True)) if keys else {}
    best = reading.people(sorted(keys, key=lambda key: -similarity[key])[:limit])
    return [Match(person=person, similarity=round(similarity[key], 3)) for key, person in best.items()]


def duplicates(reading: Reading, limit: int) -> list[Duplicate]:
    """Namesakes, then the most alike. Nobody is offered who shared the screen or was told apart."""
    listed = reading.rows(
        """SELECT key, (SELECT trim(plain) FROM names WHERE names.key = people.name) FROM people
           WHERE cast_key = :cast AND listed AND NOT former ORDER BY screen_time DESC, key LIMIT :most""",
        most=REVIEWED_PEOPLE,
    )
    keys, means = _means(reading, [key for key, _ in listed], "duplicates")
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


def _means(reading: Reading, people: list[int], purpose: str) -> tuple[list[int], NDArray[np.float32]]:
    """Those of the people whose faces are still kept, and the direction of each one's mean.

    A mean is remembered until the person's faces change, or the same question comes without them.
    """
    rows = reading.rows(
        """SELECT key, appearances, (SELECT min(vector) FROM faces WHERE person = people.key),
           (SELECT max(vector) FROM faces WHERE person = people.key) FROM people WHERE key IN :keys""",
        keys=people,
    )
    stamps = {row[0]: tuple(row) for row in rows if row[2] is not None}
    known = reading.cache.get((reading.cast, purpose), {})
    fresh = _means_of(reading, [key for key, stamp in stamps.items() if stamp not in known])
    means = {key: mean for key in people if (mean := fresh.get(key) or known.get(stamps.get(key)))}
    reading.cache[reading.cast, purpose] = {stamps[key]: mean for key, mean in means.items()}
    return list(means), np.frombuffer(b"".join(means.values()), np.float32).reshape(len(means), -1 if means else 0)


def _means_of(reading: Reading, people: list[int]) -> dict[int, bytes]:
    """From each one's photos and earliest faces."""
    rows = reading.rows(
        """SELECT person, quality, vectors.vector FROM (
               SELECT person, quality, vector FROM people JOIN faces ON person = people.key AND vector <= coalesce(
                   (SELECT vector FROM faces WHERE person = people.key ORDER BY vector LIMIT 1 OFFSET :skipped), :all)
               WHERE people.key IN :keys
               UNION SELECT photos.person, quality, vector FROM photos JOIN faces ON faces.key = photos.key
               WHERE photos.person IN :keys
           ) AS chosen JOIN vectors ON vectors.key = chosen.vector""",
        keys=people,
        skipped=FACES_A_PERSON - 1,
        all=2**62,
    )
    totals: defaultdict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(reading.dimension))
    for person, quality, vector in rows:
        if len(vector) == reading.dimension * VECTOR.itemsize:
            weight = (ASSUMED_QUALITY if quality == UNKNOWN_QUALITY else quality) ** 2 + 1e-3
            totals[person] += weight * np.frombuffer(vector, VECTOR).astype(float)
    return {key: (total / (np.linalg.norm(total) + 1e-9)).astype(np.float32).tobytes() for key, total in totals.items()}
