"""Finds the sound that goes with each segment of video, where it comes in segments of its own."""

from collections.abc import Callable

from av.container import InputContainer

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web.back_off import BackOff
from castline.vision.sources.live.web.listings import Entry, Listing, Track
from castline.vision.sources.live.web.segments import Segments


class Sound:
    """Gives each segment of sound once, with the video during which its middle falls. It never fails the video."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._given: tuple[Track, Entry] | None = None
        self._back_off = BackOff()  # Each try at sound that keeps failing holds the video up.

    def beside(
        self, video: Entry, listing: Listing, track: Track, segments: Segments, *, recorded: bool
    ) -> InputContainer | None:
        if self._back_off.sits_out():
            return None
        try:
            if not (entries := self._due(video, listing, track, recorded)):
                return None
            self._given = track, entries[-1]
            sound = segments.sound(entries, live=not recorded)
        except LostError as loss:
            if not self._back_off.failures:
                self._note(f"its sound is lost, and the recording goes on without until it is back: {loss}")
            self._back_off.fail()
            return None
        self._back_off.succeed()
        return sound

    def _due(self, video: Entry, listing: Listing, track: Track, recorded: bool) -> list[Entry]:
        sound = track.in_step_with(listing)
        if not sound.entries:
            return []
        start = sound.offset_beside(video, listing, recorded=recorded)
        unheard, earliest = 0, start
        if self._given:
            unheard = sound.index_of(self._given[1], own=self._given[0] is track, recorded=recorded) + 1
            earliest -= video.seconds  # Sound that was listed late is still wanted.
        is_last = listing.ended and video is listing.entries[-1]
        due = []
        for entry in sound.entries[unheard:]:
            middle = entry.offset + entry.seconds / 2
            if middle >= start + video.seconds and not (is_last and entry.offset < start + video.seconds + 1):
                break
            if entry.offset + entry.seconds * 0.9 > earliest and not entry.is_gap:
                due.append(entry)
        # One container has one init section: the rest waits for the next video.
        return [entry for entry in due if _same_init(entry, due[0])]


def _same_init(one: Entry, other: Entry) -> bool:
    return (one.init and (one.init.url, one.init.span)) == (other.init and (other.init.url, other.init.span))
