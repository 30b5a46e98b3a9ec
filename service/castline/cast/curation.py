"""Keeps what analysts have said of people, through merges and until the person is gone."""

from collections.abc import Iterable
from itertools import combinations

from msgspec.structs import replace

from castline.cast.outbox import Outbox
from castline.cast.records import Deed, Facts, Said
from castline.cast.state import State
from castline.messages import plain_name
from castline.messages.text import holds, words

NOTHING = Said()


def named_differently(first: Said, second: Said) -> bool:
    return bool(first.name and second.name and plain_name(first.name) != plain_name(second.name))


class Curation:
    def __init__(self, state: State, outbox: Outbox) -> None:
        self._state, self._facts, self._outbox = state, state.facts, outbox

    def said(self, person: int) -> Said:
        return self._facts[person].said if person in self._facts else NOTHING

    def edit(self, person: int) -> Facts:
        facts = self._facts.add(person, self._facts.get(person) or Facts())
        self._outbox.may_describe(person, facts.said)
        return facts

    def named(self, name: str) -> list[int]:
        names = ((person, facts.said.name) for person, facts in self._facts.items())
        return sorted(person for person, given in names if given and plain_name(given) == plain_name(name))

    def opposed_among(self, people: Iterable[int]) -> list[tuple[int, int]]:
        """The pairs that may not merge by themselves: something is said of both, and it is not one name."""
        described = [(person, said) for person in people if (said := self.said(person)) != NOTHING]
        return [
            (first, second)
            for (first, one), (second, other) in combinations(described, 2)
            if not (one.name and other.name) or named_differently(one, other)
        ]

    def bequeath(self, person: int, heir: int) -> None:
        if person not in self._facts:
            return
        lost, kept = self._facts.drop(person), self.edit(heir)
        name, watched = kept.said.name or lost.said.name, kept.said.watched or lost.said.watched
        kept.said = replace(kept.said, name=name, watched=watched)
        kept.joined |= lost.joined
        kept.photos |= lost.photos
        kept.mentions |= lost.mentions

    def forget(self, person: int) -> None:
        """Let go of a person's photos, and of their names wherever they were published."""
        if person not in self._facts:
            return
        facts = self._facts.drop(person)
        # An earlier name that someone else has now was a mistake.
        names = {words(name) for name in facts.mentions.values() if name == facts.said.name or not self.named(name)}

        def is_theirs(name: str | None, bearer: int) -> bool:
            """Someone else may have had the name by mistake. A namesake keeps it, as `Ed Miliband` keeps `Ed`."""
            given = words(name or "")
            return bool(given) and given in names and not holds(words(self.said(bearer).name or ""), given)

        redacted = list(facts.mentions)
        for key, other in sorted(self._facts.items()) if names else ():
            for seq in [seq for seq, given in other.mentions.items() if is_theirs(given, key)]:
                redacted.append(seq)
                del self.edit(key).mentions[seq]
        deeds = self._state.deeds
        for correction, deed in deeds.items():
            people = list(map(self._state.resolve, [deed.person, *deed.others]))
            if person in people or any(is_theirs(said.name, people[0]) for said in deed.said_before):
                deeds.add(correction, Deed(deed.number, deed.action))
        self._outbox.erased(list(facts.photos), sorted(redacted))
