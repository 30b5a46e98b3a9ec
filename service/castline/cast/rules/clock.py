"""The cast's clock: how much time its shots show to have passed, in whatever order they come.

Shots that lie far apart on one clock belong to different periods. The latest period is the present. An earlier one is
a backlog for as long as a later one moves, and is taken for a clock that was set back once it has run on alone.
"""

from typing import NamedTuple

from msgspec.structs import replace

from castline.cast.state import Cast
from castline.cast.state.records import Period, Stream
from castline.messages import Shot
from castline.tuning import Clock

LIVE_FROM = 1e9
"""Later times are Unix time, which all live streams share. Each file has a clock of its own."""


class Tick(NamedTuple):
    """The clocks after a shot: its stream's record, and the three fields of the cast's header."""

    stream: Stream
    periods: list[Period]
    clock: float
    allowance: float
    since: float
    """Where the unbroken run of shots began that this one ends."""


def longest_step(cast: Cast) -> float:
    return min(cast.tuning.clock.longest_step, cast.retention / 100)


def tick(cast: Cast, shot: Shot, tracks: int) -> Tick:
    """Count the time and the new tracks that the shot adds to its stream and its cast."""
    header, limits, max_step = cast.header, cast.tuning.clock, longest_step(cast)
    stream = cast.streams.get(shot.stream) or Stream(shot.start, header.clock, header.clock, shot.start)
    own, shared = list(stream.periods) or [Period(stream.watermark, stream.since)], list(header.periods)
    if not shared:
        latest = max((other.watermark for other in cast.streams.values()), default=shot.start)
        shared = [Period(latest, latest)]
    gained, since = _follow(own, shot, max_step, limits)
    allowance = header.allowance + _follow(shared, shot, max_step, limits)[0]
    # The cast follows the stream only as far as time has passed for all streams: this one's shots may all be late.
    is_more_of_a_file = shot.end < LIVE_FROM and gained <= shot.end - shot.start + limits.file_gap_seconds
    furthest = header.clock + allowance + (gained if is_more_of_a_file else 0.0)
    clock = max(header.clock, min(stream.clock + gained, furthest))
    stream = replace(
        stream,
        watermark=own[0].watermark,
        since=own[0].since,
        clock=stream.clock + gained,
        last_seen=clock,
        periods=own,
        fresh_tracks=stream.fresh_tracks + tracks,
    )
    return Tick(stream, shared, clock, max(0.0, allowance - (clock - header.clock)), since)


def _follow(periods: list[Period], shot: Shot, max_step: float, limits: Clock) -> tuple[float, float]:
    """Move the shot's period on, in a list of the caller's own. Returns the seconds gained, and where its run began."""
    period = periods[0]
    if len(periods) == 1 and period.watermark < shot.end and not period.balance:  # As for most shots.
        periods[0] = Period(shot.end, since := _run_since(period, shot, limits))
        return min(shot.end - period.watermark, max_step), since
    rank = _rank_of(periods, shot, limits)
    period = periods[rank]
    step, gap = shot.end - period.watermark, shot.start - period.watermark
    if step <= 0:
        return 0.0, shot.start
    since = _run_since(period, shot, limits)
    periods[rank] = replace(period, watermark=shot.end, since=since)
    while rank and periods[rank - 1].watermark <= shot.end:  # A clock that was set back has passed its old place.
        rank -= 1
        del periods[rank]
    return _count(periods, rank, min(step, max_step), max_step, limits, leaps=gap > limits.longest_step), since


def _run_since(period: Period, shot: Shot, limits: Clock) -> float:
    return period.since if period.since <= shot.start <= period.watermark + limits.seam_seconds else shot.start


def _rank_of(periods: list[Period], shot: Shot, limits: Clock) -> int:
    """Find the shot's period, or open one."""
    for rank in range(len(periods) - 1, -1, -1):
        if shot.start - limits.pause_seconds <= periods[rank].watermark < shot.end:
            return rank
    for rank, period in enumerate(periods):
        if shot.end >= period.watermark - limits.longest_step:
            return rank
    if len(periods) == limits.periods:
        del periods[min(range(1, limits.periods), key=lambda rank: periods[rank].trust)]
    periods.append(Period(shot.start, shot.start, min(0.0, periods[-1].balance)))
    return len(periods) - 1


def _count(periods: list[Period], rank: int, step: float, max_step: float, limits: Clock, *, leaps: bool) -> float:
    """Periods run side by side and not one after another, so the clock gains only what puts one ahead of it."""
    period, gained = periods[rank], 0.0
    # A leap may be a wild timestamp, so it proves nothing about the periods before it.
    balance = (max(period.balance, 0.0) if leaps else period.balance) + step
    trust = period.trust + min(step / max_step, 1 / limits.shots_to_trust)
    periods[rank] = replace(period, balance=balance, trust=trust)
    if balance > 0 and (rank == 0 or trust >= 1):
        gained = balance
        periods[:] = [replace(each, balance=max(each.balance - gained, -limits.longest_debt)) for each in periods]
    for other in range(1, rank) if leaps else range(rank + 1, len(periods)):
        periods[other] = replace(periods[other], balance=min(0.0, periods[rank].balance), trust=0.0)
    return gained
