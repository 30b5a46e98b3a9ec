"""Reads who speaks from an HLS rendition of WebVTT, beside each segment of video."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import takewhile

import av

from castline.messages.speech import Speech
from castline.vision.sources.live.parts import NO_OTHER_INPUT, LostError
from castline.vision.sources.live.web.back_off import BackOff
from castline.vision.sources.live.web.listings import Entry, Listing, Subtitling
from castline.vision.sources.live.web.segments import Segments
from castline.vision.sources.signals.scte35 import TICKS_PER_SECOND, unwrapped
from castline.vision.sources.signals.subtitles import REMEDY, speeches_of

_START = re.compile(rb"(\xef\xbb\xbf)?WEBVTT")
_TICKS = re.compile(rb"^X-TIMESTAMP-MAP=.*MPEGTS:(\d{1,20})", re.MULTILINE)
_LOCAL = re.compile(rb"^X-TIMESTAMP-MAP=.*LOCAL:(?:(\d{1,9}):)?(\d\d):(\d\d\.\d{1,9})", re.MULTILINE)


class Subtitles:
    """Gives each segment of subtitles once, with the first video that it overlaps. It never fails the video."""

    def __init__(self, segments: Segments, note: Callable[[str], None]) -> None:
        self._segments, self._note = segments, note
        self._said: str | None = None
        self._given: tuple[Subtitling, Entry] | None = None
        self._back_off = BackOff()

    def beside(
        self, video: Entry, listing: Listing, subtitling: Subtitling, timestamp: float, *, recorded: bool
    ) -> tuple[Speech, ...]:
        """In seconds from the video's first picture, which has this timestamp."""
        speeches: list[Speech] = []
        if self._back_off.sits_out():
            return ()
        try:
            for entry in self._due(video, listing, subtitling, recorded):
                self._given = subtitling, entry
                content = self._segments.text(entry, live=not recorded)
                if content.strip() and not _START.match(content):
                    raise LostError(f"they are not WebVTT; {REMEDY}")
                speeches += _speeches(content, _first_picture(content, timestamp, video.offset if recorded else None))
                self._say(f"reading names from the subtitles {subtitling.name}")
                self._back_off.succeed()
        except LostError as loss:
            self._say(f"the subtitles {subtitling.name} cannot be read: {loss}")
            self._back_off.fail()
        return tuple(speeches)

    def _due(self, video: Entry, listing: Listing, subtitling: Subtitling, recorded: bool) -> list[Entry]:
        if not subtitling.track:
            raise LostError(f"Castline does not read those of MPEG-DASH; {REMEDY}")
        own = subtitling.track.in_step_with(listing)
        if not own.entries:
            return []
        start, unread = own.offset_beside(video, listing, recorded=recorded), 0
        if self._given:
            unread = own.index_of(self._given[1], own=self._given[0] is subtitling, recorded=recorded) + 1
        begun = takewhile(lambda entry: entry.offset < start + video.seconds, own.entries[unread:])
        return [entry for entry in begun if entry.offset + entry.seconds > start - video.seconds and not entry.is_gap]

    def _say(self, text: str) -> None:
        if text != self._said:
            self._said = text
            self._note(text)


def _first_picture(content: bytes, timestamp: float, into_recording: float | None) -> float:
    """Its time as the cues count. A recording's that do not say otherwise count from its start, as in players."""
    ticks, local = _TICKS.search(content), _LOCAL.search(content)
    if not (ticks and local):
        return timestamp if into_recording is None else into_recording
    hours, minutes, seconds = map(float, local.groups(b"0"))
    return timestamp - int(ticks[1]) / TICKS_PER_SECOND + hours * 3600 + minutes * 60 + seconds


def _speeches(content: bytes, origin: float) -> Iterator[Speech]:
    with suppress(av.FFmpegError), av.open(BytesIO(content), "r", "webvtt", options=NO_OTHER_INPUT) as cues:
        for cue in cues.demux():
            for start, end, speaker in speeches_of(cue, -origin):
                yield Speech(unwrapped(start), unwrapped(start) + end - start, speaker)
