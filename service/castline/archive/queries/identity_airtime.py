"""Answers when and where an identity was on screen."""

from collections.abc import Iterator

from castline.archive.queries import airtime, identities, ranges
from castline.archive.queries.network import Network
from castline.archive.queries.reading import Reading, Window, paging
from castline.archive.spans import PERIOD_HOURS, in_seconds, united, without
from castline.messages.api import Range
from castline.messages.identities import CastAppearance, CastAppearances, Channel, IdentityRange, IdentityTimeline

TIMELINE_SECONDS = 24 * 3600
"""A timeline with no start reaches this far back."""


def appearances(network: Network, identity: str, asked: IdentityRange, offset: int, limit: int) -> CastAppearances:
    total, latest = 0, []
    for reading, people, own_range in _chosen(network, network.resolve(identity), asked):
        for person in people:
            count, found = airtime.latest(reading, person, own_range, 0, offset + limit)
            total += count
            latest += found
    page = sorted(latest, key=lambda each: (each.stop, each.key), reverse=True)[offset : offset + limit]
    shown = {}
    for reading, people in network.by_cast({each.person for each in page}):
        own = [each for each in page if each.person in people]
        ids = dict(reading.rows("SELECT key, id FROM people WHERE key IN :keys", keys=people))
        for each, appearance in zip(own, airtime.described(reading, own), strict=True):
            shown[each.key] = CastAppearance(cast=reading.name, person=ids[each.person], **appearance.model_dump())
    return CastAppearances(appearances=[shown[each.key] for each in page], **paging(total, offset, len(page)))


def timeline(network: Network, identity: str, asked: IdentityRange) -> IdentityTimeline:
    found = identities.identity(network, identity)
    first, last = found.first_seen or 0, found.last_seen or 0
    end = max(last, asked.start or last) if asked.end is None else asked.end
    start = min(max(first, end - TIMELINE_SECONDS), end) if asked.start is None else asked.start
    drawn = asked.model_copy(update={"start": start, "end": end})
    channels = [
        _channel(reading, people, stream, window._replace(streams=[stream]))
        for reading, people, own_range in _chosen(network, found.id, drawn)
        for window in [reading.window(own_range)]
        for stream in _streams(reading, people, window)
    ]
    return IdentityTimeline(start=start, end=end, channels=sorted(channels, key=lambda each: (each.cast, each.stream)))


def _chosen(network: Network, identity: str, asked: IdentityRange) -> Iterator[tuple[Reading, list[int], Range]]:
    """Each cast that is asked about, with the identity's people in it, and the range on those streams that it has."""
    for reading, people in network.by_cast(network.people_of(identity)):
        own = [each.name for each in reading.streams() if each.name in asked.streams]
        if asked.cast in (None, reading.name) and (own or not asked.streams):
            yield reading, people, asked.model_copy(update={"stream": own})


def _streams(reading: Reading, people: list[int], window: Window) -> list[int]:
    """Those on which the people have ever been."""
    return reading.column(
        "SELECT DISTINCT stream FROM totals WHERE stream IN :streams AND hours = :hours AND person + 0 IN :people",
        streams=reading.streams_in(window),
        hours=PERIOD_HOURS[-1],
        people=people,
    )


def _channel(reading: Reading, people: list[int], stream: int, window: Window) -> Channel:
    shown, step = airtime.drawn(reading, people, window).values(), airtime.step_of(window)
    spans = united(span for each in shown for span in each.spans)
    in_person = united(span for each in shown for span in without(united(each.spans), united(each.stills)))
    figures = ranges.figures(reading, window) if spans else {}
    return Channel(
        cast=reading.name,
        stream=reading.all_streams[stream].name,
        spans=in_seconds(united(spans, step)),
        stills=in_seconds(united(without(spans, in_person), step)),
        screen_time=sum(figures[person].screen_time for person in people if person in figures) / 1000,
    )
