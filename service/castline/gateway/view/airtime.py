"""Answers when people were on screen, and with whom."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from castline.gateway.models import Appearance, Appearances, Companion, Sighting, Sightings, Timeline
from castline.gateway.view import spans
from castline.gateway.view.reading import AMONG, Reading, paging
from castline.gateway.view.spans import FOREVER, Range

TIMELINE_MS = 3 * 3_600_000
"""A timeline with no start reaches this far back."""
TIMELINE_STEPS = 300
COMPANION_RUNS = 1000
"""Companions are counted over a person's latest so many times on screen in each stream."""


def timeline(reading: Reading, people: Sequence[str], asked: Range) -> Timeline:
    streams = reading.streams(asked.stream)
    covered = spans.watched(reading, streams)
    first, last = (covered[0][0], covered[-1][1]) if covered else (0, 0)
    down = spans.gaps(reading, streams, asked)
    last = max(last, down[-1][1]) if down and asked.start is not None else last
    stop = max(last, asked.bounds[0]) if asked.end is None else asked.bounds[1]
    start = min(max(first, stop - TIMELINE_MS), stop) if asked.start is None else asked.bounds[0]
    step, shown = (stop - start) / TIMELINE_STEPS, {}
    for person in people:
        if key := reading.find(person):
            runs = (run for stream in streams for run in spans.on_screen(reading, key, stream, start, stop))
            shown[person] = spans.in_seconds(spans.united(runs, step))
    gaps = [gap for gap in spans.clipped(down, start, stop) if gap[1] - gap[0] > step]
    return Timeline(start=start / 1000, end=stop / 1000, people=shown, gaps=spans.in_seconds(gaps))


def appearances(reading: Reading, person: str, asked: Range, offset: int, limit: int) -> Appearances:
    """It reads the latest tracks only as far as the page needs."""
    key = reading.key_of(person)
    latest: dict[str, tuple[int, str]] = {}
    within = """FROM tracks INDEXED BY tracks_by_time
        WHERE start >= ?1 - ?3 AND start < ?2 AND stop >= ?1 AND person = ?4 AND stream"""
    values, streams = (*asked.bounds, reading.longest_track, key), reading.streams(asked.stream)
    for stream in streams:
        found: dict[str, tuple[int, str]] = {}
        with closing(
            reading.sql(f"SELECT appearance, start {within} = ? ORDER BY start DESC", (*values, stream))
        ) as rows:
            for appearance, start in rows:
                found.setdefault(appearance, (start, stream))
                if len(found) == offset + limit:
                    break
        latest |= found
    page = []
    for appearance in sorted(latest, key=latest.__getitem__, reverse=True)[offset : offset + limit]:
        stream = latest[appearance][1]
        span = reading.sql(
            "SELECT min(start), max(stop) FROM tracks WHERE person = ? AND appearance = ? AND +stream = ?",
            (key, appearance, stream),
        ).fetchone()
        page.append(described(reading, key, appearance, stream, *span))
    if asked.is_everything:
        [total] = reading.column("SELECT appearances FROM people WHERE key = ?", key)
    else:
        [total] = reading.column(f"SELECT count(DISTINCT appearance) {within} {AMONG}", *values, json.dumps(streams))
    return Appearances(appearances=page, **paging(total, offset, len(page)))


def described(reading: Reading, person: int, appearance: str, stream: str, start: int, stop: int) -> Appearance:
    [face] = reading.column(
        """SELECT (SELECT track FROM tracks CROSS JOIN thumbnails WHERE tracks.person = ? AND appearance = ?
                   AND thumbnails.cast_key = tracks.cast_key AND track = id ORDER BY tracks.quality DESC LIMIT 1)""",
        person,
        appearance,
    )
    return Appearance(
        id=appearance, stream=stream, start=start / 1000, end=stop / 1000, thumbnail=reading.thumbnail_url(face)
    )


def companions(reading: Reading, person: str, limit: int) -> list[Companion]:
    key, together = reading.key_of(person), Counter[int]()
    for stream in reading.streams():
        if not (own := spans.on_screen(reading, key, stream, -FOREVER, FOREVER)[-COMPANION_RUNS:]):
            continue
        edges = np.ravel(own)
        shown_by = np.concatenate([[0], np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0))])
        for start, stop in spans.united(own, reading.longest_run):  # Far enough apart that no run meets two.
            rows = reading.sql(
                """SELECT person, start, stop FROM runs
                   WHERE cast_key = ? AND stream = ? AND stop > ? AND stop <= ?4 + ? AND start < ?4 AND +person != ?""",
                (reading.cast, stream, start, stop, reading.longest_run, key),
            ).fetchall()
            shared = np.diff(np.interp([row[1:] for row in rows], edges, shown_by)).ravel() if rows else []
            for (other, *_), time in zip(rows, shared, strict=True):
                together[other] += round(time)
    listed = set(reading.column(f"SELECT key FROM people WHERE listed AND key {AMONG}", json.dumps(list(together))))
    ranked = [other for other, time in together.most_common() if time and other in listed][:limit]
    return [Companion(person=found, seconds=together[other] / 1000) for other, found in reading.people(ranked).items()]


def were_together(reading: Reading, briefer: int, other: int) -> bool:
    [found] = reading.column(
        """SELECT EXISTS (SELECT 1 FROM runs AS own WHERE person = ? AND own.stop > (
               SELECT start FROM runs WHERE person = ? AND stream = own.stream AND stop > own.start ORDER BY stop))""",
        briefer,
        other,
    )
    return bool(found)


def sightings(reading: Reading, offset: int, limit: int) -> Sightings:
    """A sighting stands for as long as its track is still that person's."""
    standing = """FROM sightings CROSS JOIN ids ON ids.cast_key = ?1 AND ids.id = person_id
        CROSS JOIN tracks ON tracks.cast_key = ?1 AND tracks.id = sightings.track AND tracks.person = ids.person
        WHERE sightings.cast_key = ?1"""
    [total] = reading.column(f"SELECT count(*) {standing}", reading.cast)
    rows = reading.sql(
        f"""SELECT seq, ids.person, appearance, tracks.stream, tracks.start, stop {standing}
            ORDER BY seq DESC LIMIT ? OFFSET ?""",
        (reading.cast, limit, offset),
    ).fetchall()
    people, page = reading.people({row[1] for row in rows}), []
    for seq, key, *track in rows:
        seen = described(reading, key, *track)
        page.append(
            Sighting(seq=seq, person=people[key], stream=seen.stream, start=seen.start, thumbnail=seen.thumbnail)
        )
    return Sightings(sightings=page, **paging(total, offset, len(page)))
