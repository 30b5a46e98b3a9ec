"""Finds the streams that a file's channels stand for."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from castline.errors import InvalidError
from castline.gateway.schedules.guide import MAX_NAME, Channel, Guide, tidied
from castline.messages import plain_name


class Match(NamedTuple):
    given: Channel
    name: str
    aliases: list[str]


def matches(
    guide: Guide, choices: Sequence[str], streams: Mapping[str, str], filed: Collection[str]
) -> Iterator[Match]:
    """`streams` has each stream's name by its plain form, and `filed` the plain names that have a schedule."""
    channels = [channel for channel in guide.channels.values() if channel.rows]
    chosen = _chosen(guide, channels, choices)
    yield from (Match(channel, streams.get(key, name), []) for key, (channel, name) in chosen.items())
    ids = {plain_name(channel.id) for channel in channels}
    placed = {channel.id for channel, _ in chosen.values()}
    others = [channel for channel in channels if channel.id not in placed]
    bearers = Counter(key for channel in others for key in set(map(plain_name, channel.names)))
    for key in sorted(key for key in streams.keys() - ids - chosen.keys() if bearers[key] > 1):
        guide.note(f"{bearers[key]} channels are called {streams[key]!r}. Choose the stream's with ID={streams[key]}.")
    for channel in others:
        if not channel.id:
            raise InvalidError("the table has no column `channel`; add it, or give the name of the stream as `channel`")
        own = {plain_name(name): name for name in channel.names if bearers[plain_name(name)] == 1}
        names = {plain_name(channel.id): channel.id} | {key: name for key, name in own.items() if key not in ids}
        if not (names := {key: name for key, name in names.items() if key not in chosen}):
            guide.note(f"Channel {channel.id!r} was left out, since another was given its name.")
        elif watched := [streams[key] for key in names if key in streams]:
            yield from (Match(channel, name, []) for name in watched)
        else:
            first, *rest = [name for key, name in names.items() if key in filed] or [next(iter(names.values()))]
            yield Match(channel, first, [name for name in names.values() if name != first and name not in rest])
            yield from (Match(channel, name, []) for name in rest)


def _chosen(guide: Guide, channels: list[Channel], choices: Sequence[str]) -> dict[str, tuple[Channel, str]]:
    """Each choice is `ID=CHANNEL`, or for a file of one channel just `CHANNEL`. The result is by its plain name."""
    chosen: dict[str, tuple[Channel, str]] = {}
    for choice in choices:
        given, _, name = map(tidied, choice.rpartition("="))
        if not 0 < len(name) <= MAX_NAME:
            raise InvalidError(f"channel {choice[:60]!r} names no stream; write ID=CHANNEL")
        key = plain_name(given)
        found = [each for each in channels if key in ("", plain_name(each.id))]
        found = found or [each for each in channels if key in map(plain_name, each.names)]
        if len(found) > 1:
            raise InvalidError(f"several channels could be {name!r}; give one by its id, as in {found[0].id}={name}")
        if not found:
            nearest = get_close_matches(given, [each.id for each in channels], 1)
            hint = f" The nearest is {nearest[0]!r}." if nearest else ""
            guide.note(f"The file has no channel {given!r}, so the choice {choice!r} was ignored.{hint}")
        elif chosen.setdefault(plain_name(name), (found[0], name))[0] is not found[0]:
            raise InvalidError(f"two channels are given the name {name!r}; choose one")
    return chosen
