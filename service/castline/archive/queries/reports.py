"""Screen time for a range, with the gaps in its feeds, and captions that name who is on screen."""

import csv
import html
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from castline.archive.queries import airtime, casts, coverage
from castline.archive.queries.reading import Reading
from castline.archive.spans import clipped, in_seconds, length
from castline.errors import InvalidError
from castline.messages import spreadsheet_text
from castline.messages.api import Coverage, Person, Report, Selection

COLUMNS = "kind", "person", "name", "stream", "seconds", "appearances", "start", "end"


def report(reading: Reading, selection: Selection) -> Report:
    window, streams = reading.window(selection), []
    for stream in reading.streams(*selection.streams):
        covered = coverage.watched(reading, [stream])
        watched = length(clipped(covered, window.start, window.stop))
        gaps = in_seconds(coverage.gaps(reading, [stream], covered, window))
        streams.append(Coverage(stream=stream.name, watched=watched / 1000, gaps=gaps))
    people = _people(reading, selection)
    asked = selection.model_dump(include={"start", "end", "min_confidence"})
    return Report(cast=reading.name, people=people, streams=streams, **asked)


def _people(reading: Reading, selection: Selection) -> list[Person]:
    return casts.people(reading, selection.model_copy(update={"former": selection.former is not False})).people


def as_csv(found: Report) -> str:
    """A row for each person, then one for each gap."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(COLUMNS)
    for person in found.people:
        totals = person.screen_time, person.appearances, person.first_seen, person.last_seen
        writer.writerow(["person", person.id, spreadsheet_text(person.name or ""), "", *totals])
    for covered in found.streams:
        for start, end in covered.gaps:
            writer.writerow(["gap", "", "", spreadsheet_text(covered.stream), round(end - start, 3), "", start, end])
    return text.getvalue()


def captions(reading: Reading, selection: Selection) -> str:
    """WebVTT. A live feed's cues count from the start of the range, or else of the feed."""
    streams = reading.streams(*selection.streams)
    if len(streams) != 1:
        asked = "you named" if selection.streams else f"cast {reading.name!r} has"
        raise InvalidError(f"{asked} {len(streams)} streams; choose the one to caption")
    window = reading.window(selection)
    first = next((start for start, _ in coverage.watched(reading, streams)), window.start)
    first = first if selection.start is None else window.start
    origin = first if first >= coverage.UNIX_TIME_FROM else 0
    people = {reading.key_of(person.id): person for person in _people(reading, selection)}
    changes = defaultdict(list)
    for key, shown in airtime.on_screen(reading, people, window._replace(start=max(window.start, origin))).items():
        for run in shown.spans:
            for moment in run:
                changes[moment - origin].append((html.escape(people[key].label, quote=False), people[key].id))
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
