"""Who has a name, and where a name must be erased along with its bearer."""

from typing import NamedTuple

from castline.cast.state import Cast
from castline.messages import plain_name
from castline.messages.text import holds, words


class Traces(NamedTuple):
    mentions: list[tuple[int, int]]
    """Each update that gave one of their names to someone else by mistake: that person, and its `seq`."""
    corrections: list[str]
    """Those that are about them, or remember such a name."""


def named(cast: Cast, name: str) -> list[int]:
    names = ((person, notes.description.name) for person, notes in cast.notes.items())
    return sorted(person for person, given in names if given and plain_name(given) == plain_name(name))


def has_been_given(cast: Cast, person: int, name: str | None) -> bool:
    """Whether the person, or anyone merged into them, has ever had a name, or anyone has ever had this one."""
    if (own := cast.notes.get(person)) and own.mentions:
        return True
    given = {each for notes in cast.notes.values() for each in notes.mentions.values()}
    return plain_name(name or "") in map(plain_name, given)


def traces_of(cast: Cast, person: int) -> Traces:
    """What is left of a person outside their own notes."""
    own = cast.notes[person]
    # An earlier name that someone else has now was a mistake.
    names = {words(name) for name in own.mentions.values() if name == own.description.name or not named(cast, name)}

    def is_theirs(name: str | None, bearer: int) -> bool:
        """A namesake keeps it, as `Ed Miliband` keeps `Ed`."""
        given = words(name or "")
        return bool(given) and given in names and not holds(words(cast.description(bearer).name or ""), given)

    others = sorted(cast.notes.keys() - {person}) if names else []
    mentions = [(key, seq) for key in others for seq, name in cast.notes[key].mentions.items() if is_theirs(name, key)]
    corrections = []
    for key, past in cast.corrections.items():
        people = list(map(cast.resolve, past.people))
        if person in people or any(is_theirs(said.name, people[0]) for said in past.described_before):
            corrections.append(key)
    return Traces(mentions, corrections)
