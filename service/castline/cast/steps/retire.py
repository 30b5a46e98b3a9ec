"""Step 4, retire: what leaves the window or the cast as the clock runs."""

from itertools import islice

from castline.cast.rules.clock import longest_step
from castline.cast.state import Cast
from castline.cast.writer import Writer


def trim_window(cast: Cast, writer: Writer, stream: str) -> None:
    window, limits = cast.window(stream), cast.tuning.windows
    writer.retire(list(islice(window, max(0, len(window) - limits.appearances))))
    writer.retire([appearance for appearance in window if len(appearance.tracks) >= limits.pieces])


def forget(cast: Cast, writer: Writer) -> None:
    """Let go of old tracks, idle streams and absent people."""
    header, limits = cast.header, cast.tuning.memory
    for track in cast.past_horizon(limits.horizon) if len(cast.tracks) > limits.horizon else ():
        if appearance := cast.appearances.get(track.appearance):
            writer.retire([appearance])
        writer.arrivals.forget_oldest_track()
    if header.clock >= header.swept_at + longest_step(cast) or len(cast.streams) > limits.streams:
        _close_idle_streams(cast, writer)
        absent = _absent(cast)
        for person in absent[: limits.expire_at_once]:
            writer.expire(person)
        if len(absent) <= limits.expire_at_once:
            writer.arrivals.mark_swept()


def _absent(cast: Cast) -> list[int]:
    passer_by_share = cast.tuning.memory.passer_by_share
    return sorted(
        person.id
        for person in cast.people.values()
        if cast.header.clock - person.last_seen > cast.retention * (1 if person.listed else passer_by_share)
        and not ((said := cast.description(person.id)).name or said.watched)
    )


def _close_idle_streams(cast: Cast, writer: Writer) -> None:
    streams, limits = cast.streams, cast.tuning.memory
    for name in sorted(streams, key=lambda name: (streams[name].last_seen, name)):
        if cast.header.clock - streams[name].last_seen > limits.idle_seconds or len(streams) > 0.9 * limits.streams:
            writer.retire(list(cast.window(name)))
            writer.arrivals.close_stream(name)
