"""The schedule as its keeper sees it: which channels it has, and their entries."""

from collections.abc import Sequence
from typing import NamedTuple

from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.queries.network import Network
from castline.archive.queries.reading import paging
from castline.archive.queries.schedule import filed_under, overlapping
from castline.errors import NotFoundError
from castline.messages import plain_name
from castline.messages.schedule import KINDS
from castline.messages.schedule_api import ScheduleEntries, ScheduleEntry

_ENTRIES = " UNION ALL ".join(
    f"""SELECT kind, title, start, stop, false AS signalled FROM schedule
        WHERE {overlapping("schedule", f"channel = :channel AND kind = '{kind}'")}"""
    for kind in KINDS
)
_ENTRIES += """ UNION ALL SELECT 'break', '', start, stop, true FROM signalled_breaks
    WHERE stream IN :streams AND start < :stop AND stop > :start"""


class KnownChannels(NamedTuple):
    """Each is given by its `plain_name`."""

    streams: dict[str, str]
    """With the name as the stream spells it."""
    live: dict[str, bool]
    """Whether its stream's latest time had a date."""
    aliases: dict[str, str]
    """Every name in the schedule, with the one that its entries are filed under."""

    @property
    def filed(self) -> set[str]:
        return set(self.aliases.values())

    @property
    def watched(self) -> set[str]:
        """Those whose entries count for a stream."""
        return {*self.streams, *(self.aliases.get(name, name) for name in self.streams)}


def known_channels(network: Network) -> KnownChannels:
    """A caller with only some casts knows only their streams."""
    streams = network.rows("SELECT name, last_start FROM streams WHERE cast_key IN :casts ORDER BY heard_at, name")
    return KnownChannels(
        {plain_name(name): name for name, _ in streams},
        {plain_name(name): start >= UNIX_TIME_FROM for name, start in streams if start is not None},
        dict(network.rows("SELECT alias, channel FROM channel_aliases")) if network.is_whole else {},
    )


def chosen_channels(network: Network, names: Sequence[str]) -> list[str]:
    """These, or else all, in order, and spelt as their streams spell them."""
    known = known_channels(network)
    for name in names:
        if plain_name(name) not in known.streams and plain_name(name) not in known.aliases:
            raise NotFoundError(
                f"there is no channel {name[:200]!r}; give the name of a stream, or one from a schedule"
            )
    chosen = set(map(plain_name, names)) or {*known.streams, *(known.filed - known.watched)}
    return [known.streams.get(name, name) for name in sorted(chosen)]


def entries(
    network: Network, channels: Sequence[str], stretch: tuple[int, int], offset: int, limit: int
) -> ScheduleEntries:
    streams: dict[str, list[int]] = {}
    for key, name in network.rows("SELECT key, name FROM streams WHERE cast_key IN :casts"):
        streams.setdefault(plain_name(name), []).append(key)
    found: list[ScheduleEntry] = []
    total, (start, stop) = 0, stretch
    for channel in chosen_channels(network, channels):
        own = {"channel": filed_under(network.session, channel), "streams": streams.get(plain_name(channel), [])}
        passed = max(0, offset - total)
        [count] = network.column(f"SELECT count(*) FROM ({_ENTRIES}) AS entries", start=start, stop=stop, **own)
        total += count
        if passed < count and len(found) < limit:
            query = f"{_ENTRIES} ORDER BY start, kind DESC, signalled, stop LIMIT :limit OFFSET :passed"
            rows = network.rows(query, start=start, stop=stop, limit=limit - len(found), passed=passed, **own)
            found += (
                ScheduleEntry(
                    channel=channel, kind=kind, title=title or None, start=a / 1000, end=b / 1000, signalled=signalled
                )
                for kind, title, a, b, signalled in rows
            )
    return ScheduleEntries(entries=found, **paging(total, offset, len(found)))
