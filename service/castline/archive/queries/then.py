"""Answers what people were called at the time of a correction, and finds a face that was theirs then."""

from collections.abc import Iterator

from castline.archive.queries.reading import Reading
from castline.messages import Corrected
from castline.messages.api import Person, Then, label_of

FACES_SEARCHED = 500
"""So many of a person's best faces are looked through for one that was assigned to an id."""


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
        flags = {"hidden": person.hidden, "not_a_face": person.not_a_face}
        yield person_id, Then(label=name or label_of(person_id), thumbnail=face_of(reading, person_id), **flags)


def face_of(reading: Reading, person_id: str) -> str | None:
    """The URL of a face that the id had by itself. After a merge, the best face may be the other person's."""
    if (key := reading.find(person_id)) is None:
        return None
    best = "SELECT key, quality FROM faces WHERE person = :it AND pack IS NOT NULL ORDER BY quality DESC, vector"
    own = f"""SELECT key FROM ({best} LIMIT :most) AS best
              WHERE (SELECT assigned_to FROM tracks WHERE key = best.key) = :id ORDER BY quality DESC, key LIMIT 1"""
    noted_by_a_merge = """SELECT key FROM faces WHERE pack IS NOT NULL AND person + 0 = :it AND key IN (
        SELECT face FROM ids WHERE key = :scoped
        UNION ALL SELECT heir_face FROM ids WHERE person = :it AND merged_into = :scoped) ORDER BY key LIMIT 1"""
    unless_merged_away = f"""SELECT key FROM ({best} LIMIT 1) AS best
                             WHERE (SELECT id FROM people WHERE key = :it) = :id"""
    for query in own, noted_by_a_merge, unless_merged_away:
        if faces := reading.column(query, it=key, id=person_id, scoped=reading.scoped(person_id), most=FACES_SEARCHED):
            return reading.thumbnail_url(faces[0])
    return None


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
