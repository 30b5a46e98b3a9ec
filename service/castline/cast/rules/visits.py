"""A watched person's visits to one stream: runs of their tracks with no long gap. Each is announced once."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from castline.cast.state import Cast
from castline.cast.state.records import Announcements, TrackRecord
from castline.likeness.evidence import assumed

IN_TIME = attrgetter("start", "number")


class Visit(NamedTuple):
    first: float
    last: float
    opener: TrackRecord | None = None
    """Its earliest track, if the visit is new with this message."""


class Visits:
    """A working copy for one message. The latest visit to grow comes last."""

    def __init__(self, cast: Cast, person: int, stream: str) -> None:
        self._cast, self._person, self._stream = cast, person, stream
        self._limits, self._watched_after = cast.tuning.analysts, cast.notes[person].watched_after or 0
        notes = cast.notes[person]
        self._visits = [Visit(*span) for span in notes.visits.get(stream, ())]
        if (until := notes.on_air_until.get(stream)) is not None:
            self._visits.append(Visit(until, until))
        self._before = notes.announced.get(stream, Announcements())
        self._announced = [cast.tracks[key] for key in self._before.tracks if key in cast.tracks]

    def add_new(self, tracks: Iterable[TrackRecord]) -> None:
        for track in sorted(filter(self._counts, tracks), key=IN_TIME):
            self._add(track)

    def add_earlier(self, tracks: Iterable[TrackRecord]) -> None:
        """For tracks of earlier messages. One from the time of a forgotten visit may have been announced with it."""
        forgotten = self._before.forgotten_until
        self.add_new(t for t in tracks if forgotten is None or t.start - forgotten > self._limits.off_air_seconds)

    def take_away(self, tracks: list[TrackRecord]) -> None:
        """Work out again the visits that these tracks have left, since someone else's face must not hide a visit.

        One that began beyond the horizon stays as it is, for lack of its tracks.
        """
        touched = [each for each in self._visits if _holds_any(each, tracks) and _holds_any(each, self._announced)]
        self._visits = [each for each in self._visits if each not in touched]
        for first, last, _ in touched:
            near = self._cast.tracks_within(self._stream, first - 1, last + 1)  # The margin is for tracks of no length.
            self.add_earlier(track for track in near if self._is_theirs(track))

    def news(self) -> list[TrackRecord]:
        """The first track of each visit that is new, and in which no track of theirs has been announced."""
        standing = list(filter(self._is_theirs, self._announced))
        return sorted((v.opener for v in self._visits if v.opener and not _holds_any(v, standing)), key=IN_TIME)

    def spans(self) -> list[tuple[float, float]]:
        return [(first, last) for first, last, _ in self._visits[-self._limits.visits :]]

    def announcements(self, news: list[TrackRecord]) -> Announcements:
        ends = [last for _, last, _ in self._visits[: -self._limits.visits]]
        ends += [] if self._before.forgotten_until is None else [self._before.forgotten_until]
        tracks = [track.id for track in self._announced + news]
        return Announcements(tracks[-self._limits.visits :], max(ends, default=None))

    def _is_theirs(self, track: TrackRecord) -> bool:
        return self._cast.person_of(track) == self._person

    def _counts(self, track: TrackRecord) -> bool:
        return track.number > self._watched_after and assumed(track.quality) >= self._cast.tuning.quality.poor

    def _add(self, track: TrackRecord) -> None:
        gap, joined = self._limits.off_air_seconds, [Visit(track.start, track.end, track)]
        others: list[Visit] = []
        for visit in self._visits:
            (others if track.start - visit.last > gap or visit.first - track.end > gap else joined).append(visit)
        openers = [visit.opener for visit in joined if visit.opener]
        opener = min(openers, key=IN_TIME) if len(openers) == len(joined) else None
        self._visits = [*others, Visit(min(each.first for each in joined), max(each.last for each in joined), opener)]


def _holds_any(visit: Visit, tracks: Iterable[TrackRecord]) -> bool:
    return any(visit.first <= track.start <= visit.last for track in tracks)
