"""Portrays those who were in the archive before it had a directory, since their casts may never speak of them again."""

from collections.abc import Iterator
from itertools import groupby

from castline.archive import rows
from castline.archive.database import Session
from castline.archive.queries import airtime, trail
from castline.archive.queries.kept_faces import faces_of
from castline.archive.queries.reading import Reading
from castline.messages.portraits import Portrait

PEOPLE_AT_ONCE = 200
COMPANIONS = 50
DONE = -1


def place(session: Session) -> int:
    """The key of the last person who was portrayed, or `DONE`."""
    return int(session.value("SELECT value FROM about WHERE name = 'adopted'") or 0)


def save_place(session: Session, last: int) -> None:
    session.put("about", [{"name": "adopted", "value": str(last)}], replacing="name")


def next_portraits(session: Session, after: int, now: float) -> tuple[list[tuple[Portrait, int]], int]:
    """Each with the life of its cast, and the place to go on from."""
    keys = session.column(
        """SELECT key FROM people WHERE key > :after AND (name IS NOT NULL OR watched OR (listed AND NOT former))
           AND NOT (hidden OR not_a_face) ORDER BY key LIMIT :most""",
        after=after,
        most=PEOPLE_AT_ONCE,
    )
    portraits: list[tuple[Portrait, int]] = []
    for cast, people in groupby(keys, rows.cast_of):
        [row] = session.rows(f"SELECT {rows.columns(rows.Cast)} FROM casts WHERE key = :key", key=cast)
        portraits += _portraits(Reading(session, rows.Cast(*row), now), list(people))
    return portraits, keys[-1] if keys else DONE


def _portraits(reading: Reading, keys: list[int]) -> Iterator[tuple[Portrait, int]]:
    faces, told_apart = faces_of(reading, keys), trail.told_apart(reading)
    for key, person in reading.people(keys).items():
        others = {other for pair in told_apart if key in pair for other in pair if other and other != key}
        apart = [each.id for each in reading.people(others).values()]
        apart += (each.person.id for each in airtime.companions(reading, person.id, COMPANIONS))
        own_id, _, life = person.id.partition("~")
        portrait = Portrait(
            cast=reading.name,
            number=0,
            seq=0,
            person=own_id,
            model=reading.model,
            evidence=faces[key].sum(axis=0).tobytes() if key in faces else b"",
            width=reading.dimension + 2,
            listed=person.listed,
            apart=[] if life else sorted(apart),
            name=None if person.shared_name else person.name,
            watched=person.watched,
        )
        yield portrait, int(life or reading.life)
