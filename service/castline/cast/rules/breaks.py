"""Joins the advert breaks that shots signal into runs, so that one update can tell of a whole break."""

from castline.cast.state import Cast
from castline.messages import Shot

Run = tuple[float, float]


def runs_in(cast: Cast, shot: Shot) -> list[Run]:
    """The shot's breaks, in order. One that continues the stream's latest break begins where that one began."""
    latest, seam = cast.streams[shot.stream].latest_break, cast.tuning.clock.seam_seconds
    runs: list[Run] = []
    for start, end in sorted((max(each.start, shot.start), min(each.end, shot.end)) for each in shot.breaks or ()):
        if start >= end:
            continue
        if runs and start <= runs[-1][1] + seam:
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        elif latest and latest[0] <= start <= latest[1] + seam and end > latest[1]:
            runs.append((latest[0], end))
        else:
            runs.append((start, end))
    return runs
