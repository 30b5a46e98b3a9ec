"""The recent tracks and shots, without their faces: enough to notice a repeat and to find what overlaps."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict, deque
from collections.abc import Iterable
from hashlib import blake2b
from itertools import islice
from operator import attrgetter

from castline.cast.state.records import TrackRecord
from castline.messages import Shot

_END, _NUMBER = attrgetter("end"), attrgetter("number")


def digest_of(shot: Shot) -> bytes:
    return blake2b(f"{shot.stream}\n{shot.id}\n{shot.start}".encode(), digest_size=12).digest()


class Timeline:
    """One stream's tracks, in order of their end."""

    def __init__(self) -> None:
        self.tracks: list[TrackRecord] = []
        self._longest = 0.0

    def add(self, track: TrackRecord) -> None:
        insort(self.tracks, track, key=_END)
        self._longest = max(self._longest, track.end - track.start)

    def remove_oldest(self, track: TrackRecord) -> None:
        del self.tracks[bisect_left(self.tracks, track.end, key=_END)]

    def overlapping(self, start: float, end: float) -> list[TrackRecord]:
        first = bisect_right(self.tracks, start, key=_END)
        last = bisect_right(self.tracks, end + self._longest + 1, lo=first, key=_END)
        return [track for track in self.tracks[first:last] if track.start < end]


class Ledger:
    def __init__(self, digests: Iterable[bytes], tracks: Iterable[TrackRecord]) -> None:
        self.digests = set(digests)
        self._arrivals: deque[TrackRecord] = deque()
        self._timelines: defaultdict[str, Timeline] = defaultdict(Timeline)
        self._pieces: defaultdict[str, list[TrackRecord]] = defaultdict(list)
        for track in sorted(tracks, key=_NUMBER):
            self.add(track)

    def has_shot(self, digest: bytes) -> bool:
        return digest in self.digests

    def pieces(self, label: str) -> list[TrackRecord]:
        """The tracks that must-links join under this label, retired or not."""
        return sorted(self._pieces.get(label, ()), key=_NUMBER)

    def piece_count(self, label: str) -> int:
        return len(self._pieces[label])

    def within(self, stream: str, start: float, end: float) -> list[TrackRecord]:
        """The tracks that overlap a span, in order of their end."""
        timeline = self._timelines.get(stream)
        return timeline.overlapping(start, end) if timeline else []

    def oldest(self, horizon: int) -> list[TrackRecord]:
        """The tracks that came before the latest `horizon`, the oldest first."""
        return list(islice(self._arrivals, max(0, len(self._arrivals) - horizon)))

    def add(self, track: TrackRecord) -> None:
        self._arrivals.append(track)
        self._timelines[track.stream].add(track)
        self._pieces[track.label].append(track)

    def relabel(self, old: str, new: str) -> None:
        self._pieces[new] += self._pieces.pop(old)

    def remove_oldest(self) -> TrackRecord:
        track = self._arrivals.popleft()
        timeline = self._timelines[track.stream]
        timeline.remove_oldest(track)
        if not timeline.tracks:
            del self._timelines[track.stream]
        self._pieces[track.label].remove(track)
        if not self._pieces[track.label]:
            del self._pieces[track.label]
        return track
