"""The people whom one batch names, under each id that they have had."""

from collections.abc import Collection, Mapping

from msgspec.structs import asdict, replace

from castline.archive.database import Session, scoped
from castline.archive.fold.totals import Sums
from castline.archive.rows import Cast, Person, columns

MERGED_IDS = """WITH RECURSIVE merged (key) AS (
    SELECT key FROM ids WHERE key = :merged
    UNION SELECT ids.key FROM merged JOIN ids ON person = :person AND merged_into = merged.key)"""
"""Given a person and the key of an id that they took over: that id, and all that were merged into it."""


class People:
    def __init__(self, session: Session, casts: Mapping[int, Cast], ids: Collection[str] = ()) -> None:
        self._session, self._casts = session, casts
        query = "SELECT key, person FROM ids WHERE key IN :ids"
        self._key_of: dict[str, int] = dict(session.rows(query, ids=list(ids))) if ids else {}
        self._new_ids: list[dict[str, object]] = []
        self._read: dict[int, Person] = {}
        self._now: dict[int, Person] = {}
        self._fetch(set(self._key_of.values()))

    def find(self, cast: Cast, person_id: str) -> Person | None:
        return self._now.get(self._key_of.get(scoped(cast.key, person_id), 0))

    def get(self, cast: Cast, person_id: str) -> Person:
        """Whom the id stands for now. A new id founds a person."""
        if person := self.find(cast, person_id):
            return person
        key = self._key_of[scoped(cast.key, person_id)] = cast.new_key()
        self._new_ids.append({"key": scoped(cast.key, person_id), "person": key, "merged_into": None})
        return self._now.setdefault(key, Person(key, cast.key, person_id))

    def merge(self, person: Person, into: Person) -> None:
        self._save_ids()
        self._session.run(
            """UPDATE ids SET person = :into, merged_into = CASE WHEN key = :own THEN :heir ELSE merged_into END
               WHERE person = :person""",
            person=person.key,
            into=into.key,
            own=scoped(person.cast_key, person.id),
            heir=scoped(into.cast_key, into.id),
        )
        self._key_of |= {name: into.key for name, key in self._key_of.items() if key == person.key}
        del self._now[person.key]

    def unmerge(self, merged_id: str, heir: Person, restored: Person) -> None:
        """Let a merged id, and those that were merged into it, stand for the person whom an undo has brought back."""
        self._save_ids()
        merged, run = scoped(heir.cast_key, merged_id), self._session.run
        keys = self._session.column(f"{MERGED_IDS} SELECT key FROM merged", merged=merged, person=heir.key)
        run("UPDATE ids SET person = :person WHERE key IN :keys", person=restored.key, keys=keys)
        run("UPDATE ids SET merged_into = :id WHERE key = :key", id=scoped(heir.cast_key, restored.id), key=merged)
        self._key_of |= dict.fromkeys(keys, restored.key)

    def remove(self, person: Person) -> None:
        self._save_ids()
        self._session.run("DELETE FROM ids WHERE person = :person", person=person.key)
        del self._now[person.key]

    def save(self, gains: Mapping[int, Sums]) -> None:
        """Add to their totals. Someone former goes with their last appearance, unless a name is left to erase."""
        self._fetch({key for key, gain in gains.items() if gain})
        for person in list(self._now.values()):
            if gain := gains.get(person.key):
                person.screen_time += gain.screen_time
                person.still_time += gain.still_time
                person.appearances += gain.appearances
            if person.former and not (person.appearances or person.name):
                self.remove(person)
        for sign, people in (-1, self._read), (+1, self._now):
            for person in people.values():
                self._casts[person.cast_key].listed += sign * person.is_on_the_list
        self._save_ids()
        changed = (asdict(person) for key, person in self._now.items() if person != self._read.get(key))
        self._session.put("people", changed, replacing="key")
        if gone := self._read.keys() - self._now.keys():
            self._session.run("DELETE FROM people WHERE key IN :keys", keys=gone)

    def _fetch(self, keys: set[int]) -> None:
        if unread := keys - self._read.keys() - self._now.keys():
            for row in self._session.rows(f"SELECT {columns(Person)} FROM people WHERE key IN :keys", keys=unread):
                self._read[row[0]] = Person(*row)
                self._now[row[0]] = replace(self._read[row[0]])

    def _save_ids(self) -> None:
        self._session.put("ids", self._new_ids, replacing="key")
        self._new_ids = []
