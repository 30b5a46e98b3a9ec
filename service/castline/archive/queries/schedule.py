"""What was on a channel: its programmes and its advert breaks. Times are in milliseconds."""

from typing import NamedTuple

from castline.archive.database import Session
from castline.archive.queries.network import Network
from castline.archive.spans import Spans, clipped, united
from castline.messages import plain_name


class Slot(NamedTuple):
    title: str
    start: int
    stop: int


def programmes(network: Network, channel: str, start: int, stop: int) -> list[Slot]:
    """Those that lie at least partly in the range, each whole. They are in order, and do not overlap."""
    return scheduled(network.session, channel, "programme", start, stop)


def breaks(network: Network, channel: str, start: int, stop: int) -> Spans:
    """The parts of the range that the schedule or a stream's signals give as breaks."""
    spans = [(slot.start, slot.stop) for slot in scheduled(network.session, channel, "break", start, stop)]
    query = f"SELECT start, stop FROM signalled_breaks WHERE {overlapping('signalled_breaks', 'stream = :stream')}"
    for stream in network.column("SELECT key FROM streams WHERE cast_key IN :casts AND name = :name", name=channel):
        spans += map(tuple, network.rows(query, stream=stream, start=start, stop=stop))
    return clipped(united(spans), start, stop)


def titles(network: Network) -> list[str]:
    """Of the programmes on the caller's channels. A channel's are read once, until the schedule changes or ages."""
    [stamp] = network.rows(
        "SELECT count(*), max(at), (SELECT min(at) FROM schedule) FROM schedule_pieces WHERE content IS NULL"
    )
    known_at, by_stream = network.cache.get("titles", (None, {}))
    if known_at != stamp:
        network.cache["titles"] = stamp, (by_stream := {})
    streams = network.column("SELECT DISTINCT name FROM streams WHERE cast_key IN :casts")
    query = "SELECT DISTINCT title FROM schedule WHERE channel = :channel AND kind = 'programme'"
    for stream in (each for each in streams if each not in by_stream):
        by_stream[stream] = network.column(query, channel=filed_under(network.session, stream))
    return sorted({title for stream in streams for title in by_stream[stream]})


def is_made(session: Session, change: str) -> bool:
    return bool(session.value("SELECT 1 FROM schedule_pieces WHERE change = :id AND content IS NULL", id=change))


def filed_under(session: Session, channel: str) -> str:
    """The name under which the schedule has a channel's entries."""
    name = plain_name(channel)
    return session.value("SELECT channel FROM channel_aliases WHERE alias = :name", name=name) or name


def overlapping(table: str, owner: str) -> str:
    """The condition for an owner's rows from `:start` to `:stop`. As they never overlap, it seeks the first."""
    first = f"coalesce((SELECT max(start) FROM {table} WHERE {owner} AND start <= :start), :start)"
    return f"{owner} AND start >= {first} AND start < :stop AND stop > :start"


def scheduled(session: Session, channel: str, kind: str, start: int, stop: int) -> list[Slot]:
    within = overlapping("schedule", "channel = :channel AND kind = :kind")
    query = f"SELECT title, start, stop FROM schedule WHERE {within} ORDER BY start"
    rows = session.rows(query, channel=filed_under(session, channel), kind=kind, start=start, stop=stop)
    return list(map(Slot._make, rows))
