"""All the casts that one caller may read, as they stand for the length of a question."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from castline.archive import rows
from castline.archive.database import Session
from castline.archive.queries.reading import Reading
from castline.errors import NotFoundError
from castline.messages.api import Person

LINEAGE = """WITH RECURSIVE lineage (id) AS (
    SELECT id FROM identities WHERE id = :id
    UNION SELECT identities.id FROM lineage JOIN identities ON successor = lineage.id) SELECT id FROM lineage"""


class Network:
    def __init__(self, session: Session, scope: Collection[str] | None, now: float, cache: dict[Any, Any]) -> None:
        """`scope` names the casts, or is None for all of them. `cache` outlasts the question."""
        self.session, self.scope, self.now, self.cache = session, scope, now, cache
        self.is_whole = scope is None

    @cached_property
    def casts(self) -> dict[int, Reading]:
        found = (rows.Cast(*row) for row in self.session.rows(f"SELECT {rows.columns(rows.Cast)} FROM casts"))
        return {
            cast.key: Reading(self.session, cast, self.now, self.cache)
            for cast in found
            if cast.seq and (self.scope is None or cast.name in self.scope)
        }

    def cast_named(self, name: str) -> Reading | None:
        return next((each for each in self.casts.values() if each.name == name), None)

    def rows(self, query: str, **values: object) -> list[Any]:
        """`:casts` needs no value."""
        return self.session.rows(query, **values | ({"casts": list(self.casts)} if ":casts" in query else {}))

    def column(self, query: str, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    @property
    def shown_members(self) -> str:
        """The tables and conditions of the people who count for their identities. More conditions may follow."""
        within = "" if self.is_whole else " AND members.cast_key + 0 IN :casts"
        return f"members JOIN people ON people.key = members.person WHERE NOT (hidden OR not_a_face){within}"

    def people_of(self, identity: str) -> list[int]:
        return self.column(f"SELECT people.key FROM {self.shown_members} AND identity = :id", id=identity)

    def by_cast(self, people: Iterable[int]) -> list[tuple[Reading, list[int]]]:
        grouped = defaultdict(list)
        for key in people:
            grouped[rows.cast_of(key)].append(key)
        return [(self.casts[cast], keys) for cast, keys in grouped.items() if cast in self.casts]

    def people(self, keys: Iterable[int]) -> dict[int, tuple[str, Person]]:
        """Each with the name of their cast."""
        return {
            key: (reading.name, person)
            for reading, own in self.by_cast(keys)
            for key, person in reading.people(own).items()
        }

    def find(self, identity: str | None) -> str | None:
        """The identity that an id stands for now, if the caller may know of it."""
        while found := self.rows("SELECT successor FROM identities WHERE id = :id", id=identity):
            if not (successor := found[0][0]):
                return identity if self.is_whole or self.people_of(identity or "") else None
            identity = successor
        return None

    def resolve(self, identity: str) -> str:
        if found := self.find(identity):
            return found
        raise NotFoundError(f"there is no identity {identity!r}; take an id from /v1/identities")

    def lineage(self, identity: str) -> list[str]:
        """An identity's id, and those of all that were merged into it."""
        return self.column(LINEAGE, id=identity)
