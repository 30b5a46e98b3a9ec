"""The corrections that stand, and how they bear on each other."""

from collections.abc import Iterator
from typing import NamedTuple

from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, PastCorrection

TRAITS = {
    "name": ["name"],
    "hide": ["hidden"],
    "watch": ["watched"],
    "not_a_face": ["not_a_face"],
    "enrol": ["name", "watched"],
}
"""What each action says of a person."""
HERITABLE = "name", "watched"
"""An heir who lacks one of these traits takes it from the merged person."""


class Entry(NamedTuple):
    id: str
    past: PastCorrection


def passed_on(merge: PastCorrection) -> list[str]:
    """The traits that the heir took."""
    theirs, own = merge.described_before
    return [trait for trait in HERITABLE if getattr(theirs, trait) and not getattr(own, trait)]


class Standing:
    """As they are when it is made, the oldest first."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        entries = (Entry(key, past) for key, past in cast.corrections.items() if past.stands)
        self.entries = sorted(entries, key=lambda entry: entry.past.number)
        self._merges = {entry.past.person: entry for entry in self.entries if entry.past.action == "merge"}

    def after(self, past: PastCorrection) -> list[Entry]:
        return [entry for entry in self.entries if entry.past.number > past.number]

    def part(self, person: int) -> int:
        """Follow an id through merges, but not through one that can be undone."""
        return next((each for each in self._cast.lineage(person) if each in self._merges), self._cast.resolve(person))

    def merges_of(self, person: int) -> Iterator[Entry]:
        """The one that took the person in, then the one that took their heir in, and so on."""
        while merge := self._merges.get(self.part(person)):
            yield merge
            person = merge.past.others[0]

    def whole(self, person: int) -> int:
        """Whom an id stands for now. Unlike `Cast.resolve`, it knows of the ids that undone merges gave."""
        for merge in self.merges_of(person):
            person = merge.past.others[0]
        return self._cast.resolve(person)

    def told_apart(self) -> list[tuple[str, int, int]]:
        """Each correction that tells two people apart, with the two."""
        telling = (entry for entry in self.entries if not entry.past.described_before)
        pairs = ((key, self.whole(past.person), self.whole(other)) for key, past in telling for other in past.others)
        return [(key, one, other) for key, one, other in dict.fromkeys(pairs) if NOBODY != one != other != NOBODY]

    def bearing_on(self, person: int, trait: str, after: int = 0) -> list[Entry]:
        """Those, of a higher number, that set one of a person's traits, or merged it with someone else's."""
        return [each for each in self.entries if each.past.number > after and self._bears_on(each.past, person, trait)]

    def _bears_on(self, past: PastCorrection, person: int, trait: str) -> bool:
        if past.action != "merge":
            return bool(past.described_before) and trait in TRAITS[past.action] and self.part(past.person) == person
        brings_it = trait in HERITABLE and bool(getattr(past.described_before[0], trait))
        return past.person == person or (brings_it and self.part(past.others[0]) == person)
