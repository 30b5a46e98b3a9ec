"""Finds the names that analysts have rejected for people. Only a short digest of each is kept, never the name."""

from collections import defaultdict
from collections.abc import Collection
from hashlib import blake2b

from castline.archive.queries.reading import Reading
from castline.archive.votes import are_one_name, skeleton


def digest_of(name: str) -> str:
    return blake2b(skeleton(name).encode(), digest_size=4).hexdigest()


def by_person(reading: Reading) -> dict[int, set[str]]:
    """The digests. What was rejected for someone goes with them through a merge, and through its undo."""
    found = defaultdict(set)
    for person, digest in reading.rows(
        """SELECT person, digest FROM rejections JOIN ids ON ids.key = person_id
           WHERE correction > :first AND correction < :beyond""",
        first=reading.scoped(""),
        beyond=f"{reading.cast};",
    ):
        found[person].add(digest)
    return dict(found)


def on_any_channel(reading: Reading, person: int) -> set[str]:
    """The digests for a person, and for the others of their identity, who would share a name."""
    query = """SELECT digest FROM ids JOIN rejections ON person_id = ids.key
        WHERE person IN (SELECT CAST(:person AS BIGINT) UNION
        SELECT kin.person FROM members JOIN members AS kin USING (identity) WHERE members.person = :person)"""
    return set(reading.column(query, person=person))


def spellings(digests: Collection[str], names: Collection[str]) -> set[str]:
    """Those of the names that came with one person which were rejected, or are forms or misreadings of such a name."""
    rejected = [name for name in names if digest_of(name) in digests]
    return {name for name in names if any(are_one_name(name, each) for each in rejected)}
