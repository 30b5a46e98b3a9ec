"""Step 4, retire: what leaves the window or the cast as the clock runs."""

from itertools import islice

from castline.cast.clock import longest_step
from castline.cast.roster import Roster
from castline.settings import Settings

WINDOW_APPEARANCES = 256
MAX_PIECES = 64
"""A longer appearance retires, and its next piece continues it, so that no record grows without end."""
IDLE_SECONDS = 3 * 3600.0
PASSER_BY_SHARE = 1 / 3
MAX_STREAMS = 2000
EXPIRE_AT_ONCE = 500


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
    if header.clock >= header.swept_at + longest_step(settings) or len(state.streams) > MAX_STREAMS:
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
