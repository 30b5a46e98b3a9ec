"""Writes packets into a file of their own, without decoding them."""

import heapq
import io
import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, Self

import av
from av.stream import Stream

from castline.vision.sources.live.reading import AnyPacket, packet_of, twin_of

TICK = Fraction(1, 90_000)
LEAD_SECONDS = 1
"""The first picture's timestamp. It is decoded a little before it is shown."""
STAND_IN_SAMPLE_RATE = 48_000

_IN_MPEG_TS = {
    *("h264", "hevc", "vvc", "mpeg1video", "mpeg2video"),
    *("aac", "aac_latm", "ac3", "eac3", "dts", "mp2", "mp3", "opus", "s302m"),
}


class Sample(NamedTuple):
    """A packet, with its times in seconds."""

    content: bytes
    shown: float
    decoded: float
    seconds: float
    is_key: bool

    @classmethod
    def of(cls, packet: AnyPacket, usual_seconds: float) -> Self | None:
        stamps = [stamp for stamp in (packet.pts, packet.dts) if stamp is not None]
        if not (stamps and packet.time_base):
            return None
        tick = float(packet.time_base)
        seconds = (packet.duration or 0) * tick or usual_seconds
        return cls(bytes(packet), stamps[0] * tick, stamps[-1] * tick, seconds, packet.is_keyframe)


class Codecs:
    """How a feed's video and sound are coded. It outlasts their container."""

    def __init__(self, video: av.VideoStream, sound: av.AudioStream | None, note: Callable[[str], None]) -> None:
        self.signature = _signature(video), sound and _signature(sound)
        self._video, self._sound = twin_of(video), sound and twin_of(sound)
        self.has_sound = sound is not None
        self._note = note

    def remuxed(self, pictures: list[Sample], sounds: list[Sample], extradata: bytes | None) -> bytes:
        """MPEG-TS if it holds the codecs, else Matroska. `extradata` replaces the video's own."""
        if not (self._sound and sounds):
            return _written({self._video: pictures}, extradata)
        try:
            return _written({self._video: pictures, self._sound: sounds}, extradata)
        except (av.FFmpegError, ValueError):
            silent = _written({self._video: pictures}, extradata)
        self._note(f"it is recorded without its sound ({_name(self._sound)}); have the sender use AAC")
        return silent


def _name(stream: Stream) -> str:
    return stream.codec_context.codec.canonical_name


def _signature(stream: av.VideoStream | av.AudioStream) -> tuple[str, bytes | None]:
    """A transport stream repeats its codecs' parameters among the packets, so they may change as they like."""
    return _name(stream), None if stream.container.format.name == "mpegts" else stream.codec_context.extradata


def _written(tracks: dict[av.VideoStream | av.AudioStream, list[Sample]], extradata: bytes | None) -> bytes:
    """The first track is the video."""
    file = io.BytesIO()
    format_name = "mpegts" if all(_name(stream) in _IN_MPEG_TS for stream in tracks) else "matroska"
    origin = next(iter(tracks.values()))[0].shown - LEAD_SECONDS
    with av.open(file, "w", format=format_name) as container:
        timed = []
        for template, samples in tracks.items():
            stream = container.add_stream_from_template(template, opaque=True)
            if isinstance(stream, av.VideoStream) and extradata:
                stream.codec_context.extradata = extradata
            if isinstance(stream, av.AudioStream) and not stream.sample_rate:  # None of it had come at the opening.
                stream.codec_context.sample_rate = STAND_IN_SAMPLE_RATE
            timed.append(_packets(samples, stream, origin))
        container.mux(list(heapq.merge(*timed, key=lambda packet: packet.dts or 0)))
    return file.getvalue()


def _packets(samples: list[Sample], stream: Stream, origin: float) -> list[AnyPacket]:
    """A muxer refuses decoding times that do not rise, so any such are moved earlier. Showing times stay."""
    packets, latest = [], math.inf
    for sample in reversed(samples):
        latest = min(sample.decoded, sample.shown, latest - 0.001)
        packet = packet_of(sample.content)
        packet.stream, packet.time_base, packet.is_keyframe = stream, TICK, sample.is_key
        packet.pts, packet.dts, packet.duration = (
            round(seconds * TICK.denominator) for seconds in (sample.shown - origin, latest - origin, sample.seconds)
        )
        packets.append(packet)
    return packets[::-1]
