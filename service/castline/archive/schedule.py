"""Makes changes to the schedule, and lets it age. A change comes in pieces, and is made when the last has come."""

import logging
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from castline.archive.database import Session
from castline.archive.queries.schedule import filed_under, overlapping
from castline.archive.spans import HOUR, united, without
from castline.messages.letters import Letter
from castline.messages.schedule import Change, Listing, SchedulePiece
from castline.settings import DAY

OPEN_END = 6 * HOUR
"""The longest that a programme lasts if neither its end nor the next programme is known."""
PIECE_DAYS = 30
"""For so long a repeat of a piece is known, and the rest of a change is awaited."""
AGED_AT_ONCE = 5000

_OWNER = "channel = :channel AND kind = :kind"
_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    start: int
    stop: int
    title: str
    at: float
    """When it begins to age: at its commit, or at its end if that is yet to come."""


def take_in(session: Session, letters: Iterable[tuple[Letter, float]]) -> None:
    """Each comes with the Unix time of its commit."""
    for letter, at in letters:
        try:
            change = _completed_by(session, letter.content or b"", at)
        except ValueError:
            _log.warning("skipped a schedule that this release cannot read")
            continue
        if change:
            _make(session, change, at)


def age(session: Session, before: float) -> bool:
    """Returns whether it found anything to do."""
    gone = 0
    for table, key in ("schedule", "channel, kind, start"), ("signalled_breaks", "stream, start"):
        oldest = f"SELECT {key} FROM {table} WHERE at < :at LIMIT :most"
        gone += session.run(f"DELETE FROM {table} WHERE ({key}) IN ({oldest})", at=before, most=AGED_AT_ONCE)
    return gone > 0


def _completed_by(session: Session, content: bytes, at: float) -> Change | None:
    piece = SchedulePiece.model_validate_json(content)
    values = {"id": piece.id, "number": piece.number, "content": content, "at": at}
    session.run("INSERT INTO schedule_pieces VALUES (:id, :number, :content, :at) ON CONFLICT DO NOTHING", **values)
    waiting = "schedule_pieces WHERE change = :id AND content IS NOT NULL"
    if session.value(f"SELECT count(*) FROM {waiting}", id=piece.id) != piece.count:
        return None
    contents = session.column(f"SELECT content FROM {waiting} ORDER BY number", id=piece.id)
    session.run("UPDATE schedule_pieces SET content = NULL WHERE change = :id", id=piece.id)
    session.run("DELETE FROM schedule_pieces WHERE at < :at", at=at - PIECE_DAYS * DAY)
    return Change.of(map(SchedulePiece.model_validate_json, contents))


def _make(session: Session, change: Change, at: float) -> None:
    for channel in sorted({listing.channel for listing in change.listings}):
        _stand_alone(session, channel)
    for listing in change.listings:
        _replace(session, listing, at)
    session.run_each(
        """INSERT INTO channel_aliases VALUES (:alias, :channel) ON CONFLICT (alias)
           DO UPDATE SET channel = :channel WHERE channel_aliases.alias <> channel_aliases.channel""",
        ({"alias": alias, "channel": channel} for alias, channel in change.aliases.items()),
    )


def _stand_alone(session: Session, channel: str) -> None:
    """An alias shares another name's entries only until it is changed itself. Then it gets a copy."""
    if (shared := filed_under(session, channel)) != channel:
        copy = (
            "INSERT INTO schedule SELECT :channel, kind, start, stop, title, at FROM schedule WHERE channel = :shared"
        )
        session.run(copy, channel=channel, shared=shared)
    session.put("channel_aliases", [{"alias": channel, "channel": channel}], replacing="alias")


def _replace(session: Session, listing: Listing, at: float) -> None:
    """Only rows that differ are written, since most of a nightly guide is known already."""
    if not listing.covers:
        return
    owner = {"channel": listing.channel, "kind": listing.kind}
    query = f"SELECT start, stop, title, at FROM schedule WHERE {overlapping('schedule', _OWNER)} ORDER BY start"
    first, last = min(listing.covers)[0], max(stop for _, stop in listing.covers)
    known = list(map(Entry._make, session.rows(query, start=first, stop=last + OPEN_END, **owner)))
    new = list(_entries(listing, known, at))
    before, after = set(known), {*_outside(listing, new, known), *new}
    gone = (owner | {"start": each.start} for each in before - after)
    session.run_each(f"DELETE FROM schedule WHERE {_OWNER} AND start = :start", gone)
    session.put("schedule", (owner | each._asdict() for each in sorted(after - before)))


def _entries(listing: Listing, known: list[Entry], at: float) -> Iterator[Entry]:
    starts = [each.start for each in known]
    for start, stop, title in listing.airings:
        if stop is None:
            following = bisect_right(starts, start)
            stop = min([start + OPEN_END, *starts[following : following + 1]])
        yield Entry(start, stop, title, max(at, stop / 1000))


def _outside(listing: Listing, new: list[Entry], known: list[Entry]) -> Iterator[Entry]:
    """What stays of the known entries. One that is given again, by its start and title, leaves no tail behind."""
    given = {(each.start, each.title) for each in new}
    others = [each for each in known if (each.start, each.title) not in given]
    starts, covered = [each.start for each in others], united([*listing.covers, *(each[:2] for each in new)])
    for start, stop in without([each[:2] for each in others], covered):
        yield others[bisect_right(starts, start) - 1]._replace(start=start, stop=stop)
