"""Writes packets into a file of their own, without decoding them."""

import heapq
import io
import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, Self

import av
from av.stream import Stream

from castline.vision.sources.decode import AnyPacket, packet_of
from castline.vision.sources.live.reading import twin_of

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
    def of(cls, packet: AnyPacket, seconds: float, time: float | None = None) -> Self | None:
        """`seconds` and `time` stand in for what the packet does not state."""
        tick = float(packet.time_base or 0)
        if not (times := [stamp * tick for stamp in (packet.pts, packet.dts) if stamp is not None]):
            if time is None:
                return None
            times = [time]
        return cls(bytes(packet), times[0], times[-1], (packet.duration or 0) * tick or seconds, packet.is_keyframe)


class Codecs:
    """How a feed's video and sound are coded. It outlasts their container."""

    def __init__(self, video: av.VideoStream, sound: av.AudioStream | None, note: Callable[[str], None]) -> None:
        self.signature = [(_name(stream), _extradata(stream)) for stream in (video, sound) if stream]
        self._video, self._sound = twin_of(video), sound and twin_of(sound)
        self._extradata = _extradata(video)
        self.has_sound = sound is not None
        self._note = note

    def seconds_of_sound(self, packet: AnyPacket) -> float:
        """FFmpeg cannot time AAC that began after it opened the connection, so such a packet is decoded for this."""
        with suppress(av.FFmpegError):
            frames = self._sound.codec_context.decode(packet) if self._sound else []
            return sum(frame.samples / frame.sample_rate for frame in frames)
        return 0

    def remuxed(self, pictures: list[Sample], sounds: list[Sample], extradata: bytes | None) -> bytes:
        """MPEG-TS if it holds the codecs, else Matroska. `extradata` replaces the video's own."""
        extradata = extradata or self._extradata
        if extradata and _name(self._video) == "h264":
            pictures = [pictures[0]._replace(content=_parameter_sets(extradata) + pictures[0].content), *pictures[1:]]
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


def _extradata(stream: Stream) -> bytes | None:
    """A transport stream repeats its codecs' parameters among the packets, so they may change as they like."""
    return None if stream.container.format.name == "mpegts" else stream.codec_context.extradata


def _parameter_sets(extradata: bytes) -> bytes:
    """H.264's, framed like the packets. FFmpeg repeats them before an IDR picture, but not in an open GOP."""
    if extradata.startswith(b"\0"):  # Start codes, and not the record of ISO 14496-15.
        return extradata
    record, length_bytes, sets = io.BytesIO(extradata[5:]), (extradata[4] & 3) + 1, b""
    for count_mask in 0x1F, 0xFF:  # Those of the sequence, then those of the picture.
        for _ in range(int.from_bytes(record.read(1)) & count_mask):
            unit = record.read(int.from_bytes(record.read(2)))
            sets += len(unit).to_bytes(length_bytes) + unit
    return sets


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
