"""The cannot-link store.

A link starts between two appearances. As each of them retires its person inherits the link, so that two people who
were once on screen together stay apart when their tracks are long forgotten.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from castline.cast import crowd_spans
from castline.cast.records import NOBODY, Appearance, CannotLink, Rivalry
from castline.cast.state import State

MAX_RIVALRY_LINKS = 64


def _pair(first: int, second: int) -> tuple[int, int]:
    return (first, second) if first < second else (second, first)


class CannotLinks:
    def __init__(self, state: State) -> None:
        self._state = state
        self._rivals: defaultdict[int, set[int]] = defaultdict(set)
        for first, second in state.rivalries:
            self._rivals[first].add(second)
            self._rivals[second].add(first)

    def add(self, first: Appearance | int, second: Appearance | int, links: list[CannotLink]) -> None:
        """Keep two ends apart. An end is an appearance in a window, or the person of a retired track."""
        if isinstance(first, int) and isinstance(second, int):
            self.add_rivalry(first, second, Rivalry(links))
        for end, other in (first, second), (second, first):
            if isinstance(end, int) or other == NOBODY:
                continue
            kept = end.barred.setdefault(other, []) if isinstance(other, int) else end.apart.setdefault(other.id, [])
            kept += links
            self._state.appearances.touch(end.id)

    def forbidden(self, appearance: Appearance) -> set[int]:
        """The people whom the appearance cannot be."""
        people = {self._state.appearances[other].person for other in appearance.apart}
        people.update(map(self._state.resolve, appearance.barred))
        people.discard(NOBODY)
        return people

    def rivals_among(self, people: Sequence[int]) -> list[tuple[int, int]]:
        among = {person for person in people if person in self._rivals}
        linked = sorted((person, rival) for person in among for rival in self._rivals[person] & among if person < rival)
        return linked + crowd_spans.together_among(self._state.people[person] for person in people)

    def hand_over(self, appearance: Appearance, heir: Appearance | int) -> None:
        """Pass an appearance's links to the appearance that absorbs it, or to its person when it retires."""
        for key, links in appearance.apart.items():
            other = self._state.appearances[key]
            del other.apart[appearance.id]
            self._state.appearances.touch(key)
            if other is not heir:
                self.add(heir, other, links)
        for person, links in appearance.barred.items():
            self.add(heir, self._state.resolve(person), links)

    def bequeath(self, person: int, heir: int) -> None:
        """Pass a person's rivalries to the person that they merge into, or to nobody when they expire."""
        for rival in sorted(self._rivals.get(person, ())):
            self.add_rivalry(heir, rival, self._drop_rivalry(person, rival))
        self._rivals.pop(person, None)

    def between(self, first: int, second: int, members: Iterable[Appearance]) -> Rivalry:
        """All that keeps two people apart. A crowd's links are not kept one by one, so they make it firm."""
        rivalry = self.stored_between(first, second, members)
        rivalry.firm |= any(crowd_spans.shared(self._state.people[first], self._state.people[second]))
        return rivalry

    def stored_between(self, first: int, second: int, members: Iterable[Appearance]) -> Rivalry:
        """The stored links between two people, given the appearances that they have in the windows."""
        settled = self._state.rivalries.get(_pair(first, second), Rivalry([]))
        links = list(settled.links)
        for appearance in members:
            for kept, key in self._against(appearance, first + second - appearance.person):
                links += kept[key]
        return Rivalry(list(dict.fromkeys(links)), settled.firm, settled.corrections)

    def lift(self, first: int, second: int, members: Iterable[Appearance]) -> None:
        """Remove the links that `stored_between` lists."""
        if _pair(first, second) in self._state.rivalries:
            self._drop_rivalry(first, second)
        for appearance in members:
            for kept, key in self._against(appearance, first + second - appearance.person):
                del kept[key]
                self._state.appearances.touch(appearance.id)

    def take(self, person: int, tracks: Container[str]) -> Iterator[tuple[Appearance | int, CannotLink]]:
        """Remove the links of some of a person's retired tracks, and yield each with its other end."""

        def extract(links: list[CannotLink]) -> list[CannotLink]:
            taken = [link for link in links if link.tracks[0] in tracks or link.tracks[1] in tracks]
            links[:] = [link for link in links if link not in taken]
            return taken

        for rival in sorted(self._rivals.get(person, ())):
            rivalry = self._drop_rivalry(person, rival)
            yield from ((rival, link) for link in extract(rivalry.links))
            self.add_rivalry(person, rival, rivalry)
        for _, appearance in sorted(self._state.appearances.items()):
            for key in [key for key in appearance.barred if self._state.resolve(key) == person]:
                yield from ((appearance, link) for link in extract(appearance.barred[key]))
                if not appearance.barred[key]:
                    del appearance.barred[key]
                self._state.appearances.touch(appearance.id)

    def firm_rivals(self, person: int) -> set[int]:
        return {rival for rival in self._rivals.get(person, ()) if self._state.rivalries[_pair(person, rival)].firm}

    def retract(self, first: int, second: int, correction: str) -> None:
        """Take back an analyst's word that two people differ."""
        if _pair(first, second) in self._state.rivalries:
            rivalry = self._drop_rivalry(first, second)
            rivalry.corrections = [other for other in rivalry.corrections if other != correction]
            self.add_rivalry(first, second, rivalry)

    def _against(self, appearance: Appearance, person: int) -> list[tuple[dict[int, list[CannotLink]], int]]:
        state = self._state
        return [(appearance.apart, key) for key in appearance.apart if state.appearances[key].person == person] + [
            (appearance.barred, key) for key in appearance.barred if state.resolve(key) == person
        ]

    def add_rivalry(self, first: int, second: int, more: Rivalry) -> None:
        if NOBODY in (first, second) or not (more.links or more.firm or more.corrections):
            return
        known = self._state.rivalries.get(_pair(first, second), Rivalry([]))
        if known.firm and not more.corrections:
            return
        links = known.links + more.links
        firm = known.firm or more.firm or len(links) > MAX_RIVALRY_LINKS
        rivalry = Rivalry([] if firm else links, firm, known.corrections + more.corrections)
        self._state.rivalries.add(_pair(first, second), rivalry)
        self._rivals[first].add(second)
        self._rivals[second].add(first)

    def _drop_rivalry(self, first: int, second: int) -> Rivalry:
        self._rivals[first].remove(second)
        self._rivals[second].remove(first)
        return self._state.rivalries.drop(_pair(first, second))
