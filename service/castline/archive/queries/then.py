"""Answers what people were called at the time of a correction, and finds a face that was theirs then."""

from collections.abc import Iterator

from castline.archive.queries.reading import Reading
from castline.messages import Corrected
from castline.messages.api import Person, Then, label_of

FACES_SEARCHED = 500
"""Where a merge noted no face of the merged person, so many of their heir's best are looked through."""


def people_of(reading: Reading, life: int, update: Corrected, today: dict[str, Person]) -> Iterator[tuple[str, Then]]:
    """`today` has whom each of the correction's ids stands for now."""
    query = """SELECT person_id, (SELECT trim(name) FROM names WHERE key = trail_names.name) FROM trail_names
               WHERE cast_key = :cast AND life = :life AND seq = :seq"""
    shared = dict(reading.rows(query, life=life, seq=update.seq))
    for person_id, person in today.items():
        own_id, is_other = person_id.partition("~")[0], person_id != update.person
        # Someone whom the correction brought into being has no earlier name.
        is_new = update.action == "enrol" or (is_other and bool(update.restores))
        name = shared.get(own_id) or _name(reading, life, own_id, update, including_its_own=is_new)
        is_heir = is_other and update.action == "merge" and not update.refused
        face = _noted_face(reading, "heir_face", update.person or "", owner=person_id) if is_heir else None
        flags = {"hidden": person.hidden, "not_a_face": person.not_a_face}
        yield person_id, Then(label=name or label_of(person_id), thumbnail=face or face_of(reading, person_id), **flags)


def face_of(reading: Reading, person_id: str) -> str | None:
    """A URL. Someone who was merged away shows a face of their own, and never their heir's."""
    if (key := reading.find(person_id)) is None:
        return None
    best = "SELECT key, quality FROM faces WHERE person = :it AND pack IS NOT NULL ORDER BY quality DESC, vector"
    if _is_all_of(reading, person_id, key):
        faces = reading.column(f"{best} LIMIT 1", it=key)
    elif noted := _noted_face(reading, "face", person_id, owner=person_id):
        return noted
    else:
        own = f"""SELECT key FROM ({best} LIMIT :most) AS best
                  WHERE (SELECT assigned_to FROM tracks WHERE key = best.key) = :id ORDER BY quality DESC LIMIT 1"""
        faces = reading.column(own, it=key, id=person_id, most=FACES_SEARCHED)
    return reading.thumbnail_url(faces[0]) if faces else None


def _is_all_of(reading: Reading, person_id: str, key: int) -> bool:
    return reading.column("SELECT id FROM people WHERE key = :it", it=key) == [person_id]


def _noted_face(reading: Reading, column: str, merged_id: str, owner: str) -> str | None:
    """One of the two that a merge noted, while it is kept and has not been given to someone else."""
    faces = reading.column(
        f"""SELECT key FROM faces WHERE key = (SELECT {column} FROM ids WHERE key = :id)
            AND pack IS NOT NULL AND person + 0 = :owner""",
        id=reading.scoped(merged_id),
        owner=reading.find(owner),
    )
    return reading.thumbnail_url(faces[0]) if faces else None


def _name(reading: Reading, life: int, person: str, update: Corrected, *, including_its_own: bool) -> str | None:
    names = reading.column(
        f"""SELECT trim(name) FROM names WHERE cast_key = :cast AND person_id = :id AND life + 0 = :life
            AND seq + 0 < :seq {"" if including_its_own else "AND coalesce(correction, '') <> :correction"}
            ORDER BY seq + 0 DESC LIMIT 1""",
        id=person,
        life=life,
        seq=update.seq,
        correction=update.correction,
    )
    return next(iter(names), None)
