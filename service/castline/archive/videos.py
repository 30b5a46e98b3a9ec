"""Finds the video and the latest pictures that workers have put in the media store, and lets go of the old."""

import math
import re
import time
from collections.abc import Callable, Iterable

from castline.archive.media import Media
from castline.errors import AwayError
from castline.messages.media import FRAMES, HOUR, LATEST, RECORDINGS, Names, StoredSegment, Whereabouts
from castline.settings import DAY

FRESH_SECONDS = 3
"""A page of appearances asks of each of its streams, and an object store is slow to answer."""
_A_FILE = "a file"
_OURS = re.compile(r".*/(-?\d+(_-?\d+_\d+)?|[0-9a-f]{16,32}(\.jpg)?)")


class Videos:
    def __init__(self, media: Media) -> None:
        self._media = media
        self._known: dict[str, set[str]] = {}
        self._known_since, self._is_away = -math.inf, False

    def whereabouts(self, names: Names) -> Whereabouts:
        """A worker writes them anew whenever it takes up the stream, so damaged ones count as none."""
        try:
            return Whereabouts.model_validate_json(self._media.get(names.whereabouts) or b"{}")
        except ValueError:
            return Whereabouts()

    def segments(self, names: Names, start: float, end: float) -> list[StoredSegment]:
        """Those of the recording that reach into a span of under an hour, in order."""
        hours = {names.hour(moment) for moment in (start - HOUR, start, end)}
        stored = (StoredSegment.named(name) for hour in hours for name in self._within(hour))
        return sorted((each for each in stored if each.end > start and each.start < end), key=lambda each: each.start)

    def may_have(self, names: Names, start: float, end: float) -> bool:
        """After its first hour, a recording is judged by the hour. It is False while the store is away."""

        def at_hand() -> list[str]:
            return [_A_FILE] if self.whereabouts(names).file else self._within(names.recording)

        if _A_FILE in (hours := self._lately(names.digest, at_hand)):
            return True
        if hours and (first := min(hours, key=_number)) == names.hour(end):
            return any(
                StoredSegment.named(name).start < end for name in self._lately(first, lambda: self._within(first))
            )
        return not hours.isdisjoint([names.hour(start), names.hour(end)])

    def has_latest(self, names: Names) -> bool:
        return names.latest in self._lately(LATEST, lambda: self._within(LATEST))

    def age_recordings(self, now: float, otherwise_days: float = math.inf) -> bool:
        """Each by its own `record_days`, unless a file has taken over its stream. Returns whether there may be more."""
        has_more = False
        for recording in self._within(RECORDINGS):
            days = self.whereabouts(Names(recording.rpartition("/")[2])).record_days or otherwise_days
            # The oldest hour need not be the first, since a stream's clock may start anew.
            hours = sorted(self._within(recording), key=_number)
            for ordered in hours, hours[::-1]:
                stored = self._first_filled(ordered)
                old = [name for name in stored if StoredSegment.named(name).written_at < now - days * DAY]
                self._media.delete(*old)
                has_more |= 0 < len(old) == len(stored)
        return has_more

    def age_stray_frames(self, before: float) -> bool:
        """The others went with their faces. These belong to shots that never reached the archive."""
        old = (hour for hour in self._within(FRAMES) if (_number(hour) + 1) * HOUR < before)
        stray = self._first_filled(stream for hour in old for stream in self._within(hour))
        self._media.delete(*stray)
        return bool(stray)

    def keep_latest_of(self, streams: Iterable[Names]) -> None:
        self._media.delete(*set(self._within(LATEST)) - {names.latest for names in streams})

    def _within(self, folder: str) -> list[str]:
        """Less what others have left there, such as a file manager."""
        return list(filter(_OURS.fullmatch, self._media.within(folder)))

    def _first_filled(self, folders: Iterable[str]) -> list[str]:
        """Its content. Some stores keep a folder that is empty."""
        return next(filter(None, map(self._within, folders)), [])

    def _lately(self, key: str, find: Callable[[], Iterable[str]]) -> set[str]:
        if time.monotonic() - self._known_since > FRESH_SECONDS:
            self._known, self._known_since, self._is_away = {}, time.monotonic(), False
        known = self._known
        if key not in known and not self._is_away:
            try:
                known[key] = set(find())
            except AwayError:
                self._known_since, self._is_away = time.monotonic(), True
        return known.get(key, set())


def _number(folder: str) -> int:
    return int(folder.rpartition("/")[2])
