"""Answers when people were on screen, and with whom."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from castline.archive import rows
from castline.archive.database import unscoped
from castline.archive.queries import coverage, evidence
from castline.archive.queries.reading import Reading, Window, paging
from castline.archive.spans import HOUR, PERIOD_HOURS, Spans, clipped, in_seconds, length, united, without
from castline.messages.api import Appearance, Appearances, Companion, Range, Sighting, Sightings, Timeline

TIMELINE_MS = 3 * 3_600_000
"""A timeline with no start reaches this far back."""
TIMELINE_STEPS = 300
COMPANION_APPEARANCES = 1000
"""Companions are counted over a person's latest so many in each stream."""


class Shown(NamedTuple):
    spans: Spans
    stills: Spans
    """The parts of them in which the person was only a still."""


def on_screen(reading: Reading, people: Iterable[int], window: Window) -> dict[int, Shown]:
    """When each of the people was, on any of the window's streams."""
    start, stop = window.start, window.stop
    found: dict[int, list[rows.Appearance]] = {person: [] for person in people}
    theirs = f"person IN :people {window.narrowed}"
    for each in reading.overlapping(start, stop, theirs, people=list(found), **window.values):
        found[each.person].append(each)
    return {
        person: Shown(
            united((max(a, start), min(b, stop)) for each in own for a, b in each.spans if b > start and a < stop),
            clipped(rows.only_as_stills(own), start, stop),
        )
        for person, own in found.items()
    }


def _periods_on_screen(reading: Reading, people: Iterable[int], window: Window, hours: int) -> dict[int, Shown]:
    """The same in whole periods, which is as fine as a long timeline can be drawn. A still must fill over half."""
    size, found = hours * HOUR, {person: Shown([], []) for person in people}
    for person, period, is_still in reading.rows(
        """SELECT person, period, 2 * sum(still_time) > sum(screen_time) FROM totals
           WHERE stream IN :streams AND hours = :hours AND period BETWEEN :first AND :last
           AND person + 0 IN :people AND screen_time > 0 GROUP BY person, period""",
        streams=reading.streams_in(window),
        hours=hours,
        first=window.start // size,
        last=window.stop // size,
        people=list(found),
    ):
        spans = clipped([(period * size, (period + 1) * size)], window.start, window.stop)
        found[person].spans.extend(spans)
        found[person].stills.extend(spans if is_still else ())
    return found


def step_of(window: Window) -> float:
    """The shortest gap that a timeline of this window can show."""
    return (window.stop - window.start) / TIMELINE_STEPS


def drawn(reading: Reading, people: Iterable[int], window: Window) -> dict[int, Shown]:
    hours = max((hours for hours in PERIOD_HOURS if hours * HOUR <= step_of(window)), default=0)
    if hours and not window.min_confidence:  # The totals know nothing of confidence.
        return _periods_on_screen(reading, people, window, hours)
    return on_screen(reading, people, window)


def timeline(reading: Reading, people: Sequence[str], asked: Range) -> Timeline:
    streams, window = reading.streams(*asked.streams), reading.window(asked)
    covered = coverage.watched(reading, streams)
    first, last = (covered[0][0], covered[-1][1]) if covered else (0, 0)
    down = coverage.gaps(reading, streams, covered, window)
    last = max(last, down[-1][1]) if down and asked.start is not None else last
    stop = max(last, window.start) if asked.end is None else window.stop
    start = min(max(first, stop - TIMELINE_MS), stop) if asked.start is None else window.start
    window = window._replace(start=start, stop=stop)
    keys = {person: key for person in people if (key := reading.find(person))}
    found, step = drawn(reading, keys.values(), window), step_of(window)
    shown = {person: in_seconds(united(found[key].spans, step)) for person, key in keys.items()}
    stills = {person: in_seconds(united(found[key].stills, step)) for person, key in keys.items() if found[key].stills}
    gaps = [gap for gap in clipped(down, start, stop) if gap[1] - gap[0] > step]
    return Timeline(start=start / 1000, end=stop / 1000, people=shown, stills=stills, gaps=in_seconds(gaps))


def appearances(
    reading: Reading,
    person: str,
    asked: Range,
    offset: int,
    limit: int,
    *,
    confidence_below: float | None = None,
    still: bool | None = None,
) -> Appearances:
    key = reading.key_of(person)
    total, page = latest(reading, key, asked, offset, limit, confidence_below=confidence_below, still=still)
    return Appearances(appearances=described(reading, page), **paging(total, offset, len(page)))


