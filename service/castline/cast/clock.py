"""The cast's clock: how much time its shots show to have passed, in whatever order they come.

Shots that lie far apart on one clock belong to different periods. The latest period is the present. An earlier one is
a backlog for as long as a later one moves, and is taken for a clock that was set back once it has run on alone.
"""

from castline.cast.records import Header, Period, Stream
from castline.cast.state import State
from castline.messages import Shot
from castline.settings import Settings

MAX_STEP = 3600.0
"""The most that one shot adds. A shot further than this behind a period is not part of it."""
SEAM_SECONDS = 0.1
"""Shots this far apart have no gap between them: a producer may end a shot at its last frame's start."""
PAUSE_SECONDS = 60.0
"""A shot that starts so soon after a period's watermark continues it, however near a later period is."""
MAX_PERIODS = 8
SHOTS_TO_TRUST = 16
"""An earlier period counts once it has run for the longest step, in so many shots or more: a leap proves little."""
MAX_DEBT = 3 * 3600.0
"""The clock stands for at most this long to make up for a backlog that it took for the present."""
LIVE_FROM = 1e9
"""Later times are Unix time, which all live streams share. Each file has a clock of its own."""
FILE_GAP_SECONDS = 300.0
"""A file's longer gaps count only where they are new to the whole cast."""


def longest_step(settings: Settings) -> float:
    return min(MAX_STEP, settings.retention / 100)


def advance_clock(state: State, settings: Settings, shot: Shot) -> tuple[Stream, float]:
    """Count the time that the shot adds to its stream and its cast.

    Also returns where the unbroken run of shots began that this one ends.
    """
    header, max_step = state.header, longest_step(settings)
    stream = state.streams.get(shot.stream) or Stream(shot.start, header.clock, header.clock, shot.start)
    if not stream.periods:
        stream.periods = [Period(stream.watermark, stream.since)]
    if not header.periods:
        latest = max((other.watermark for other in state.streams.values()), default=shot.start)
        header.periods = [Period(latest, latest)]
    gained, since = _follow(stream.periods, shot, max_step)
    stream.clock += gained
    stream.watermark, stream.since = stream.periods[0].watermark, stream.periods[0].since
    header.allowance += _follow(header.periods, shot, max_step)[0]
    is_more_of_a_file = shot.end < LIVE_FROM and gained <= shot.end - shot.start + FILE_GAP_SECONDS
    _catch_up(header, stream, gained if is_more_of_a_file else 0.0)
    return state.streams.add(shot.stream, stream), since


def _catch_up(header: Header, stream: Stream, at_least: float) -> None:
    """Follow the stream's clock as far as time has passed for the whole cast: its own shots may all be late."""
    clock = max(header.clock, min(stream.clock, header.clock + header.allowance + at_least))
    header.allowance = max(0.0, header.allowance - (clock - header.clock))
    header.clock = stream.last_seen = clock


def _follow(periods: list[Period], shot: Shot, max_step: float) -> tuple[float, float]:
    """Move the shot's period on. Returns the seconds that have passed, and where the shot's unbroken run began."""
    period = periods[0]
    if len(periods) == 1 and shot.start == period.watermark < shot.end and not period.balance:  # As for most shots.
        step, period.watermark = shot.end - period.watermark, shot.end
        return min(step, max_step), period.since
    rank = _rank_of(periods, shot)
    period = periods[rank]
    step, gap = shot.end - period.watermark, shot.start - period.watermark
    if step <= 0:
        return 0.0, shot.start
    if not period.since <= shot.start <= period.watermark + SEAM_SECONDS:
        period.since = shot.start
    period.watermark = shot.end
    while rank and periods[rank - 1].watermark <= shot.end:  # A clock that was set back has passed its old place.
        rank -= 1
        del periods[rank]
    return _count(periods, rank, min(step, max_step), max_step, leaps=gap > MAX_STEP), period.since


def _rank_of(periods: list[Period], shot: Shot) -> int:
    """Find the shot's period, or open one."""
    for rank in range(len(periods) - 1, -1, -1):
        if shot.start - PAUSE_SECONDS <= periods[rank].watermark < shot.end:
            return rank
    for rank, period in enumerate(periods):
        if shot.end >= period.watermark - MAX_STEP:
            return rank
    if len(periods) == MAX_PERIODS:
        del periods[min(range(1, MAX_PERIODS), key=lambda rank: periods[rank].trust)]
    periods.append(Period(shot.start, shot.start, min(0.0, periods[-1].balance)))
    return len(periods) - 1


def _count(periods: list[Period], rank: int, step: float, max_step: float, *, leaps: bool) -> float:
    """Periods run side by side and not one after another, so the clock gains only what puts one ahead of it."""
    period, gained = periods[rank], 0.0
    # A leap may be a wild timestamp, so it proves nothing about the periods before it.
    period.balance = (max(period.balance, 0.0) if leaps else period.balance) + step
    period.trust += min(step / max_step, 1 / SHOTS_TO_TRUST)
    if period.balance > 0 and (rank == 0 or period.trust >= 1):
        gained = period.balance
        for other in periods:
            other.balance = max(other.balance - gained, -MAX_DEBT)
    for other in periods[1:rank] if leaps else periods[rank + 1 :]:
        other.balance, other.trust = min(0.0, period.balance), 0.0
    return gained
