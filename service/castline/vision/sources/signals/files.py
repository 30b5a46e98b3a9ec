"""Follows a file's signals, and puts them on the clock that its decoded pictures set."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import av
from av.container import InputContainer
from av.stream import Discard

from castline.vision.sources.clock import MAX_JITTER, Clock
from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.opening import Open
from castline.vision.sources.programmes import Choice
from castline.vision.sources.signals.listener import Listener
from castline.vision.sources.signals.sections import Readable, hidden_cue_streams, with_hidden_cues
from castline.vision.sources.signals.signals import Signals

MAX_HELD_PACKETS = 2000
SUBTITLES_AHEAD_SECONDS = 5


class FileSignals:
    """Packets are ahead of the clock, so at the start and after a jump they wait until it has got there too."""

    def __init__(self, signals: Signals, container: InputContainer, choice: Choice, clock: Clock, aired: float) -> None:
        signals.clear()
        self._listener = Listener(signals)
        self._listener.tune(choice)
        self._path, self._clock, self._aired = Path(container.name), clock, aired
        self._video, self._tick = choice.video, float(choice.video.time_base or 0)
        self._held: deque[AnyPacket] | None = deque(maxlen=MAX_HELD_PACKETS)
        self._first = self._highest = math.nan  # Of the timestamps since the last jump.
        self._hidden = {pid: each for pid, each in hidden_cue_streams(container).items() if each in choice.others}
        self._raw: Readable | None = None
        self._subtitles: Iterator[AnyPacket] = iter(())
        self._subtitled_until = -math.inf

    @contextmanager
    def opened(self, open_again: Open) -> Iterator[Self]:
        """Subtitles are read apart: one may be stored after its pictures, or before the place of a resumption."""
        with ExitStack() as stack:
            if self._hidden:
                self._raw = stack.enter_context(self._path.open("rb"))
            if track := self._listener.track:
                self._subtitles = _only(track.index, stack.enter_context(open_again())[0])
            yield self

    def overheard(self, packets: Iterator[AnyPacket]) -> Iterator[AnyPacket]:
        for packet in with_hidden_cues(packets, self._raw, self._hidden) if self._raw else packets:
            if packet.size and packet.stream is self._video:
                self._follow(packet)
                self._take(packet)
            elif packet.size and self._listener.wants(packet) and packet.stream is not self._listener.track:
                self._take(packet)
            yield packet

    def catch_up(self) -> None:
        """The clock has ticked."""
        if self._held is not None and self._first - MAX_JITTER <= self._clock.timestamp <= self._highest + MAX_JITTER:
            held, self._held = self._held, None
            for packet in held:
                self._take(packet)
        while self._held is None and self._subtitled_until < self._highest + SUBTITLES_AHEAD_SECONDS:
            if (subtitle := next(self._subtitles, None)) is None:
                self._subtitled_until = math.inf
            elif subtitle.size and subtitle.pts is not None and subtitle.time_base:
                self._subtitled_until = float(subtitle.pts * subtitle.time_base)
                self._listener.aside(subtitle)

    def finish(self) -> None:
        self._listener.finish()

    def _follow(self, packet: AnyPacket) -> None:
        if (ticks := packet.dts if packet.pts is None else packet.pts) is None:
            return
        stamp = ticks * self._tick
        if not self._clock.follows(stamp - self._highest):
            self._first = self._highest = stamp
            # Pictures that the clock never saw have no time. Cues that came among them still count.
            self._held = deque((each for each in self._held or () if each.stream is not self._video), MAX_HELD_PACKETS)
        self._highest = max(self._highest, stamp)

    def _take(self, packet: AnyPacket) -> None:
        if self._held is not None:
            if packet.stream is not self._video or not math.isnan(self._first):  # Else the video has no timestamps.
                self._held.append(packet)
        elif packet.stream is self._video:
            self._listener.picture(packet, self._tick, self._aired - self._clock.origin)
        else:
            self._listener.aside(packet)


def _only(position: int, container: InputContainer) -> Iterator[AnyPacket]:
    for stream in container.streams:
        stream.discard = Discard.default if stream.index == position else Discard.all
    with suppress(av.FFmpegError, IndexError):
        yield from container.demux(container.streams[position])
