"""Keeps a recording's sound in step with its pictures.

The pictures are put on the feed's time by an offset, which changes where the sender's timestamps jump. Sound is sent a
little before or after its pictures, so around a jump it cannot simply take the latest offset. Each sample takes that of
the stretch of pictures that its timestamp falls in.
"""

import math
from collections import deque
from dataclasses import dataclass

from castline.vision.sources.live.remux import Sample

MAX_SKEW_SECONDS = 4
"""How far ahead of its pictures, or behind them, sound may be sent."""
MAX_DRIFT_SECONDS = 0.02
MAX_STRETCHES, MAX_SAMPLES = 100, 10_000


@dataclass
class _Stretch:
    offset: float
    start: float
    end: float


class Soundtrack:
    def __init__(self) -> None:
        self._stretches: deque[_Stretch] = deque(maxlen=MAX_STRETCHES)
        self._fresh: deque[Sample] = deque(maxlen=MAX_SAMPLES)
        self._heard: deque[tuple[Sample, float]] = deque(maxlen=MAX_SAMPLES)
        """Each with the feed's time of the picture that came next."""
        self._now = -math.inf

    def add(self, sample: Sample) -> None:
        self._fresh.append(sample)

    def follow(self, picture: Sample, offset: float) -> None:
        if not self._stretches or abs(offset - self._stretches[-1].offset) > MAX_DRIFT_SECONDS:
            self._stretches.append(_Stretch(offset, picture.shown, picture.shown))
        stretch, self._now = self._stretches[-1], picture.shown
        stretch.start = min(stretch.start, picture.shown)
        stretch.end = max(stretch.end, picture.shown + picture.seconds)
        self._date_fresh()

    def has_passed(self, time: float) -> bool:
        """Whether no more sound is to come from before this time of the feed."""
        latest = self._placed(*self._heard[-1]) if self._heard else None
        return self._now > time + MAX_SKEW_SECONDS or (latest is not None and latest.shown >= time)

    def between(self, start: float, end: float) -> list[Sample]:
        """On the feed's time, and in order. What lies before `end` is forgotten."""
        self._date_fresh()
        heard, taken = list(self._heard), list[Sample]()
        self._heard.clear()
        for sample, heard_at in heard:
            placed = self._placed(sample, heard_at)
            if placed and placed.shown < end:
                if placed.shown >= (taken[-1].shown + taken[-1].seconds / 2 if taken else start):
                    taken.append(placed)
            elif heard_at > end - MAX_SKEW_SECONDS:
                self._heard.append((sample, heard_at))
        return taken

    def _date_fresh(self) -> None:
        self._heard.extend((sample, self._now) for sample in self._fresh)
        self._fresh.clear()

    def _placed(self, sample: Sample, heard_at: float) -> Sample | None:
        times = (
            time
            for stretch in self._stretches
            if stretch.start <= (time := sample.shown + stretch.offset) < stretch.end
            and abs(time - heard_at) <= MAX_SKEW_SECONDS
        )
        nearest = min(times, key=lambda time: abs(time - heard_at), default=None)
        return None if nearest is None else sample._replace(shown=nearest, decoded=nearest)
