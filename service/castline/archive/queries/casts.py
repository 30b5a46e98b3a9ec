"""Answers questions about a cast and its list of people."""

from collections import Counter
from typing import Any

from castline.archive.queries import ranges
from castline.archive.queries.reading import LIVE_SECONDS, SHOWN_NAME, Reading, paging
from castline.messages.api import Cast, Order, People, Person, Selection, Stream
from castline.messages.text import searchable

MAX_ON_AIR = 12

_ON_THE_LIST = "cast_key = :cast AND listed AND appearances > 0 AND NOT former"
_ORDERS: dict[Order, str] = {
    "screen_time": "screen_time DESC, key",
    "in_person": "screen_time - still_time DESC, screen_time DESC, key",
}
"""Each has its index. `Figures.rank` is the same within a range."""


def summary(reading: Reading) -> Cast:
    people = reading.people({each.person for each in reading.on_air})
    on_air: dict[int, list[Person]] = {}
    unlisted: Counter[int] = Counter()
    for stream, key, since, as_still in sorted(reading.on_air, key=lambda each: each.since):
        if people[key].listed:
            in_this_stream = {"on_air_since": since / 1000, "on_air_as_still": as_still}
            on_air.setdefault(stream, []).append(people[key].model_copy(update=in_this_stream))
        elif not (people[key].hidden or people[key].not_a_face):
            unlisted[stream] += 1
    streams = [
        Stream(
            name=stream.name,
            position=stream.position / 1000,
            live=stream.heard_at > reading.now - LIVE_SECONDS,
            ended=reading.ended_at(stream) is not None,
            heard_at=stream.heard_at,
            on_air=on_air.get(stream.key, [])[:MAX_ON_AIR],
            on_air_total=len(on_air.get(stream.key, [])),
            unlisted_on_air=unlisted[stream.key],
        )
        for stream in reading.streams()
        if stream.position is not None and stream.heard_at is not None
    ]
    epoch, seq = reading.head
    return Cast(name=reading.name, model=reading.model, epoch=epoch, seq=seq, people=reading.listed, streams=streams)


def people(reading: Reading, selection: Selection, offset: int = 0, limit: int | None = None) -> People:
    chosen, values = _chosen(reading, selection)
    if selection.is_everything:
        count = f"SELECT count(*) FROM people WHERE {chosen}"
        [total] = [reading.listed] if chosen == _ON_THE_LIST else reading.column(count, **values)
        ranked = (
            f"SELECT key FROM people WHERE {chosen} ORDER BY {_ORDERS[selection.order]} LIMIT :limit OFFSET :offset"
        )
        keys = reading.column(ranked, limit=total if limit is None else limit, offset=offset, **values)
        page = list(reading.people(keys).values())
    else:
        figures = ranges.figures(reading, window := reading.window(selection))
        among = f"SELECT key FROM people WHERE key IN :keys AND {chosen.replace('cast_key', 'cast_key + 0')}"
        keys = reading.column(among, keys=list(figures), **values)
        keys.sort(key=lambda key: (figures[key].rank(selection.order), key))
        total, found = len(keys), reading.fields_of(keys[offset:][:limit], window)
        page = [_within(fields, figures[key]) for key, fields in found.items()]
    epoch, seq = reading.head
    return People(cast=reading.name, epoch=epoch, seq=seq, people=page, **paging(total, offset, len(page)))


def person(reading: Reading, person_id: str) -> Person:
    [found] = reading.people([reading.key_of(person_id)]).values()
    return found


def _chosen(reading: Reading, selection: Selection) -> tuple[str, dict[str, Any]]:
    """A condition on people, and its values."""
    kinds = ["watched"] * selection.watched + ["(hidden OR not_a_face)"] * selection.hidden
    conditions = ["key IN :on_air" if selection.on_air else "cast_key = :cast"]
    conditions += kinds or ["appearances > 0" if selection.unlisted else "listed AND appearances > 0"]
    conditions += ["NOT former"] * (not selection.former)
    if text := searchable(selection.q):
        name = f"(SELECT nullif(trim(plain), '') FROM names WHERE names.key = {SHOWN_NAME})"
        conditions.append(f"(strpos(coalesce({name}, 'person ' || substr(id, 2)), :text) > 0 OR id = :text)")
    on_air = [each.person for each in reading.on_air] if selection.on_air else []
    return " AND ".join(conditions), {"on_air": on_air, "text": text}


def _within(fields: dict[str, Any], figures: ranges.Figures) -> Person:
    fields["screen_time"], fields["appearances"] = figures.screen_time / 1000, figures.appearances
    fields["still_time"] = figures.still_time / 1000
    for name, at_an_end, outer in ("first_seen", figures.first_seen, min), ("last_seen", figures.last_seen, max):
        if at_an_end is not None:
            fields[name] = at_an_end / 1000 if fields[name] is None else outer(fields[name], at_an_end / 1000)
    return Person(**fields)
