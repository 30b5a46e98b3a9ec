"""What a caller's queries can name, and the refusal of what they cannot."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from castline.archive import slots
from castline.archive.queries import coverage, schedule
from castline.archive.queries.network import Network
from castline.archive.queries.reading import Reading
from castline.archive.rows import Stream
from castline.errors import InvalidError
from castline.messages.airtime import AirtimeChoices
from castline.messages.text import plain_name

MAX_OFFERED = 20
NO_VIDEO = "nothing has been watched yet"


class Channel(NamedTuple):
    """The streams of one name, in whichever casts."""

    name: str
    feeds: list[tuple[Reading, Stream]]

    @property
    def streams(self) -> list[int]:
        return [stream.key for _, stream in self.feeds]


class Attribute(NamedTuple):
    key: str
    values: dict[str, str]
    """By their `plain_name`."""


def choices(network: Network) -> AirtimeChoices:
    channels = channels_of(network.casts.values())
    watched = [
        span for each in channels.values() for reading, own in each.feeds for span in coverage.watched(reading, [own])
    ]
    return AirtimeChoices(
        casts=sorted(reading.name for reading in network.casts.values()),
        channels=list(channels),
        attributes={key: list(values.values()) for key, values in attributes_of(network).values()},
        programmes=list(spellings(schedule.titles(network)).values()),
        start=min((start / 1000 for start, _ in watched), default=None),
        end=max((stop / 1000 for _, stop in watched), default=None),
    )


def channels_of(casts: Iterable[Reading]) -> dict[str, Channel]:
    """By name, in order."""
    feeds = defaultdict(list)
    for reading in casts:
        for stream in reading.streams():
            feeds[stream.name].append((reading, stream))
    return {name: Channel(name, feeds[name]) for name in sorted(feeds)}


def attributes_of(network: Network) -> dict[str, Attribute]:
    """Those of the identities that the caller may know of, by the `plain_name` of their key."""
    known = (
        "" if network.is_whole else f"AND EXISTS (SELECT 1 FROM {network.shown_members} AND identity = identities.id)"
    )
    keys, values = [], defaultdict(list)
    for content in network.column(
        f"SELECT content FROM identities JOIN slots ON slots.key = attributes WHERE successor IS NULL {known}"
    ):
        for key, value in attributes_in(content).items():
            keys.append(key)
            values[plain_name(key)].append(value)
    return {plain: Attribute(key, spellings(values[plain])) for plain, key in spellings(keys).items()}


def attributes_in(slot: bytes | None) -> dict[str, str]:
    return json.loads(slots.content_of(slot)) if slot else {}


def spellings(texts: Iterable[str]) -> dict[str, str]:
    """The commonest way in which each is written, by its `plain_name`, in order."""
    counts, found = Counter(texts), dict[str, str]()
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        found.setdefault(plain_name(text), text)
    return dict(sorted(found.items()))


def matched(kind: str, asked: str, known: Mapping[str, str], otherwise: str) -> str:
    """The `plain_name` of what was asked for, which must be among the `spellings` that are known."""
    if (plain := plain_name(asked)) not in known:
        raise unknown(kind, asked, known.values(), otherwise)
    return plain


def unknown(kind: str, asked: str, known: Collection[str], otherwise: str) -> InvalidError:
    """`otherwise` is the remedy if there is nothing to choose from."""
    nearest = get_close_matches(asked[:100], known, MAX_OFFERED, cutoff=0) if len(known) > MAX_OFFERED else known
    more = f", or another of the {len(known):,} in /v1/airtime/choices" if len(known) > MAX_OFFERED else ""
    remedy = f"choose from {', '.join(map(repr, nearest))}{more}" if known else otherwise
    return InvalidError(f"there is no {kind} {asked[:100]!r}; {remedy}")
