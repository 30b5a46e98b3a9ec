"""Reads a video file as frames that cover its time without gaps."""

import hashlib
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags

from castline.errors import CastlineError
from castline.messages.media import VideoFile
from castline.vision.pictures.frames import MAX_FRAME_SECONDS, Frame
from castline.vision.sources.clock import Clock
from castline.vision.sources.decode import Decoder, Packet, footage_of

MAX_STEP_SECONDS = 3600
MAX_BROADCAST_STEP_SECONDS = 10
"""In a format that may be spliced, such as MPEG-TS, a longer step is a jump in the timestamps and not lost time."""
MAX_SHORTFALL_SECONDS = 1


class Video:
    """A video file. It holds nothing open until its frames are read, and is checked at once unless told otherwise.

    With `realtime`, its frames come no faster than a player would show them. Their times count from `aired`.
    """

    piece_seconds: float = 2

    def __init__(
        self,
        source: str,
        *,
        realtime: bool = False,
        programme: int | str | None = None,
        aired: float = 0,
        checked: bool = True,
    ) -> None:
        self._source, self._realtime, self._programme, self._aired = source, realtime, programme, aired
        self._stopped = threading.Event()
        self._path = Path(source).absolute()
        self.name: str = self._path.stem
        self.since: float = aired
        """Where the frames start, on their own clock."""
        if checked:
            self.check()

    def check(self) -> None:
        """Raise unless a frame of it can be decoded."""
        with self._open() as (container, stream):
            if not next(_Reading(container, stream, False).frames(), None):
                raise CastlineError(f"{self._source}: no frame of it can be decoded; get an undamaged copy")

    @cached_property
    def duration(self) -> float | None:
        with self._open() as (container, stream):
            return _duration(container, stream)

    @property
    def note(self) -> str | None:
        """Which programme it took, if there are others."""
        return None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the file's content, from which the ids of its shots and tracks are made."""
        with self._explained(), self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def as_file(self) -> VideoFile:
        """What is needed to find a moment of it again."""
        with self._explained():
            size = self._path.stat().st_size
        return VideoFile(path=bytes(self._path), size=size, programme=self._programme, aired=self._aired)

    def frames(self, *, every: bool = False) -> Generator[Frame, None, None]:
        """Yield frames that cover the file's time. If it breaks off, raise after the last one."""
        self._stopped.clear()
        with self._open() as (container, stream):
            reading = _Reading(container, stream, every)
            began, end = time.monotonic(), None
            for frame in chain.from_iterable(map(Frame.in_short_spans, reading.frames())):
                end = frame.end
                frame = replace(frame, start=round(frame.start + self._aired, 3), end=round(end + self._aired, 3))
                if frame.end <= self.since:
                    continue
                if self._stopped.wait(began + frame.start - self.since - time.monotonic() if self._realtime else 0):
                    return
                yield frame
            if end is None:
                raise CastlineError(f"{self._source}: no frame of it can be decoded; get an undamaged copy")
            if reading.broke_off:
                raise CastlineError(
                    f"{self._source}: the video breaks off at {end:.1f} s, as the file is cut short or damaged; "
                    "get a whole copy to watch the rest"
                )

    def stop(self) -> None:
        self._stopped.set()

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        with self._explained():
            if not self._path.is_file():
                cause = "no such file" if not self._path.exists() else "a folder or a device, not a file"
                raise CastlineError(f"{self._source}: {cause}; give the path of a video file")
            # A playlist is a file too, and must not lead to the network.
            container = av.open(str(self._path), options={"protocol_whitelist": "file"}, metadata_errors="replace")
        with container:
            if not (stream := footage_of(container)):
                raise CastlineError(f"{self._source}: holds no video stream that can be decoded; give a video file")
            yield container, stream

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            raise CastlineError(
                f"{self._source}: cannot be read as video ({error.strerror}); "
                "give a whole, readable file in a format such as MP4, WebM or MPEG-TS"
            ) from error


class _Reading:
    """One pass over a file, which steps over damage."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, every: bool) -> None:
        self._container = container
        self._stream = stream
        self._decoder = Decoder(stream, every=every)
        self._broadcast = bool(container.format.flags & cast(int, Flags.ts_discont.value))
        self.broke_off = False

    def frames(self) -> Iterator[Frame]:
        """Each picture lasts until the next. A stretch that was lost to damage is blank."""
        decoder = self._decoder
        clock = Clock(decoder.frame_seconds, MAX_BROADCAST_STEP_SECONDS if self._broadcast else MAX_STEP_SECONDS)
        shown: Frame | None = None
        for picture in chain.from_iterable(map(decoder.pictures, self._packets())):
            if (start := clock.tick(decoder.timestamp(picture))) is None:
                continue
            # Broadcast formats never pause. Elsewhere a gap is a variable frame rate, unless damage came with it.
            if shown and start - shown.end > MAX_FRAME_SECONDS and (self._broadcast or decoder.met_damage):
                yield shown
                shown = replace(shown, picture=_blank(shown.picture), start=shown.end)
            if shown:
                yield replace(shown, end=start)
            shown = decoder.frame(picture, start)
        if shown:
            yield shown

    def _packets(self) -> Iterator[Packet | None]:
        """The stream's packets, then None to drain the decoder."""
        reached = 0.0  # By any stream, as the sound may outlast the picture.
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.size and packet.stream.index == self._stream.index:
                    yield cast(Packet, packet)
        except av.FFmpegError:
            self.broke_off = True
        except IndexError:
            pass  # PyAV raises this at the end of a file in which a new stream appeared.
        if reached and self._container.duration and not self._broadcast:
            self.broke_off |= self._container.duration / av.time_base - reached > MAX_SHORTFALL_SECONDS
        yield None


def _duration(container: InputContainer, stream: av.VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    ticks = container.duration or 0
    if "matroska" in container.format.name:  # It states the time of its end.
        ticks -= container.start_time or 0
    return ticks / av.time_base if ticks > 0 else None


def _blank(like: av.VideoFrame) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.zeros((like.height, like.width, 3), np.uint8), format="bgr24")
