"""Decodes the packets of one video stream, less the pictures that nothing needs."""

import math
import os
from collections import deque
from typing import TYPE_CHECKING, Any, TypeAlias

import av

from castline.vision.pictures.frames import Frame
from castline.vision.sources.short_groups import ShortGroups

if TYPE_CHECKING:
    Packet: TypeAlias = av.Packet[av.VideoStream]
    AnyPacket: TypeAlias = av.Packet[Any]
else:
    Packet = AnyPacket = av.Packet

MAX_SKIP_SECONDS = 0.13
"""A picture that no other is predicted from is skipped if it comes this soon after one that is decoded."""
MAX_DECODER_DELAY = 32
"""How many packets may go into the decoder before the first one's picture comes out."""
MAX_THREADS = 4
"""Each thread delays the pictures by one frame, and holds frames of its own. MPEG-2 is quick enough on one."""
MIN_FRAME_SECONDS, MAX_STATED_SECONDS = 0.002, 3600
FALLBACK_RATE = 25


class Decoder:
    """It keeps no hold on the stream, so another thread may close the container while packets still wait."""

    def __init__(self, stream: av.VideoStream, *, every: bool) -> None:
        self._codec = stream.codec_context
        self._groups = ShortGroups(self) if self._codec.name == "mpeg2video" and not every else None
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = 1 if self._groups else min(MAX_THREADS, (os.cpu_count() or 1) + 1)
        self._every = every
        self._first_aspect, self._stated_aspect = self._codec.sample_aspect_ratio, stream.sample_aspect_ratio
        self._decoded: deque[float] = deque(maxlen=MAX_DECODER_DELAY)
        self._since_damage = math.inf  # In packets.
        self.tick_seconds = float(stream.time_base or 0)
        self.frame_seconds = max(MIN_FRAME_SECONDS, float(1 / (stream.guessed_rate or FALLBACK_RATE)))

    @property
    def met_damage(self) -> bool:
        """Whether a packet failed so lately that its picture would be due now."""
        return self._since_damage <= MAX_DECODER_DELAY

    def pictures(self, packet: Packet | None) -> list[av.VideoFrame]:
        """The pictures that are ready after this packet. None drains the decoder."""
        self._since_damage += 1
        return self._groups.pictures(packet) if self._groups else self.decode(packet)

    def timestamp(self, picture: av.VideoFrame) -> float | None:
        ticks = picture.best_effort_timestamp
        return None if ticks is None or not self.tick_seconds else ticks * self.tick_seconds

    def frame(self, picture: av.VideoFrame, start: float) -> Frame:
        """The picture, for as long as it says that it lasts."""
        stated = picture.duration * self.tick_seconds
        seconds = stated if MIN_FRAME_SECONDS <= stated <= MAX_STATED_SECONDS else self.frame_seconds
        # The container's word on the pixels' shape holds until the stream itself changes it, as channels do.
        current = self._codec.sample_aspect_ratio
        aspect = (current == self._first_aspect and self._stated_aspect) or current or 1
        return Frame(picture, float(aspect), 1 / self.frame_seconds, start, round(start + seconds, 3))

    def decode(self, packet: Packet | None) -> list[av.VideoFrame]:
        """Straight to the codec. None drains it, and leaves it ready for a key frame."""
        if packet is not None and not self._every:
            self._codec.skip_frame = "NONREF" if self._may_skip(packet) else "DEFAULT"
        try:
            return self._codec.decode(packet)
        except av.FFmpegError:
            self._since_damage = 0
            return []
        finally:
            if packet is None and self._codec.is_open:
                self._codec.flush_buffers()
                self._decoded.clear()

    def _may_skip(self, packet: Packet) -> bool:
        if packet.pts is None:
            return False
        now = packet.pts * self.tick_seconds
        between = bool(self._decoded) and now < max(self._decoded)
        if between and any(0 < now - earlier <= MAX_SKIP_SECONDS for earlier in self._decoded):
            return True
        self._decoded.append(now)
        return False


def packet_of(content: bytes | AnyPacket) -> AnyPacket:
    """In FFmpeg's own memory, which has the padding that its readers rely on."""
    view = memoryview(content)
    packet: AnyPacket = av.Packet(view.nbytes)
    memoryview(packet)[:] = view
    return packet
