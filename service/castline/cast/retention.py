"""Step 4, retire: the cast's clock, and what leaves the window or the cast as it runs."""

from itertools import islice

from castline.cast.records import Stream
from castline.cast.roster import Roster
from castline.cast.state import State
from castline.messages import Shot
from castline.settings import Settings

WINDOW_APPEARANCES = 256
MAX_PIECES = 64
"""A longer appearance retires, and its next piece continues it, so that no record grows without end."""
IDLE_SECONDS = 3 * 3600.0
MAX_STEP = 3600.0
SEAM_SECONDS = 0.1
"""Shots this far apart have no gap between them: a producer may end a shot at its last frame's start."""
PASSER_BY_SHARE = 1 / 3
MAX_STREAMS = 2000
EXPIRE_AT_ONCE = 500


def advance_clock(state: State, settings: Settings, shot: Shot) -> tuple[Stream, float]:
    """Count the time that the shot adds to its stream. A leap counts for little, since it may be a wrong clock.

    Also returns where the unbroken run of shots began that this one ends.
    """
    header = state.header
    stream = state.streams.get(shot.stream) or Stream(shot.start, header.clock, header.clock, shot.start)
    step, max_step = shot.end - stream.watermark, min(MAX_STEP, settings.retention / 100)
    follows_on = step > 0 and stream.since <= shot.start <= stream.watermark + SEAM_SECONDS
    since = stream.since if follows_on else shot.start
    if step > 0 or step < -MAX_STEP:  # Far behind the watermark is no late shot: the clock was set back.
        stream.watermark, stream.since = shot.end, since
    stream.clock += min(max(step, 0.0), max_step)
    header.clock = stream.last_seen = max(header.clock, stream.clock)
    return state.streams.add(shot.stream, stream), since


def trim_window(roster: Roster, stream: str) -> None:
    appearances = roster.windows[stream].appearances
    roster.retire(list(islice(appearances.values(), max(0, len(appearances) - WINDOW_APPEARANCES))))
    roster.retire([appearance for appearance in appearances.values() if len(appearance.tracks) >= MAX_PIECES])


def forget(roster: Roster, settings: Settings) -> None:
    """Let go of old tracks, idle streams and absent people."""
    state, header = roster.state, roster.state.header
    for track in roster.ledger.past_horizon():
        if appearance := state.appearances.get(track.appearance):
            roster.retire([appearance])
    if header.clock >= header.swept_at + min(MAX_STEP, settings.retention / 100) or len(state.streams) > MAX_STREAMS:
        _close_idle_streams(roster)
        absent = sorted(
            person.id
            for person in state.people.values()
            if header.clock - person.last_seen > settings.retention * (1 if person.listed else PASSER_BY_SHARE)
            and not ((said := roster.curation.said(person.id)).name or said.watched)
        )
        for person in absent[:EXPIRE_AT_ONCE]:
            roster.expire(person)
        if len(absent) <= EXPIRE_AT_ONCE:
            header.swept_at = header.clock


def _close_idle_streams(roster: Roster) -> None:
    streams, clock = roster.state.streams, roster.state.header.clock
    for name in sorted(streams, key=lambda name: (streams[name].last_seen, name)):
        if clock - streams[name].last_seen > IDLE_SECONDS or len(streams) > 0.9 * MAX_STREAMS:
            roster.retire(list(roster.windows[name].appearances.values()))
            del roster.windows[name]
            streams.drop(name)
