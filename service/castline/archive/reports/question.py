"""A query in the archive's terms, once all that it names has been found."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Self

from castline.archive.database import milliseconds
from castline.archive.queries import schedule
from castline.archive.queries.network import Network
from castline.archive.queries.reading import FOREVER, Reading
from castline.archive.reports.choices import (
    NO_VIDEO,
    Attribute,
    Channel,
    attributes_of,
    channels_of,
    matched,
    spellings,
    unknown,
)
from castline.archive.reports.names import exact
from castline.archive.rows import cast_of
from castline.messages.airtime import GROUPINGS, AirtimeQuery
from castline.messages.text import plain_name


@dataclass(frozen=True)
class Question:
    """Programmes, and the keys and values of attributes, are held by their `plain_name`. None stands for no value."""

    query: AirtimeQuery
    start: int
    stop: int
    channels: list[Channel]
    people: set[int] | None
    """Those whom it asks about, or None for everyone."""
    titles: dict[str, str]
    programmes: set[str | None]
    attributes: dict[str, Attribute]
    wanted_values: dict[str, set[str | None]]

    @classmethod
    def of(cls, network: Network, query: AirtimeQuery) -> Self:
        casts = {reading.name: reading for reading in network.casts.values()}
        channels = channels_of([_cast(casts, name) for name in dict.fromkeys(query.cast or casts)])
        query = exact(network, query, channels)
        titles = spellings(schedule.titles(network)) if query.programme or "programme" in query.by else {}
        programmes = [matched("programme", each, titles, "load a schedule first") for each in query.programme]
        attributes = attributes_of(network) if query.attribute or query.no_attribute or query.grouped_attributes else {}
        return cls(
            query,
            -FOREVER if query.start is None else milliseconds(query.start),
            FOREVER if query.end is None else milliseconds(query.end),
            [channels[name] for name in sorted(set(query.channel or channels))],
            _people(network, casts, query) if query.identity or query.person else None,
            titles,
            {*programmes, *[None] * query.no_programme},
            attributes,
            _wanted_values(query, attributes),
        )

    @property
    def needs_schedule(self) -> bool:
        return bool(self.programmes) or "programme" in self.query.by

    @property
    def channels_to_count(self) -> list[Channel]:
        """Those on which the people whom it asks about can have been."""
        if self.people is None:
            return self.channels
        casts = set(map(cast_of, self.people))
        return [each for each in self.channels if not casts.isdisjoint(map(cast_of, each.streams))]


def _cast(casts: dict[str, Reading], name: str) -> Reading:
    if name not in casts:
        raise unknown("cast", name, sorted(casts), NO_VIDEO)
    return casts[name]


def _people(network: Network, casts: dict[str, Reading], query: AirtimeQuery) -> set[int]:
    people = set()
    for each in query.person:
        cast, _, person = each.rpartition("/")
        people.add(_cast(casts, cast).key_of(person))
    theirs = network.column("SELECT identity FROM members WHERE person IN :people", people=people)
    identities = {*theirs, *map(network.resolve, query.identity)}
    return people.union(*map(network.people_of, identities))


def _wanted_values(query: AirtimeQuery, attributes: dict[str, Attribute]) -> dict[str, set[str | None]]:
    keys = {plain: each.key for plain, each in attributes.items()}
    known_key = partial(matched, "attribute", known=keys, otherwise="give people attributes in the gallery first")
    for key in query.grouped_attributes:
        if plain_name(key) not in keys:
            raise unknown("grouping or attribute", key, [*GROUPINGS, *keys.values()], "")
    wanted: defaultdict[str, set[str | None]] = defaultdict(set)
    for key in query.no_attribute:
        wanted[known_key(key)].add(None)
    for condition in query.attribute:
        signs = [at for at, letter in enumerate(condition) if letter == "="]  # A key may hold one too.
        sign = next((at for at in reversed(signs) if plain_name(condition[:at]) in keys), signs[0])
        known = attributes[key := known_key(condition[:sign])]
        wanted[key].add(matched(known.key, condition[sign + 1 :], known.values, "give it to someone first"))
    return dict(wanted)
