"""Gets to a time in a file with little decoding, and keeps the clock where a read from the start would have it.

The clock runs on where the timestamps jump, so it must see the pictures at the file's start and around each jump.
Between those, packets are read and not decoded. Where a format has an index, most are not even read.
"""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import av
from av.container import InputContainer

from castline.vision.sources.clock import MAX_JITTER, Clock
from castline.vision.sources.decode import MAX_DECODER_DELAY, AnyPacket
from castline.vision.sources.opening import Open

INDEXED_FORMATS = {"mov", "matroska", "mxf", "avi"}
HOPPED_FORMATS = {"mpegts", "mpeg"}
MIN_LEAP_SECONDS = 10
MAX_HELD_PACKETS = 5000
MAX_READ_BYTES = 256 * 2**20
"""With no more than this left of a file, reading it all is quick enough, and misses nothing."""
HOP_SECONDS, MIN_HOP_BYTES = 2, 2**10


class LostError(Exception):
    """The place was overshot, or the clock may be wrong. A more careful approach will do."""


class Approach(NamedTuple):
    lead: float
    """Decoding starts at a key frame at least this many seconds early."""
    seeks: bool = False
    """By the file's index."""
    hops: bool = False
    """Where there is none, by samples of the timestamps. A jump back by less than a hop may go unseen."""


class Seeker:
    """Stands between a file and its decoder, whose pictures tick the clock."""

    def __init__(
        self, open_again: Open, container: InputContainer, stream: av.VideoStream, clock: Clock, approach: Approach
    ) -> None:
        self._open_again, self._container, self._stream = open_again, container, stream
        self._clock, self._approach = clock, approach
        self._held = _Held()
        self._first = self._highest = math.nan  # Of the timestamps since the last jump.
        self._is_clock_set = False
        self._packets_owed = 0.0  # Until the decoder has surely shown the clock that jump.
        self._position = 0
        self._no_leap_before = -math.inf

    def needed(self, packets: Iterator[AnyPacket], since: float) -> Iterator[AnyPacket | None]:
        """The packets to decode, with None where some are left out."""
        for packet in packets:
            stamp = _stamp(packet) if packet.stream.index == self._stream.index else None
            if stamp is not None:
                self._follow(packet, stamp)
            target = self._clock.origin + since
            has_arrived = self._is_clock_set and self._highest >= target
            if has_arrived or not self._is_clock_set or self._held.count > MAX_HELD_PACKETS:
                yield from self._held.released()
                yield packet
            else:
                self._held.add(packet, stamp if packet.is_keyframe else None, self._highest - self._approach.lead)
                self._leap(target - self._approach.lead)
            if has_arrived:
                yield from packets
        yield from self._held.released()

    def _follow(self, packet: AnyPacket, stamp: float) -> None:
        if self._highest == -math.inf:  # It has just leapt.
            if stamp < self._first - MAX_JITTER:
                raise LostError
        elif not self._clock.follows(stamp - self._highest):
            self._packets_owed = 0 if math.isnan(self._first) else math.inf
            self._first = self._highest = stamp
            self._is_clock_set, self._no_leap_before = False, -math.inf
        self._highest, self._position = max(self._highest, stamp), packet.pos or self._position
        self._packets_owed = min(self._packets_owed - 1, MAX_DECODER_DELAY if packet.is_keyframe else math.inf)
        if self._packets_owed <= 0 and self._first - MAX_JITTER <= self._clock.timestamp <= self._highest:
            self._is_clock_set = True

    def _leap(self, goal: float) -> None:
        if self._highest <= self._no_leap_before or goal - self._highest < MIN_LEAP_SECONDS:
            return
        container, kind = self._container, self._container.format.name.partition(",")[0]
        try:
            if self._approach.seeks and kind in INDEXED_FORMATS:
                self._no_leap_before = min(goal, self._highest + self._clock.max_step)  # So that it passes no jump.
                container.seek(math.floor(self._no_leap_before / (self._stream.time_base or 1)), stream=self._stream)
            elif self._approach.hops and kind in HOPPED_FORMATS and (position := self._hopped(goal)):
                container.seek(position, unsupported_byte_offset=True)
            else:
                return
        except av.FFmpegError:
            raise LostError from None
        self._held, self._highest = _Held(follows_gap=True), -math.inf

    def _hopped(self, goal: float) -> int | None:
        """A position some way ahead of the goal, or of the next jump."""
        if (self._container.size or 0) - self._position <= MAX_READ_BYTES:
            return None
        trail, hop = deque([(self._position, self._highest)]), 64 * MIN_HOP_BYTES
        with self._open_again() as (container, choice):
            while hop >= MIN_HOP_BYTES:
                position, stamp = trail[-1]
                step = _stamp_at(container, choice.video, position + hop) - stamp
                if self._clock.follows(step) and step <= 2 * HOP_SECONDS and stamp + step < goal:
                    trail.append((position + hop, stamp + step))
                    hop = round(hop * HOP_SECONDS / max(step, HOP_SECONDS / 2))
                else:
                    hop //= 2
                while len(trail) > 1 and trail[1][1] < stamp - MIN_LEAP_SECONDS - self._approach.lead:
                    trail.popleft()  # What is left has room for a key frame.
        self._no_leap_before = trail[-1][1] + MIN_LEAP_SECONDS
        return trail[0][0] if trail[0][0] > self._position else None


class _Held:
    """The latest packets, from a key frame on, in case they turn out to be needed."""

    def __init__(self, *, follows_gap: bool = False) -> None:
        self._groups: deque[tuple[float | None, list[AnyPacket]]] = deque([(None, [])])
        self._follows_gap = follows_gap
        self.count = 0

    def add(self, packet: AnyPacket, key_stamp: float | None, needed_from: float) -> None:
        groups = self._groups
        if key_stamp is not None:
            groups.append((key_stamp, []))
        groups[-1][1].append(packet)
        self.count += 1
        while len(groups) > 1 and (next_key := groups[1][0]) is not None and next_key <= needed_from:
            self.count -= len(groups.popleft()[1])
            self._follows_gap = True

    def released(self) -> Iterator[AnyPacket | None]:
        groups, follows_gap = self._groups, self._follows_gap
        self._groups, self._follows_gap, self.count = deque([(None, [])]), False, 0
        if follows_gap:
            groups = deque(group for group in groups if group[0] is not None)
            if not groups:
                raise LostError
            yield None
        for _, packets in groups:
            yield from packets


def _stamp(packet: AnyPacket) -> float | None:
    ticks, tick = packet.dts if packet.pts is None else packet.pts, packet.time_base
    return None if ticks is None or not tick else ticks * tick.numerator / tick.denominator


def _stamp_at(container: InputContainer, stream: av.VideoStream, position: int) -> float:
    """The first timestamp from there on, or NaN."""
    with suppress(av.FFmpegError, IndexError):
        container.seek(position, unsupported_byte_offset=True)
        return next((stamp for stamp in map(_stamp, container.demux(stream)) if stamp is not None), math.nan)
    return math.nan
