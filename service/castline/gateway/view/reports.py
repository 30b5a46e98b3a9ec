"""Screen time for a range, with the gaps in its feeds, and captions that name who is on screen."""

import csv
import html
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from castline.gateway.models import Coverage, InvalidError, Report
from castline.gateway.view import queries, spans
from castline.gateway.view.queries import Selection
from castline.gateway.view.reading import Reading
from castline.messages import spreadsheet_text

COLUMNS = "kind", "person", "name", "stream", "seconds", "appearances", "start", "end"


def report(reading: Reading, selection: Selection) -> Report:
    streams = []
    for stream in reading.streams(selection.stream):
        covered = spans.watched(reading, [stream])
        watched = sum(stop - start for start, stop in spans.clipped(covered, *selection.bounds))
        gaps = spans.in_seconds(spans.gaps(reading, [stream], selection))
        streams.append(Coverage(stream=stream, watched=watched / 1000, gaps=gaps))
    people = queries.people(reading, selection).people
    return Report(cast=reading.name, start=selection.start, end=selection.end, people=people, streams=streams)


def as_csv(found: Report) -> str:
    """A row for each person, then one for each gap."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(COLUMNS)
    for person in found.people:
        totals = person.screen_time, person.appearances, person.first_seen, person.last_seen
        writer.writerow(["person", person.id, spreadsheet_text(person.name or ""), "", *totals])
    for coverage in found.streams:
        for start, end in coverage.gaps:
            writer.writerow(["gap", "", "", spreadsheet_text(coverage.stream), round(end - start, 3), "", start, end])
    return text.getvalue()


def captions(reading: Reading, selection: Selection) -> str:
    """WebVTT. A live feed's cues count from the start of the range, or else of the feed."""
    streams = reading.streams(selection.stream)
    if len(streams) != 1:
        raise InvalidError(f"cast {reading.name!r} has {len(streams)} streams; choose the one to caption")
    start, stop = selection.bounds
    first = (
        max([start, *(first for first, _ in spans.watched(reading, streams)[:1])]) if selection.start is None else start
    )
    origin = first if first >= spans.UNIX_TIME_FROM else 0
    changes = defaultdict(list)
    for person in queries.people(reading, selection).people:
        for run in spans.on_screen(reading, reading.key_of(person.id), streams[0], max(start, origin), stop):
            for moment in run:
                changes[moment - origin].append((html.escape(person.label, quote=False), person.id))
    return "\n".join(["WEBVTT\n", *_cues(changes)])


def _cues(changes: dict[int, list[tuple[str, str]]]) -> Iterator[str]:
    shown: set[tuple[str, str]] = set()
    for start, stop in pairwise(sorted(changes)):
        for person in changes[start]:
            shown ^= {person}
        if shown:
            lines = "".join(f"<v {name}>{name}</v>\n" for name, _ in sorted(shown))
            yield f"{_timestamp(start)} --> {_timestamp(stop)}\n{lines}"


def _timestamp(time: int) -> str:
    return f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02}.{time % 1000:03}"
