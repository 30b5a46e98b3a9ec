"""Answers questions about a cast and its list of people. Only a range makes them read more than the totals."""

import json

from pydantic import Field

from castline.gateway.models import Cast, NotFoundError, People, Person, Stream
from castline.gateway.view.reading import AMONG, LIVE_SECONDS, Reading, paging
from castline.gateway.view.spans import Range
from castline.messages.text import searchable

MAX_ON_AIR = 12


class Selection(Range, frozen=True):
    q: str = Field(default="", max_length=200, description="Keep those whose name holds this, in any letter case.")
    unlisted: bool = Field(default=False, description="Add passers-by and others who are not listed.")
    on_air: bool = Field(default=False, description="Keep only those on air.")
    watched: bool = Field(default=False, description="The watchlist, with those who have not been on air.")
    hidden: bool = Field(default=False, description="Those who are hidden, or not a face.")


def summary(reading: Reading) -> Cast:
    people = reading.people({person for _, person, _ in reading.on_air})
    rows = reading.sql(
        "SELECT name, position, heard_at FROM streams WHERE cast_key = ? AND position NOT NULL", (reading.cast,)
    )
    on_air: dict[str, list[Person]] = {}
    for stream, key, since in reversed(reading.on_air):
        if people[key].listed:
            on_air.setdefault(stream, []).append(people[key].model_copy(update={"on_air_since": since / 1000}))
    streams = [
        Stream(
            name=name,
            position=position / 1000,
            live=heard_at > reading.now - LIVE_SECONDS,
            heard_at=heard_at,
            on_air=on_air.get(name, [])[:MAX_ON_AIR],
        )
        for name, position, heard_at in rows
    ]
    [listed] = reading.column("SELECT count(*) FROM people WHERE cast_key = ? AND listed AND appearances", reading.cast)
    epoch, seq = reading.head
    return Cast(name=reading.name, model=reading.model, epoch=epoch, seq=seq, people=listed, streams=streams)


def people(reading: Reading, selection: Selection, offset: int = 0, limit: int | None = None) -> People:
    chosen, values = _chosen(reading, selection)
    if selection.is_everything:
        [total] = reading.column(f"SELECT count(*) {chosen}", *values)
        ranked = f"SELECT key {chosen} ORDER BY screen_time DESC, key LIMIT ? OFFSET ?"
        page = list(reading.people(reading.column(ranked, *values, -1 if limit is None else limit, offset)).values())
    else:
        totals = _totals(reading, selection)
        keys = sorted(totals.keys() & reading.column(f"SELECT key {chosen}", *values), key=lambda k: (-totals[k][0], k))
        total, found = len(keys), reading.people(keys[offset:][:limit])
        page = [_within(reading, selection, key, person, totals[key]) for key, person in found.items()]
    epoch, seq = reading.head
    return People(cast=reading.name, epoch=epoch, seq=seq, people=page, **paging(total, offset, len(page)))


def person(reading: Reading, person_id: str) -> Person:
    [found] = reading.people([reading.key_of(person_id)]).values()
    return found


def thumbnail(reading: Reading, track: str) -> bytes:
    for jpeg in reading.column("SELECT jpeg FROM thumbnails WHERE cast_key = ? AND track = ?", reading.cast, track):
        return bytes(jpeg)
    raise NotFoundError(f"no thumbnail of track {track!r} is kept; take the URL from the person again")


def _chosen(reading: Reading, selection: Selection) -> tuple[str, list[object]]:
    """A query's FROM and WHERE, and their values."""
    conditions = ["watched"] * selection.watched + ["(hidden OR not_a_face)"] * selection.hidden
    conditions = conditions or ["appearances" if selection.unlisted else "listed AND appearances"]
    values: list[object] = [json.dumps([key for _, key, _ in reading.on_air]) if selection.on_air else reading.cast]
    if text := searchable(selection.q):
        conditions.append("(instr(coalesce(plain_name, 'person ' || substr(id, 2)), ?) OR id = ?)")
        values += text, text
    scope = f"key {AMONG}" if selection.on_air else "cast_key = ?"
    return f"FROM people WHERE {scope} AND {' AND '.join(conditions)}", values


def _totals(reading: Reading, asked: Range) -> dict[int, list[int]]:
    """Each person's screen time in the range, and when they were first and last seen in it."""
    start, stop = asked.bounds
    rows = reading.sql(
        f"""SELECT person, sum(min(stop, ?2) - max(start, ?1)), max(min(start), ?1), min(max(stop), ?2)
            FROM runs INDEXED BY runs_by_time
            WHERE stop > ?1 AND stop <= ?2 + ?3 AND start < ?2 AND cast_key = ?4 AND stream {AMONG} GROUP BY person""",
        (start, stop, reading.longest_run, reading.cast, json.dumps(reading.streams(asked.stream))),
    )
    return {key: totals for key, *totals in rows if start < stop}


def _within(reading: Reading, asked: Range, key: int, whole: Person, totals: list[int]) -> Person:
    [appearances] = reading.column(
        f"""SELECT count(DISTINCT appearance) FROM tracks INDEXED BY tracks_by_time
            WHERE start >= ?1 - ?3 AND start < ?2 AND stop > ?1 AND person = ?4 AND stream {AMONG}""",
        *asked.bounds,
        reading.longest_track,
        key,
        json.dumps(reading.streams(asked.stream)),
    )
    times = {name: time / 1000 for name, time in zip(("screen_time", "first_seen", "last_seen"), totals, strict=True)}
    return whole.model_copy(update=times | {"appearances": appearances})
