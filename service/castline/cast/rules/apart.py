"""Who is kept apart from whom, by cannot-links, by crowds and by analysts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from castline.cast.rules import crowd_spans
from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, UNDESCRIBED, Appearance, CannotLink, Description, Separation
from castline.messages import plain_name

UNSEPARATED = Separation([])
ONLY_UNMERGED = Separation([], unmerged=True)


def pair(first: int, second: int) -> tuple[int, int]:
    """The key of two people's separation."""
    return (first, second) if first < second else (second, first)


def forbidden(cast: Cast, appearance: Appearance) -> set[int]:
    """The people whom the appearance cannot be."""
    people = {cast.appearances[other].person for other in appearance.apart}
    people.update(map(cast.resolve, appearance.apart_from_people))
    people.discard(NOBODY)
    return people


def pairs_among(cast: Cast, people: Sequence[int]) -> list[tuple[int, int]]:
    """The pairs whom retired tracks or analysts keep apart."""
    among = set(people)
    linked = sorted((one, other) for one in among for other in cast.separated_from(one) & among if one < other)
    in_crowds = crowd_spans.together_among(cast.people[person] for person in people)
    return linked + in_crowds + described_apart(cast, people)


def known_to_differ(cast: Cast, person: int) -> set[int]:
    """Those with whom a person has a separation for more than an undone merge."""
    return {other for other in cast.separated_from(person) if cast.separations[pair(person, other)] != ONLY_UNMERGED}


def described_apart(cast: Cast, people: Iterable[int]) -> list[tuple[int, int]]:
    """The pairs that may not merge by themselves: something is said of both, and it is not one name."""
    described = [(person, said) for person in people if (said := cast.description(person)) != UNDESCRIBED]
    return [
        (first, second)
        for (first, one), (second, other) in combinations(described, 2)
        if not (one.name and other.name) or named_differently(one, other)
    ]


def named_differently(first: Description, second: Description) -> bool:
    return bool(first.name and second.name and plain_name(first.name) != plain_name(second.name))


def shared_a_crowd(cast: Cast, first: int, second: int) -> bool:
    return any(crowd_spans.shared(cast.people[first], cast.people[second]))


def between(cast: Cast, first: int, second: int) -> Separation:
    """All that keeps two people apart. A crowd's links are not kept one by one, so they make it firm."""
    separation = stored_between(cast, first, second, cast.members(first, second))
    return replace(separation, firm=separation.firm or shared_a_crowd(cast, first, second))


def stored_between(cast: Cast, first: int, second: int, members: Iterable[Appearance]) -> Separation:
    """The stored links between two people: those of their retired tracks, and of these appearances of theirs."""
    settled = cast.separations.get(pair(first, second), UNSEPARATED)
    links = list(settled.links)
    for appearance in members:
        links += _links_to(cast, appearance, second if appearance.person == first else first)
    return Separation(list(dict.fromkeys(links)), settled.firm, settled.corrections)


def _links_to(cast: Cast, appearance: Appearance, person: int) -> Iterator[CannotLink]:
    for key, links in appearance.apart.items():
        if cast.appearances[key].person == person:
            yield from links
    for key, links in appearance.apart_from_people.items():
        if cast.resolve(key) == person:
            yield from links
