"""Which tracks of a stream are on screen together, counted without making their pairs."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from castline.cast.state.records import TrackRecord
from castline.messages import Track
from castline.tuning import Crowds

EDGE_SECONDS = 0.001
"""Widens a span so that it takes in tracks of no length at its edges."""

_END = attrgetter("end")

Times = NDArray[np.float64]
Counts = NDArray[np.intp]


class Spans:
    """Two spans overlap when each starts before the other ends, so one of no length overlaps only those around it."""

    def __init__(self, tracks: Sequence[Track | TrackRecord]) -> None:
        self.starts: Times = np.array([track.start for track in tracks], float)
        self.ends: Times = np.array([track.end for track in tracks], float)

    def overlapping(self, start: float, end: float) -> NDArray[np.bool_]:
        return (self.starts < end) & (self.ends > start)

    def overlap_counts(self, starts: Times, ends: Times) -> Counts:
        """How many of these spans overlap each of the given ones."""
        begun, over = np.sort(self.starts).searchsorted(ends), np.sort(self.ends).searchsorted(starts, "right")
        counts: Counts = begun - over + (starts == ends) * self._lengthless_at(starts)
        return counts

    def on_screen(self, instants: Times) -> Counts:
        """Spans of no length count only inside another, since they do not overlap each other."""
        begun, over = (np.sort(edges).searchsorted(instants, "right") for edges in (self.starts, self.ends))
        around = self.overlap_counts(instants, instants)
        counts: Counts = np.maximum(begun - over, around + (around > 0) * self._lengthless_at(instants))
        return counts

    def touch(self, instants: Times) -> NDArray[np.bool_]:
        """Whether each instant is in one of the spans, or is one."""
        return self.on_screen(instants) + self._lengthless_at(instants) > 0

    def _lengthless_at(self, instants: Times) -> Counts:
        points = np.sort(self.starts[self.starts == self.ends])
        counts: Counts = points.searchsorted(instants, "right") - points.searchsorted(instants)
        return counts


class Overlaps:
    """How a shot's new tracks lie among each other and among the stream's earlier ones."""

    def __init__(self, tracks: list[Track], nearby: list[TrackRecord], crowds: Crowds) -> None:
        """`nearby` holds at least the earlier tracks on screen with them."""
        self.earlier, self.is_crowd, self.peak, self.peak_at = nearby, False, 0, 0.0
        self._are_few = len(tracks) + len(nearby) <= min(crowds.most_on_screen, crowds.on_screen)
        if self._are_few:
            return
        new, old = Spans(tracks), Spans(nearby)
        with_old = new.overlap_counts(old.starts, old.ends)
        self.earlier = [nearby[index] for index in np.flatnonzero(with_old).tolist()]
        every = Spans([*tracks, *nearby])
        on_screen = every.on_screen(every.starts) * new.touch(every.starts)
        self.peak, self.peak_at = int(on_screen.max()), float(every.starts[on_screen.argmax()])
        pairs = with_old.sum() + (new.overlap_counts(new.starts, new.ends) - (new.starts < new.ends)).sum() // 2
        self.is_crowd = self.peak > crowds.on_screen or bool(pairs > crowds.pairs)

    def pairs(self, records: list[TrackRecord]) -> Iterator[tuple[TrackRecord, TrackRecord]]:
        """Each new track's record, with each that overlaps it and came before it."""
        if len(every := self.earlier + records) < 2:
            return
        every.sort(key=_END)
        spans = None if self._are_few else Spans(every)
        for track in records:
            near = [every[n] for n in np.flatnonzero(spans.overlapping(track.start, track.end))] if spans else every
            for other in near:
                if other.number < track.number and other.start < track.end and track.start < other.end:
                    yield track, other
