"""Decodes a file from any time on, and steps over its damage."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace
from threading import Event
from typing import NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags

from castline.vision.pictures.frames import MAX_FRAME_SECONDS, Frame
from castline.vision.sources.clock import Clock
from castline.vision.sources.decode import AnyPacket, Decoder, Packet
from castline.vision.sources.opening import Open
from castline.vision.sources.programmes import Choice
from castline.vision.sources.seeking import Approach, LostError, Seeker
from castline.vision.sources.signals.files import FileSignals
from castline.vision.sources.signals.signals import Signals

MAX_STEP_SECONDS = 3600
MAX_BROADCAST_STEP_SECONDS = 10
"""In a format that may be spliced, such as MPEG-TS, a longer step is a jump in the timestamps and not lost time."""
MAX_SHORTFALL_SECONDS = 1
LEAD_SECONDS, LONG_LEAD_SECONDS = 1.5, 30
"""Sound may be stored up to the first ahead of its picture. Some key frames take long to make a whole picture."""


class StoppedError(Exception):
    """Raised even on the way to the first frame, which may be long."""


class Sound(NamedTuple):
    codec: av.AudioCodecContext
    packet: AnyPacket
    time: float | None


class Reading:
    """A file's frames from `since` on, with the times that they have in a read from the start.

    Those count from `aired`. With `hasty`, a long transport stream is sampled on the way there, and not read.
    """

    def __init__(
        self,
        open_file: Open,
        aired: float,
        since: float,
        *,
        every: bool,
        with_sound: bool = False,
        hasty: bool = False,
        stopped: Event | None = None,
        signals: Signals | None = None,
    ) -> None:
        self._open, self._every, self._with_sound, self._hasty = open_file, every, with_sound, hasty
        self._aired, self._since = round(aired, 3), round(since, 3)
        self._stopped = stopped or Event()
        self._signals = signals
        self.end: float | None = None
        """That of the last frame that was decoded, even if it was too early."""

    @property
    def broke_off(self) -> bool:
        return self._pass.broke_off

    def frames(self) -> Generator[Frame, None, None]:
        """They cover the time without gaps, in short spans."""
        if self._since > self._aired:
            near, far = (Approach(lead, seeks=True, hops=self._hasty) for lead in (LEAD_SECONDS, LONG_LEAD_SECONDS))
            for approach in near, far, Approach(LONG_LEAD_SECONDS):
                try:
                    yield from self._frames(approach)
                    return
                except LostError:  # It comes before any frame does.
                    continue
        yield from self._frames(None)

    def sounds(self) -> list[Sound]:
        """The packets of sound that came with the frames so far."""
        return [
            each if each.time is None else each._replace(time=self._aired + each.time) for each in self._pass.sounds()
        ]

    def _frames(self, approach: Approach | None) -> Iterator[Frame]:
        with self._open() as (container, choice), ExitStack() as stack:
            wanted = choice if self._with_sound else choice._replace(sound=None)
            self._pass = _Pass(container, wanted, self._since - self._aired, self._every, self._stopped)
            if signals := self._signals:
                follower = FileSignals(signals, container, choice, self._pass.clock, self._aired)
                self._pass.signals = stack.enter_context(follower.opened(self._open))
            seeker = approach and Seeker(self._open, container, choice.video, self._pass.clock, approach)
            for whole in self._pass.frames(seeker):
                for frame in whole.in_short_spans():
                    start, self.end = round(self._aired + frame.start, 3), round(self._aired + frame.end, 3)
                    if self.end > self._since:
                        yield replace(frame, start=max(start, self._since), end=self.end)


class _Pass:
    """One go at the open file, in seconds from its first frame."""

    def __init__(self, container: InputContainer, choice: Choice, since: float, every: bool, stopped: Event) -> None:
        self._container, self._stream, self._since = container, choice.video, since
        self._stopped = stopped
        self._sound_index = choice.sound.index if choice.sound else None
        self._sound_codec: av.AudioCodecContext | None = choice.sound.codec_context if choice.sound else None
        self._decoder = Decoder(choice.video, every=every)
        self._broadcast = bool(container.format.flags & cast(int, Flags.ts_discont.value))
        self._heard: list[tuple[AnyPacket, float]] = []  # Each with the time of the frame that came out next.
        self._just_heard: list[AnyPacket] = []
        self._shown: Frame | None = None
        self._is_after_skip = False
        max_step = MAX_BROADCAST_STEP_SECONDS if self._broadcast else MAX_STEP_SECONDS
        self.clock = Clock(self._decoder.frame_seconds, max_step)
        self.broke_off = False
        self.signals: FileSignals | None = None

    def frames(self, seeker: Seeker | None) -> Iterator[Frame]:
        """Each picture lasts until the next. A stretch that was lost to damage is blank."""
        for picture in self._pictures(seeker):
            if (start := self.clock.tick(self._decoder.timestamp(picture))) is None:
                continue
            if self._is_after_skip and start > self._since:
                raise LostError
            self._is_after_skip = False
            self._note_sound(start)
            if self.signals:
                self.signals.catch_up()
            if shown := self._shown:
                # Broadcast formats never pause. Elsewhere a gap is a variable frame rate, unless damage came with it.
                if start - shown.end > MAX_FRAME_SECONDS and (self._broadcast or self._decoder.met_damage):
                    yield shown
                    shown = replace(shown, picture=blank(shown.picture.width, shown.picture.height), start=shown.end)
                yield replace(shown, end=start)
            self._shown = self._decoder.frame(picture, start)
        if self._is_after_skip:
            raise LostError
        if self.signals:
            self.signals.finish()
        if self._shown:
            self._note_sound(self._shown.end)
            yield self._shown

    def sounds(self) -> Iterator[Sound]:
        if codec := self._sound_codec:
            for packet, about in self._heard:
                if packet.pts is None or not packet.time_base:
                    yield Sound(codec, packet, None)
                elif (time := self.clock.time_of(float(packet.pts * packet.time_base), about=about)) is not None:
                    yield Sound(codec, packet, time)

    def _note_sound(self, now: float) -> None:
        if now > self._since - LONG_LEAD_SECONDS:
            self._heard += [(packet, now) for packet in self._just_heard]
        self._just_heard.clear()

    def _pictures(self, seeker: Seeker | None) -> Iterator[av.VideoFrame]:
        for packet in seeker.needed(self._packets(), self._since) if seeker else self._packets():
            if packet is None:
                yield from self._decoder.pictures(None)
                self._stream.codec_context.flush_buffers()
                self.clock.skip()
                self._shown, self._is_after_skip = None, True
            elif packet.stream.index == self._sound_index:
                self._just_heard.append(packet)
            else:
                yield from self._decoder.pictures(cast(Packet, packet))
        yield from self._decoder.pictures(None)

    def _packets(self) -> Iterator[AnyPacket]:
        wanted = {self._stream.index, self._sound_index}
        reached = 0.0  # By any stream, as the sound may outlast the picture.
        packets = self._container.demux()
        try:
            for packet in self.signals.overheard(packets) if self.signals else packets:
                if self._stopped.is_set():
                    raise StoppedError
                if not self._broadcast and packet.pts is not None and packet.time_base:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.size and packet.stream.index in wanted:
                    yield packet
        except av.FFmpegError:
            self.broke_off = True
        except IndexError:
            pass  # PyAV raises this at the end of a file in which a new stream appeared.
        if reached and self._container.duration:
            self.broke_off |= self._container.duration / av.time_base - reached > MAX_SHORTFALL_SECONDS


def blank(width: int, height: int) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.zeros((height, width, 3), np.uint8), format="bgr24")
