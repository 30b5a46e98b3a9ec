"""Writes the cannot-link store.

A link starts between two appearances. As each of them retires its person inherits the link, so that two people who
were once on screen together stay apart when their tracks are long forgotten.
"""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from castline.cast.rules import crowd_spans
from castline.cast.rules.apart import UNSEPARATED, pair
from castline.cast.state import Cast, State
from castline.cast.state.records import NOBODY, Appearance, CannotLink, CrowdSpan, Separation

End = Appearance | int
"""One end of a link: an appearance in a window, or the person of a retired track."""


class LinkWriter:
    def __init__(self, state: State, cast: Cast) -> None:
        self._state, self._cast, self._change = state, cast, state.appearances.change

    def add(self, first: End, second: End, links: list[CannotLink]) -> None:
        if isinstance(first, int) and isinstance(second, int):
            self.separate(first, second, Separation(links))
        for end, other in (first, second), (second, first):
            if isinstance(end, int):
                continue
            if not isinstance(other, int):
                self._change(end.id, apart=_with(end.apart, other.id, links))
            elif other != NOBODY:
                self._change(end.id, apart_from_people=_with(end.apart_from_people, other, links))

    def separate(self, first: int, second: int, more: Separation) -> None:
        if NOBODY in (first, second) or more == UNSEPARATED:
            return
        known = self._cast.separations.get(pair(first, second), UNSEPARATED)
        if known.firm and not (more.corrections or more.unmerged):
            return
        links = known.links + more.links
        firm = known.firm or more.firm or len(links) > self._cast.tuning.links.kept_between_people
        corrections, unmerged = known.corrections + more.corrections, known.unmerged or more.unmerged
        separation = Separation([] if firm else links, firm, corrections, unmerged)
        self._state.separations.add(pair(first, second), separation)
        self._state.separated[first].add(second)
        self._state.separated[second].add(first)

    def add_crowds(self, person: int, more: Iterable[CrowdSpan]) -> None:
        known = self._cast.people[person].crowds
        if (spans := crowd_spans.united([*known, *more], self._cast.tuning.crowds.spans)) != known:
            self._state.people.change(person, crowds=spans)

    def hand_over(self, appearance: Appearance, heir: End) -> None:
        """Pass an appearance's links to the appearance that absorbs it, or to its person when it retires."""
        for key, links in appearance.apart.items():
            other = self._cast.appearances[key]
            self._change(key, apart={each: kept for each, kept in other.apart.items() if each != appearance.id})
            if other is not heir:
                self.add(heir, other, links)
        for person, links in appearance.apart_from_people.items():
            self.add(heir, self._cast.resolve(person), links)

    def bequeath(self, person: int, heir: int) -> None:
        """Pass a person's separations to the person that they merge into, or to nobody when they expire."""
        for other in sorted(self._cast.separated_from(person)):
            self.separate(heir, other, self._drop(person, other))
        self._state.separated.pop(person, None)

    def lift(self, first: int, second: int) -> None:
        """Remove the stored links between two people."""
        cast = self._cast
        if pair(first, second) in cast.separations:
            self._drop(first, second)
        for each in cast.members(first, second):
            other = second if each.person == first else first
            self._change(
                each.id,
                apart={key: links for key, links in each.apart.items() if cast.appearances[key].person != other},
                apart_from_people={k: links for k, links in each.apart_from_people.items() if cast.resolve(k) != other},
            )

    def take(self, person: int, tracks: Container[str]) -> list[tuple[End, CannotLink]]:
        """Remove the links of some of a person's retired tracks, and return each with its other end."""
        taken: list[tuple[End, CannotLink]] = []

        def left_of(links: list[CannotLink], end: End) -> list[CannotLink]:
            moving = [link for link in links if link.tracks[0] in tracks or link.tracks[1] in tracks]
            taken.extend((end, link) for link in moving)
            return [link for link in links if link not in moving]

        for other in sorted(self._cast.separated_from(person)):
            separation = self._drop(person, other)
            self.separate(person, other, replace(separation, links=left_of(separation.links, other)))
        for _, appearance in sorted(self._cast.appearances.items()):
            kept = appearance.apart_from_people
            if left := {key: left_of(kept[key], appearance) for key in kept if self._cast.resolve(key) == person}:
                self._change(appearance.id, apart_from_people={k: links for k, links in (kept | left).items() if links})
        return taken

    def retract(self, first: int, second: int, correction: str) -> None:
        """Take back an analyst's word that two people differ."""
        if pair(first, second) in self._cast.separations:
            separation = self._drop(first, second)
            others = [other for other in separation.corrections if other != correction]
            self.separate(first, second, replace(separation, corrections=others))

    def _drop(self, first: int, second: int) -> Separation:
        self._state.separated[first].remove(second)
        self._state.separated[second].remove(first)
        return self._state.separations.drop(pair(first, second))


def _with(kept: dict[int, list[CannotLink]], key: int, links: list[CannotLink]) -> dict[int, list[CannotLink]]:
    return {**kept, key: kept.get(key, []) + links}
