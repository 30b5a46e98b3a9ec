"""Picks the signals out of one programme's packets."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from av.stream import Stream

from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.programmes import Choice
from castline.vision.sources.signals import scte35, subtitles
from castline.vision.sources.signals.breaks import Cue
from castline.vision.sources.signals.closed_captions import CODECS, ClosedCaptions, Screen, triples_in
from castline.vision.sources.signals.signals import Signals

MAX_CUE_DISTANCE = 3600
"""A cue whose time is further from the picture's has not been kept in step with it, and counts at once."""
MAX_EARLY_PACKETS = 100
OVERTAKEN_PICTURES = 3
MAX_LAST_PICTURE_SECONDS = 0.5


class _Heard(NamedTuple):
    """A cue, and where the pictures stood when it came."""

    cue: Cue
    now: float
    offset: float
    pictures: int


class Listener:
    """It lasts from one segment of a feed to the next, as a caption may."""

    def __init__(self, signals: Signals) -> None:
        self._signals = signals
        self._captions = ClosedCaptions()
        self._early: deque[AnyPacket] = deque(maxlen=MAX_EARLY_PACKETS)
        self.now: float | None = None
        """The latest picture's time."""
        self._offset = 0.0
        self._pictures = 0
        self._heard: deque[_Heard] = deque(maxlen=MAX_EARLY_PACKETS)
        self._is_captioned = False
        self._cues: set[Stream] = set()
        self.track: Stream | None = None
        """The subtitles that are read."""

    def tune(self, choice: Choice) -> None:
        self._cues = {stream for stream in choice.others if not subtitles.is_subtitles(stream)}
        if not self._signals.wants_subtitles:
            return
        tracks = list(filter(subtitles.is_subtitles, choice.others))
        self.track = subtitles.best_of(tracks, choice.sound.language if choice.sound else None)
        has_them_as_track = self.track and subtitles.codec_of(self.track) == subtitles.CLOSED_CAPTIONS
        self._is_captioned = choice.video.codec_context.codec.canonical_name in CODECS and not has_them_as_track
        if note := subtitles.note_on(tracks, self.track):
            self._signals.note(note)

    def wants(self, packet: AnyPacket) -> bool:
        """Whether it is one for `aside`."""
        return packet.stream in self._cues or packet.stream is self.track

    def picture(self, packet: AnyPacket, tick: float, offset: float) -> None:
        """`offset` leads from the packet's timestamps, in seconds, to the source's clock."""
        ticks = packet.dts if packet.pts is None else packet.pts
        if ticks is not None:
            self.now, self._offset = ticks * tick + offset, offset
        if self.now is None:
            return
        while self._early:
            self.aside(self._early.popleft())
        self._pictures += 1
        self._place_cues()
        if self._is_captioned:
            decoded = None if packet.dts is None else packet.dts * tick + offset
            self._show(self._captions.take(triples_in(packet), self.now, decoded))
            if self._captions.has_only_708:
                self._signals.note(f"the closed captions cannot be read, as so far all are CEA-708; {subtitles.REMEDY}")

    def aside(self, packet: AnyPacket) -> None:
        if self.now is None:
            self._early.append(packet)
        elif subtitles.is_subtitles(packet.stream):
            self._subtitle(packet)
        elif memoryview(packet)[0] == scte35.TABLE_ID:
            self._heard += [
                _Heard(cue, self.now, self._offset, self._pictures) for cue in scte35.cues_in(bytes(packet))
            ]

    def finish(self) -> None:
        """What comes next has nothing to do with what came before."""
        self._place_cues(at_last=True)
        self._show(self._captions.drained())
        if self.now is not None:
            self._signals.show(self.now + MAX_LAST_PICTURE_SECONDS, [])
        self._captions, self.now = ClosedCaptions(), None
        self._early.clear()

    def _place_cues(self, *, at_last: bool = False) -> None:
        """A cue overtakes the last pictures before it, so one with a time waits to see whether the timestamps jump."""
        while self._heard:
            cue, now, offset, pictures = self._heard[0]
            if cue.time is not None:
                if self._pictures - pictures < OVERTAKEN_PICTURES and not at_last:
                    return
                ahead = min((scte35.unwrapped(cue.time + each - now) for each in (offset, self._offset)), key=abs)
                cue = cue._replace(time=now + ahead if abs(ahead) <= MAX_CUE_DISTANCE else None)
            self._heard.popleft()
            self._signals.hear(cue, now)

    def _subtitle(self, packet: AnyPacket) -> None:
        if subtitles.codec_of(packet.stream) != subtitles.CLOSED_CAPTIONS:
            self._signals.say(subtitles.speeches_of(packet, self._offset))
        elif packet.pts is not None and packet.time_base:
            start = float(packet.pts * packet.time_base) + self._offset
            self._show(self._captions.take(bytes(packet), start, start))

    def _show(self, screens: Iterable[Screen]) -> None:
        for time, speakers in screens:
            if self._is_captioned:
                self._signals.note("reading names from the closed captions (CEA-608)")
            self._signals.show(time, speakers)
