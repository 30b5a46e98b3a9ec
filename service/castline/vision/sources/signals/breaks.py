"""Turns cues, which may be repeated, withdrawn or lost, into the spans of advert breaks."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

UNENDED_SECONDS = 600
"""How long a break lasts that states no length, if its end never comes."""
MAX_SECONDS = 3600
MAX_BREAKS = 1000
SAME_SECONDS = 0.1
"""Two cues this close mean one moment."""
MAX_CORRECTION_SECONDS = 30
"""A break that is still to come may be moved so far. Beyond that it is another, as senders use an event again."""

Stretch = tuple[float, float]


class Cue(NamedTuple):
    act: Literal["start", "end", "cancel"]
    kind: str | None = None
    """Kinds nest, as advertisements do within a break, so an end is that of its own kind. With None it ends any."""
    event: str | None = None
    time: float | None = None
    """None for at once."""
    seconds: float | None = None
    returns: bool = False
    """The break is over after `seconds`. Otherwise they count only if no end is announced before they are up."""


@dataclass
class _Break:
    cue: Cue
    start: float
    ending: Cue | None = None

    @property
    def end(self) -> float:
        if self.ending and self.ending.time is not None:
            return min(self.ending.time, self.start + MAX_SECONDS)
        return self.start + min(self.cue.seconds or UNENDED_SECONDS, MAX_SECONDS)


class Breaks:
    """All times are on one clock, which is the caller's."""

    def __init__(self) -> None:
        self._breaks: deque[_Break] = deque(maxlen=MAX_BREAKS)

    def hear(self, cue: Cue, now: float) -> None:
        """`now` is minus infinity for one of a list, which comes at no time."""
        match cue.act:
            case "start":
                self._start(cue, now)
            case "end":
                self._end(cue, now if cue.time is None else cue.time, now)
            case "cancel":
                self._cancel(cue, now)

    def between(self, start: float, end: float) -> list[Stretch]:
        return united(((each.start, each.end) for each in self._breaks), start, end)

    def _start(self, cue: Cue, now: float) -> None:
        start = now if cue.time is None else cue.time
        for known in self._breaks:
            if (known.cue.kind, known.cue.event) != (cue.kind, cue.event):
                continue
            reach = MAX_CORRECTION_SECONDS if -math.inf < now < known.start else SAME_SECONDS
            if abs(start - known.start) < reach:
                known.cue, known.start = cue, start
                return
            if cue.time is None and known.start <= now < known.end - SAME_SECONDS:  # A repeat.
                return
        self._breaks.append(_Break(cue, start))

    def _end(self, cue: Cue, time: float, now: float) -> None:
        begun = [
            each for each in self._breaks if cue.kind in (None, each.cue.kind) and each.start < time - SAME_SECONDS
        ]
        running = [each for each in begun if each.end > time - SAME_SECONDS]
        latest = max(begun, key=lambda each: each.start, default=None)
        if latest and now < latest.end < time and not latest.cue.returns:
            is_correction = latest.ending and latest.ending.event == cue.event and now > latest.start
            running += [latest] if is_correction or not latest.ending else []
        # Senders often give the end an event of its own.
        for each in [each for each in running if each.cue.event == cue.event] or running:
            each.ending = cue._replace(time=time)

    def _cancel(self, cue: Cue, now: float) -> None:
        """Only what has not happened yet can be withdrawn."""
        for each in list(self._breaks):
            if each.start > now and each.cue.event == cue.event:
                self._breaks.remove(each)
            elif each.ending and each.end > now and each.ending.event == cue.event:
                each.ending = None


def united(stretches: Iterable[Stretch], start: float = -math.inf, end: float = math.inf) -> list[Stretch]:
    """Their parts within the bounds, in order, and joined where they touch."""
    joined: list[Stretch] = []
    for first, last in sorted((max(first, start), min(last, end)) for first, last in stretches if last > start):
        if first >= last:
            continue
        if joined and first <= joined[-1][1] + SAME_SECONDS:
            first, last = joined[-1][0], max(last, joined.pop()[1])
        joined.append((first, last))
    return joined
