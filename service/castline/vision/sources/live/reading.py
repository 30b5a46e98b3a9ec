"""One pass over a part's packets, which several feeds may follow."""

import heapq
import io
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import av
from av.container import InputContainer
from av.stream import Stream

from castline.vision.sources.decode import AnyPacket, Decoder, packet_of
from castline.vision.sources.live.parts import Part
from castline.vision.sources.programmes import main_sound
from castline.vision.sources.signals.sections import hidden_cue_streams, with_hidden_cues

AnyStream = TypeVar("AnyStream", av.VideoStream, av.AudioStream)


class Reading:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.separate_sound = main_sound(part.sound.streams.audio) if part.sound else None
        self.is_under_way = False
        self.waiting_since: float | None = None
        """For the next packet, on the monotonic clock."""
        self.is_outdated = False
        """A feed needs a stream that appeared after the container was opened, and only a new one will show it."""
        self._decoding: set[Stream] = set()

    def packets(self) -> Iterator[AnyPacket]:
        """Those of all streams. Sound that came separately is put among them by its timestamps."""
        packets, raw = _demuxed(self.part.container), self.part.raw
        if raw and (hidden := hidden_cue_streams(self.part.container)):
            packets = with_hidden_cues(packets, raw, hidden)
        elif raw:
            raw.close()
        if self.part.sound:
            packets = heapq.merge(packets, _despite_damage(_demuxed(self.part.sound)), key=_seconds)
        try:
            self.waiting_since = time.monotonic()
            for packet in packets:
                self.waiting_since = None
                yield packet
                self.is_under_way, self.waiting_since = True, time.monotonic()
        finally:
            self.waiting_since = None

    def decoder(self, stream: av.VideoStream, *, every: bool) -> Decoder:
        """A new one each time, though a stream comes with only one codec context."""
        if stream not in self._decoding:
            self._decoding.add(stream)
            return Decoder(stream, every=every)
        decoder = Decoder(twin_of(stream), every=every)
        if rate := stream.guessed_rate:
            decoder.frame_seconds = float(1 / rate)
        return decoder


def twin_of(stream: AnyStream) -> AnyStream:
    """A stream with the same parameters and a codec context of its own. It outlasts the container."""
    return av.open(io.BytesIO(), "w", format="null").add_stream_from_template(stream, opaque=True)


def copy_of(packet: AnyPacket) -> AnyPacket:
    """For a feed to put its own times on."""
    if packet.is_discard:  # PyAV cannot set this flag. It comes of an MP4's edit list, in a file that one feed reads.
        return packet
    copy = packet_of(packet)
    copy.pts, copy.dts, copy.duration = packet.pts, packet.dts, packet.duration or 0
    copy.is_keyframe, copy.is_corrupt = packet.is_keyframe, packet.is_corrupt
    if packet.time_base:
        copy.time_base = packet.time_base
    for side_data in packet.iter_sidedata():
        copy.set_sidedata(side_data, move=True)
    return copy


def _demuxed(container: InputContainer) -> Iterator[AnyPacket]:
    with suppress(IndexError):  # PyAV raises this at the end of a feed in which a new stream appeared.
        yield from (packet for packet in container.demux() if packet.size)


def _despite_damage(packets: Iterator[AnyPacket]) -> Iterator[AnyPacket]:
    with suppress(av.FFmpegError):
        yield from packets


def _seconds(packet: AnyPacket) -> float:
    return (packet.dts or 0) * float(packet.time_base or 0)
