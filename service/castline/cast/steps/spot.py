"""Announces people on the watchlist as they come on air, once a visit, in whatever order the shots come."""

from collections.abc import Iterable

from castline.cast.state import Cast
from castline.cast.state.records import TrackRecord
from castline.cast.writer import Writer
from castline.likeness.evidence import assumed


def spot(cast: Cast, writer: Writer, tracks: Iterable[TrackRecord]) -> None:
    """Announce those on the watchlist whom these new tracks bring on air."""
    for track in tracks:
        person = cast.person_of(track)
        is_watched = cast.description(person).watched and assumed(track.quality) >= cast.tuning.quality.poor
        if is_watched and _begins_a_visit(cast, writer, person, track):
            writer.outbox.spotted(person, track)


def _begins_a_visit(cast: Cast, writer: Writer, person: int, track: TrackRecord) -> bool:
    """Add the track to the person's visits, and say whether it is near none of them."""
    notes, limits = cast.notes[person], cast.tuning.analysts
    visits, on_air_until = list(notes.visits.get(track.stream, ())), dict(notes.on_air_until)
    if (until := on_air_until.pop(track.stream, None)) is not None:
        visits.append((until, until))
    start, end, others = track.start, track.end, []
    for first, last in visits:
        if track.start - last > limits.off_air_seconds or first - track.end > limits.off_air_seconds:
            others.append((first, last))
        else:
            start, end = min(start, first), max(end, last)
    latest = [*others, (start, end)][-limits.visits :]
    writer.notes.change(person, visits=notes.visits | {track.stream: latest}, on_air_until=on_air_until)
    return len(others) == len(visits)
