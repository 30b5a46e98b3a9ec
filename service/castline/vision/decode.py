"""Reads a video file as frames that cover its time without gaps."""

import hashlib
import math
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from castline.errors import CastlineError
from castline.vision.clock import Clock
from castline.vision.frames import Frame

MAX_FRAME_SECONDS = 0.25
"""A picture that stays for longer is repeated, so that no later stage meets a long frame."""
MAX_STEP_SECONDS = 3600
MAX_BROADCAST_STEP_SECONDS = 10
"""In a format that may be spliced, such as MPEG-TS, a longer step is a jump in the timestamps and not lost time."""
MAX_SHORTFALL_SECONDS = 1
MAX_DECODER_DELAY = 32
"""How many packets may go into the decoder before the first one's picture comes out."""
MIN_FRAME_SECONDS = 0.002
FALLBACK_RATE = 25

_TEXT_AS_VIDEO = {"ansi", "bintext", "idf", "xbin"}


class Video:
    """A video file. It is checked at once, and holds nothing open until its frames are read."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._path = Path(source).absolute()
        self.name: str = self._path.stem
        with self._open() as (container, stream):
            self.duration: float | None = _duration(container, stream)
        with closing(self.frames()) as frames:
            next(frames)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the file's content, from which the ids of its shots and tracks are made."""
        with self._explained(), self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def frames(self) -> Generator[Frame, None, None]:
        """Yield every frame that can be decoded. If the file breaks off, raise after the last one."""
        with self._open() as (container, stream):
            decoder = _Decoder(container, stream)
            end = None
            for frame in decoder.frames():
                yield from _in_short_spans(frame)
                end = frame.end
            if end is None:
                raise CastlineError(f"{self._source}: no frame of it can be decoded; get an undamaged copy")
            if decoder.broke_off:
                raise CastlineError(
                    f"{self._source}: the video breaks off at {end:.1f} s, as the file is cut short or damaged; "
                    "get a whole copy to watch the rest"
                )

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with self._explained():
            if not self._path.is_file():
                cause = "no such file" if not self._path.exists() else "a folder or a device, not a file"
                raise CastlineError(f"{self._source}: {cause}; give the path of a video file")
            # A playlist is a file too, and must not lead to the network.
            container = av.open(str(self._path), options={"protocol_whitelist": "file"}, metadata_errors="replace")
        with container:
            streams = [stream for stream in container.streams.video if _is_footage(stream)]
            if not streams:
                raise CastlineError(f"{self._source}: holds no video stream that can be decoded; give a video file")
            yield container, max(streams, key=lambda stream: stream.width * stream.height)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            raise CastlineError(
                f"{self._source}: cannot be read as video ({error.strerror}); "
                "give a whole, readable file in a format such as MP4, WebM or MPEG-TS"
            ) from error


class _Decoder:
    """One pass over a video stream, which steps over damage."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        stream.thread_type = "AUTO"
        self._container = container
        self._stream = stream
        self._frame_seconds = max(MIN_FRAME_SECONDS, float(1 / (stream.guessed_rate or FALLBACK_RATE)))
        self._broadcast = bool(container.format.flags & cast(int, Flags.ts_discont.value))
        self._since_damage = math.inf  # In packets.
        self.broke_off = False

    def frames(self) -> Iterator[Frame]:
        """Each picture lasts until the next. A stretch that was lost to damage is blank."""
        clock = Clock(self._frame_seconds, MAX_BROADCAST_STEP_SECONDS if self._broadcast else MAX_STEP_SECONDS)
        pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        shown: Frame | None = None
        for number, picture in enumerate(self._pictures()):
            if (start := clock.tick(self._timestamp(picture))) is None:
                continue
            if shown and start - shown.end > MAX_FRAME_SECONDS and self._gap_is_loss():
                yield shown
                shown = replace(shown, picture=_blank(shown.picture), start=shown.end)
            if shown:
                yield replace(shown, end=start)
            shown = Frame(picture, pixel_aspect, number, start, self._end(picture, start))
        if shown:
            yield shown

    def _gap_is_loss(self) -> bool:
        """Broadcast formats never pause. Elsewhere a gap is a variable frame rate, unless damage came with it."""
        return self._broadcast or self._since_damage <= MAX_DECODER_DELAY

    def _timestamp(self, picture: av.VideoFrame) -> float | None:
        ticks, time_base = picture.best_effort_timestamp, self._stream.time_base
        return None if ticks is None or not time_base else float(ticks * time_base)

    def _end(self, picture: av.VideoFrame, start: float) -> float:
        stated = float(picture.duration * (self._stream.time_base or 0))
        return round(start + (stated if MIN_FRAME_SECONDS <= stated <= MAX_STEP_SECONDS else self._frame_seconds), 3)

    def _pictures(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            self._since_damage += 1
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                self._since_damage = 0

    def _packets(self) -> "Iterator[av.Packet[av.VideoStream] | None]":
        """The stream's packets, then None to drain the decoder."""
        reached = 0.0  # By any stream, as the sound may outlast the picture.
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.size and packet.stream.index == self._stream.index:
                    yield cast("av.Packet[av.VideoStream]", packet)
        except av.FFmpegError:
            self.broke_off = True
        except IndexError:
            pass  # PyAV raises this at the end of a file in which a new stream appeared.
        if reached and self._container.duration and not self._broadcast:
            self.broke_off |= self._container.duration / av.time_base - reached > MAX_SHORTFALL_SECONDS
        yield None


def _is_footage(stream: av.VideoStream) -> bool:
    """FFmpeg also offers cover art and plain text as video."""
    decoder = stream.codec_context
    return bool(decoder) and decoder.name not in _TEXT_AS_VIDEO and Disposition.attached_pic not in stream.disposition


def _duration(container: InputContainer, stream: av.VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    ticks = container.duration or 0
    if "matroska" in container.format.name:  # It states the time of its end.
        ticks -= container.start_time or 0
    return ticks / av.time_base if ticks > 0 else None


def _blank(like: av.VideoFrame) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.zeros((like.height, like.width, 3), np.uint8), format="bgr24")


def _in_short_spans(frame: Frame) -> Iterator[Frame]:
    length = frame.end - frame.start
    count = math.ceil(length / MAX_FRAME_SECONDS)
    for start, end in pairwise(round(frame.start + length * part / count, 3) for part in range(count + 1)):
        yield replace(frame, start=start, end=end)