def latest(
    reading: Reading,
    person: int,
    asked: Range,
    offset: int,
    limit: int,
    *,
    confidence_below: float | None = None,
    still: bool | None = None,
) -> tuple[int, list[rows.Appearance]]:
    """How many of a person's appearances are as asked, and a page of them."""
    window = reading.window(asked)
    within = f"person = :person AND stop BETWEEN :start AND :beyond AND start + 0 < :stop {window.narrowed}"
    kinds = "" if confidence_below is None else " AND confidence < :below"
    kinds += "" if still is None else " AND still = :still"
    within += kinds
    values = {"person": person, "beyond": window.stop + reading.longest, **window._asdict()}
    values |= {"below": confidence_below, "still": still}
    page = reading.appearances(
        f"{within} ORDER BY stop DESC, key DESC LIMIT :limit OFFSET :offset", limit=limit, offset=offset, **values
    )
    counted = "SELECT appearances FROM people WHERE key = :person"
    [total] = reading.column(
        counted if asked.is_everything and not kinds else f"SELECT count(*) FROM appearances WHERE {within}", **values
    )
    return total, page


def described(reading: Reading, found: Sequence[rows.Appearance]) -> list[Appearance]:
    faces = reading.rows(
        """SELECT appearance, faces.key FROM tracks JOIN faces ON faces.key = tracks.key
           WHERE appearance IN :keys AND size > 0 ORDER BY faces.quality, vector DESC""",
        keys=[each.key for each in found],
    )
    best, frames = dict(faces), evidence.frames_of(reading, [each.key for each in found])
    return [
        Appearance(
            id=unscoped(each.label),
            stream=reading.all_streams[each.stream].name,
            start=each.start / 1000,
            end=each.stop / 1000,
            thumbnail=reading.thumbnail_url(best[each.key]) if each.key in best else None,
            confidence=each.confidence,
            still=each.is_still,
            **frames.get(each.key, {}),
        )
        for each in found
    ]


def companions(reading: Reading, person: str, limit: int) -> list[Companion]:
    key, together = reading.key_of(person), Counter[int]()
    for stream in reading.all_streams:
        recent = "person = :person AND stream + 0 = :stream ORDER BY stop DESC LIMIT :most"
        own = reading.appearances(recent, person=key, stream=stream, most=COMPANION_APPEARANCES)
        shown = united(span for each in own for span in each.spans)
        others: defaultdict[int, Spans] = defaultdict(list)
        for stretch in united(shown, reading.longest):
            for each in reading.overlapping(*stretch, "stream = :stream ORDER BY stop, start", stream=stream):
                others[each.person] += each.spans
        together.update({other: _shared(united(spans), shown) for other, spans in others.items() if other != key})
    query = "SELECT key FROM people WHERE key IN :keys AND listed AND NOT former"
    listed = set(reading.column(query, keys=[other for other, time in together.items() if time]))
    ranked = [other for other, _ in together.most_common() if other in listed][:limit]
    return [Companion(person=found, seconds=together[other] / 1000) for other, found in reading.people(ranked).items()]


def were_together(reading: Reading, briefer: int, other: int) -> bool:
    near = reading.appearances(
        """person = :briefer AND EXISTS (
               SELECT 1 FROM appearances AS other WHERE other.person = :other AND other.stream + 0 = appearances.stream
               AND other.stop > appearances.start AND other.stop <= appearances.stop + :longest
               AND other.start + 0 < appearances.stop)""",
        briefer=briefer,
        other=other,
        longest=reading.longest,
    )
    return any(
        _shared(each.spans, on_screen(reading, [other], Window(each.start, each.stop, [each.stream]))[other].spans)
        for each in near
    )


def _shared(spans: Spans, others: Spans) -> int:
    return length(spans) - length(without(spans, others))


def sightings(reading: Reading, offset: int, limit: int) -> Sightings:
    """A sighting stands for as long as its track is still that person's."""
    standing = """FROM sightings JOIN ids ON ids.key = person_id JOIN tracks ON tracks.key = track
        JOIN appearances ON appearances.key = appearance AND appearances.person + 0 = ids.person
        WHERE cast_key = :cast"""
    [total] = reading.column(f"SELECT count(*) {standing}")
    query = f"""SELECT sightings.seq, appearance, tracks.start, tracks.still {standing}
        ORDER BY sightings.seq DESC LIMIT :limit OFFSET :offset"""
    spotted = reading.rows(query, limit=limit, offset=offset)
    found = reading.appearances("key IN :keys", keys=[key for _, key, *_ in spotted])
    people = reading.people({each.person for each in found})
    seen = {
        each.key: (people[each.person], shown) for each, shown in zip(found, described(reading, found), strict=True)
    }
    page = [
        Sighting(
            seq=seq, person=person, stream=shown.stream, start=start / 1000, thumbnail=shown.thumbnail, still=still
        )
        for seq, key, start, still in spotted
        for person, shown in [seen[key]]
    ]
    return Sightings(sightings=page, **paging(total, offset, len(page)))
