"""Finds the printed names that are sure enough to be accepted without an analyst."""

from collections.abc import Iterator
from typing import NamedTuple

from castline.archive.database import Session, unscoped
from castline.archive.queries import printed, rejections
from castline.archive.queries.printed import AUTOMATIC_ID
from castline.archive.queries.reading import Reading
from castline.archive.queries.suggestions import Poll
from castline.archive.rows import cast_of
from castline.messages import Rename
from castline.messages.corrections import AUTOMATIC
from castline.messages.text import searchable

EARLIER_PRINTED, LATEST_TAGGED = 300, 1000
"""New captions are weighed against so many before them, so that the cost does not grow with the cast."""


class Arrival(NamedTuple):
    """A caption, and who has its face now."""

    key: int
    cast: str
    person: int


def last_key(session: Session) -> int:
    return session.value("SELECT max(key) FROM printed") or 0


def arrivals(session: Session, after: int) -> set[Arrival]:
    """The captions past a key, of people who have no name."""
    rows = session.rows(
        """SELECT key, (SELECT name FROM casts WHERE key = cast_key),
           (SELECT person FROM faces JOIN people ON people.key = person WHERE faces.key = face AND name IS NULL)
           FROM printed WHERE key > :after""",
        after=after,
    )
    return {Arrival(*row) for row in rows if row[-1]}


def namings(reading: Reading, new: list[Arrival], least: float) -> Iterator[Rename]:
    """The corrections that accept these people's names. Whoever asks gets the same ids, so none is made twice."""
    people = {person for person in {each.person for each in new} if not _has_had_a_name(reading, person)}
    if not people:
        return
    since = "SELECT count(*) FROM printed WHERE cast_key = :cast AND key >= :first"
    [count] = reading.column(since, first=min(each.key for each in new))
    poll = Poll(reading, count + EARLIER_PRINTED, LATEST_TAGGED)
    for key in sorted(people & poll.choices.keys()):
        (claim, confidence), person = poll.choices[key], poll.people[key].id
        if claim.printed and confidence >= least and _is_free(reading, key, claim.name):
            signed = {"cast": reading.name, "id": AUTOMATIC_ID + person, "by": AUTOMATIC, "at": reading.now}
            yield Rename.model_validate(signed | {"person": person, "name": claim.name, "role": claim.role})


def _is_free(reading: Reading, person: int, name: str) -> bool:
    return not (_has_been_given(reading, name) or _was_rejected(reading, person, name))


def _was_rejected(reading: Reading, person: int, name: str) -> bool:
    """The spelling that was rejected may be on another channel, or further back than the poll looks."""
    if not (digests := rejections.on_any_channel(reading, person)):
        return False
    earlier = printed.by_person(printed.latest(reading))[person]
    return name in rejections.spellings(digests, {name, *(each.caption.name for each in earlier)})


def _has_had_a_name(reading: Reading, person: int) -> bool:
    """Under any id, and on any channel: a name that was taken away would come back from another one."""
    ids = reading.rows(
        """SELECT person, key FROM ids WHERE person IN (SELECT CAST(:person AS BIGINT) UNION
           SELECT kin.person FROM members JOIN members AS kin USING (identity) WHERE members.person = :person)""",
        person=person,
    )
    for owner, key in ids:
        own_id, _, life = unscoped(key).partition("~")
        named = """SELECT 1 FROM names WHERE cast_key = :cast AND person_id = :id
                   AND life + 0 = coalesce(nullif(:life, 0), (SELECT life FROM casts WHERE key = :cast)) LIMIT 1"""
        if reading.rows(named, cast=cast_of(owner), id=own_id, life=int(life or 0)):
            return True
    return False


def _has_been_given(reading: Reading, name: str) -> bool:
    given = "SELECT 1 FROM names WHERE cast_key = :cast AND life = :life AND trim(plain) = :plain LIMIT 1"
    return bool(reading.rows(given, plain=searchable(name)))
