"""The recent tracks and shots, without their faces: enough to notice a repeat and to find what overlaps."""

import math
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict, deque
from collections.abc import Iterator
from hashlib import blake2b
from operator import attrgetter

from castline.cast.overlaps import EDGE_SECONDS, Overlaps
from castline.cast.records import TrackRecord
from castline.cast.state import State
from castline.errors import MessageError
from castline.messages import Shot, Track

HORIZON = 50_000
"""A cast remembers this many tracks, and this many shots."""
MAX_ON_SCREEN = 1000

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
    def __init__(self, state: State) -> None:
        self._state = state
        self._digests = set(state.shots.values())
        self._arrivals = deque(sorted(state.tracks.values(), key=_NUMBER))
        self._timelines: defaultdict[str, Timeline] = defaultdict(Timeline)
        self._pieces: defaultdict[str, list[TrackRecord]] = defaultdict(list)
        for track in self._arrivals:
            self._index(track)

    def _index(self, track: TrackRecord) -> None:
        self._timelines[track.stream].add(track)
        self._pieces[track.label].append(track)

    def has(self, digest: bytes) -> bool:
        return digest in self._digests

    def new_tracks(self, shot: Shot) -> list[Track]:
        """The shot's tracks, less those that are here already. Raises if it cannot be taken in."""
        tracks = []
        for track in shot.tracks:
            known = self._state.tracks.get(track.id)
            if known is None:
                tracks.append(track)
            elif (known.stream, known.start, known.end) != (shot.stream, track.start, track.end):
                raise MessageError(
                    f"track id {track.id!r} is taken by a track of stream {known.stream!r} at {known.start} s; "
                    "give each track of a cast its own id, and each file one name"
                )
        return tracks

    def survey(self, stream: str, tracks: list[Track]) -> Overlaps:
        """How new tracks would lie in a stream. Raises if too many would be on screen at once."""
        start, end = math.inf, -math.inf
        for track in tracks:
            edge = EDGE_SECONDS if track.start == track.end else 0.0
            start, end = min(start, track.start - edge), max(end, track.end + edge)
        overlaps = Overlaps(tracks, self.within(stream, start, end), few=MAX_ON_SCREEN)
        if overlaps.peak > MAX_ON_SCREEN:
            raise MessageError(
                f"stream {stream!r} would have {overlaps.peak} tracks on screen at {overlaps.peak_at} s, over the "
                f"limit of {MAX_ON_SCREEN}; give times on the stream's own clock, not from the start of each shot, "
                "and give each source its own stream"
            )
        return overlaps

    def add_shot(self, digest: bytes) -> None:
        header, shots = self._state.header, self._state.shots
        header.shots += 1
        self._digests.add(shots.add(header.shots, digest))
        if header.shots > HORIZON:
            self._digests.remove(shots.drop(header.shots - HORIZON))

    def add_track(self, shot: Shot, track: Track) -> TrackRecord:
        self._state.header.tracks += 1
        number = self._state.header.tracks
        record = TrackRecord(track.id, number, shot.stream, track.start, track.end, track.quality, track.id, number)
        record.still = bool(track.still)
        self._state.tracks.add(track.id, record)
        self._arrivals.append(record)
        self._index(record)
        return record

    def pieces(self, label: str) -> list[TrackRecord]:
        """The tracks that must-links join under this label, retired or not."""
        return sorted(self._pieces.get(label, ()), key=_NUMBER)

    def join_labels(self, first: TrackRecord, second: TrackRecord) -> list[TrackRecord]:
        """Put two tracks' pieces under the label that has more, or else the older. Returns those that changed."""
        if first.label == second.label:
            return []
        kept, lost = sorted((first, second), key=lambda track: (-len(self._pieces[track.label]), track.number))
        changed = sorted(self._pieces.pop(lost.label), key=_NUMBER)
        for track in changed:
            track.label = kept.label
            self._state.tracks.touch(track.id)
        self._pieces[kept.label] += changed
        return changed

    def within(self, stream: str, start: float, end: float) -> list[TrackRecord]:
        """The tracks that overlap a span, in order of their end."""
        timeline = self._timelines.get(stream)
        return timeline.overlapping(start, end) if timeline else []

    def remembers(self, number: int) -> bool:
        """Whether the track that came as this one is within the horizon."""
        return number > self._state.header.tracks - len(self._arrivals)

    def past_horizon(self) -> Iterator[TrackRecord]:
        """Yield each track that is too old, and forget it once the caller has let go of it."""
        while len(self._arrivals) > HORIZON:
            track = self._arrivals.popleft()
            yield track
            self._state.tracks.drop(track.id)
            timeline = self._timelines[track.stream]
            timeline.remove_oldest(track)
            if not timeline.tracks:
                del self._timelines[track.stream]
            self._pieces[track.label].remove(track)
            if not self._pieces[track.label]:
                del self._pieces[track.label]
