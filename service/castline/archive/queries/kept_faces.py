"""Reads people's faces as rows of evidence: each one's photos and earliest faces, while they are kept."""

from collections import defaultdict

import numpy as np

from castline.archive.faces import UNKNOWN_QUALITY
from castline.archive.queries.reading import Reading
from castline.likeness.evidence import ASSUMED_QUALITY, Array, of_faces
from castline.messages.faces import VECTOR

FACES_A_PERSON = 24
PEOPLE_AT_ONCE = 500


def evidence_of(reading: Reading, people: list[int], purpose: str) -> tuple[list[int], Array]:
    """Those of the people whose faces are still kept, and one row for each.

    A row is remembered until the person's faces change, or the same question comes without them.
    """
    rows = reading.rows(
        """SELECT key, appearances, (SELECT min(vector) FROM faces WHERE person = people.key),
           (SELECT max(vector) FROM faces WHERE person = people.key) FROM people WHERE key IN :keys""",
        keys=people,
    )
    stamps = {row[0]: tuple(row) for row in rows if row[2] is not None}
    known = reading.cache.get((reading.cast, purpose), {})
    unknown = [key for key, stamp in stamps.items() if stamp not in known]
    fresh = {
        key: faces.sum(axis=0).tobytes()
        for first in range(0, len(unknown), PEOPLE_AT_ONCE)
        for key, faces in faces_of(reading, unknown[first : first + PEOPLE_AT_ONCE]).items()
    }
    sums = {key: row for key in people if (row := fresh.get(key) or known.get(stamps.get(key)))}
    reading.cache[reading.cast, purpose] = {stamps[key]: row for key, row in sums.items()}
    return list(sums), np.frombuffer(b"".join(sums.values()), np.float32).reshape(len(sums), -1 if sums else 0)


def faces_of(reading: Reading, people: list[int]) -> dict[int, Array]:
    """A row for each face."""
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
    vectors, qualities = defaultdict(list), defaultdict(list)
    for person, quality, vector in rows:
        if len(vector) == reading.dimension * VECTOR.itemsize:
            vectors[person].append(np.frombuffer(vector, VECTOR))
            qualities[person].append(ASSUMED_QUALITY if quality == UNKNOWN_QUALITY else quality)
    return {key: of_faces(np.array(vectors[key]), np.array(qualities[key])) for key in vectors}
