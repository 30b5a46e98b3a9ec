"""Finds where the picture gave a person's name to someone else, so that an erasure takes it from there too."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from castline.archive.mentions import NAMESAKE_CAPTIONS
from castline.archive.queries import printed, trail
from castline.archive.queries.printed import Printed
from castline.archive.queries.reading import Reading
from castline.archive.votes import Claim, are_one_name, claims_of, skeleton
from castline.messages.text import holds, words

ALL = 2**62
MISREAD = 0.9
"""Under another face, a text must be this like their name to be taken for it."""


class Misnamed(NamedTuple):
    tracks: Collection[str] = ()
    """Those of others, or of nobody, whose caption has one of the names."""
    named: Collection[int] = ()
    """The `seq` of each update that gave one of them to someone else."""


class _Given(NamedTuple):
    seq: int
    name: str
    person: int | None
    correction: str | None
    is_current: bool


def names_of(reading: Reading, person: int) -> set[str]:
    """What analysts and the picture have called someone, in every spelling."""
    given, shown = _given(reading), printed.by_person(printed.latest(reading, ALL))
    borne = {skeleton(each.name) for each in given if each.is_current and each.person != person}
    typed = {each.name for each in given if each.person == person and skeleton(each.name) not in borne}
    typed.update(filter(None, [reading.people([person])[person].name]))
    claims = {key: claims_of(key, (each.vote for each in own)) for key, own in shown.items()}
    rivals = [own[0] for key, own in claims.items() if key != person]
    return typed | {vote.name for claim in _own(claims.get(person, []), typed, rivals, borne) for vote in claim.votes}


def misnamed(reading: Reading, names: Collection[str], bearers: Collection[int]) -> Misnamed:
    """Where others have the bearers' names. A namesake keeps them, unless it was Castline that named them so."""
    if not (names and (captions := printed.latest(reading, ALL))):
        return Misnamed()

    def makes_a_namesake(given: _Given) -> bool:
        if not (given.is_current and any(holds(words(given.name), words(name)) for name in names)):
            return False
        entry = trail.entry(reading, given.correction or "")
        return not (entry and entry.automatic)

    given, skeletons = _given(reading), set(map(skeleton, names))
    spared = {*bearers, *(each.person for each in given if each.person and makes_a_namesake(each))}
    return Misnamed(
        _naming([each for each in captions if each.person not in spared], names),
        [each.seq for each in given if each.person not in spared and skeleton(each.name) in skeletons],
    )


def _given(reading: Reading) -> list[_Given]:
    rows = reading.rows(
        """SELECT seq, trim(names.name), people.key, correction, coalesce(people.name = names.key, false) FROM names
           LEFT JOIN ids ON ids.key = :scope || person_id LEFT JOIN people ON people.key = ids.person
           WHERE names.cast_key = :cast AND life = :life AND trim(names.name) <> ''""",
        scope=reading.scoped(""),
    )
    return list(map(_Given._make, rows))


def _own(claims: list[Claim], typed: Collection[str], rivals: list[Claim], borne: Collection[str]) -> list[Claim]:
    """All that was printed with them, but for what is plainly another's name."""

    def is_anothers(claim: Claim) -> bool:
        name = skeleton(claim.name)
        weight = max((each.weight for each in rivals if skeleton(each.name) == name), default=0)
        if claim is not claims[0]:
            return weight > 0 or name in borne
        return (weight > claim.weight or name in borne) if typed else weight > NAMESAKE_CAPTIONS * claim.weight

    return [
        claim for claim in claims if any(are_one_name(claim.name, each) for each in typed) or not is_anothers(claim)
    ]


def _naming(captions: list[Printed], names: Collection[str]) -> list[str]:
    """The tracks whose caption is one of the names, or holds one, as `Lawyer for Mira Okafor` does."""
    read = list({skeleton(each.caption.name) for each in captions})
    alike = {found for name in names for found in get_close_matches(skeleton(name), read, len(read) + 1, MISREAD)}
    full = [name for name in map(words, names) if len(name) > 1]  # One word may be part of a stranger's name.

    @cache
    def has_one(line: str | None) -> bool:
        return any(holds(words(line or ""), name) for name in full)

    return [
        track
        for track, _, _, caption in captions
        if skeleton(caption.name) in alike or has_one(caption.name) or has_one(caption.role)
    ]
