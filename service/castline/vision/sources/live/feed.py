"""A live source: one thread receives it and reconnects, while the caller's decodes it."""

import math
import random
import secrets
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain
from typing import cast

import av

from castline.errors import CastlineError
from castline.messages.media import Segment
from castline.vision.pictures.frames import Frame
from castline.vision.sources.decode import Decoder, Packet, footage_of
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.backlog import Backlog, Waiting
from castline.vision.sources.live.connect import Connector
from castline.vision.sources.live.parts import LostError, Part, silence
from castline.vision.sources.live.timeline import Timeline

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30
LONGEST_LISTENING_PAUSE = 2
"""Listening burdens no sender, and what is sent during a pause is lost."""
STEADY_SECONDS = 30
"""A connection that gave video for this long starts the back-off anew."""
LULL_SECONDS = 0.5
MAX_HOLD_SECONDS = 1
"""A picture stands in for those that are missing after it, for at most this long."""
MAX_PACKETS_WITHOUT_PICTURE = 1000

_REMEDY = "send whole video, in a format that streams, such as MPEG-TS"


class Monitor:
    """Hears how a feed fares, from any of its threads. Override what you need."""

    def up(self) -> None:
        """Video is arriving."""

    def down(self, cause: str, pause: float | None) -> None:
        """It is not. The feed connects again after `pause` seconds; standard input just waits."""

    def shed(self) -> None:
        """A frame was dropped undecoded, to stay live."""

    def note(self, text: str) -> None:
        """Something to tell the operator, such as which programme was taken. It may be said again."""


class Feed:
    """A URL, or `-` for standard input. Its frames can be read once, and end only if the feed says that it has."""

    duration: float | None = None
    piece_seconds: float = 1  # Someone who walks in during a piece must not wait long for the end of the next.

    def __init__(
        self,
        url: str,
        *,
        monitor: Monitor | None = None,
        silence_seconds: float = 10,
        headers: Mapping[str, str] | None = None,
        programme: int | str | None = None,
        record: Callable[[Segment], None] | None = None,
    ) -> None:
        self.has_been_up = False
        self._address = Address(url, headers)
        self._monitor = monitor or Monitor()
        self._patience = silence_seconds
        self._stopped = threading.Event()
        self._connector = Connector(self._address, silence_seconds, self._stopped, self._report)
        self._backlog = Backlog(self._monitor.shed)
        self._timeline = Timeline()
        self._up_since: float | None = None
        self._recorded = False
        self._fruitless = 0  # Packets since the last picture.
        self._failure: Exception | None = None
        self.name: str = self._address.name
        self.fingerprint = secrets.token_hex(8)  # Neither a restart nor a second worker repeats an id.

    def frames(self, *, every: bool = False) -> Generator[Frame | None, None, None]:
        """Frames on Unix time, with gaps where the feed was lost or shed."""
        # A daemon, as nothing can interrupt FFmpeg's wait for a silent sender before its time is up.
        threading.Thread(target=self._receive, args=[every], name="castline-receive", daemon=True).start()
        try:
            yield from _held(self._decoded())
        finally:
            self.stop()
        if self._failure:
            raise self._failure

    def stop(self) -> None:
        self._stopped.set()
        self._backlog.close(discard=True)
        self._connector.interrupt()

    def _decoded(self) -> Iterator[Frame | None]:
        end = 0.0
        while not self._backlog.finished:
            if not (item := self._backlog.take(LULL_SECONDS)):
                yield None
                continue
            self._fruitless += 1
            for picture in item.decoder.pictures(item.packet):
                start = item.decoder.timestamp(picture)
                frame = item.decoder.frame(picture, end if start is None else round(start, 3))
                end, self._fruitless = frame.end, 0
                yield frame
        if not (end or self._failure or self._stopped.is_set()):
            raise CastlineError(f"{self._address}: it ended without a frame that can be decoded; {_REMEDY}")

    def _receive(self, every: bool) -> None:
        try:
            pause = FIRST_PAUSE
            while (loss := self._connection(every)) and not self._stopped.is_set():
                if self._recorded or self._address.scheme == "pipe":
                    raise CastlineError(f"{self._address}: {loss}; {_REMEDY}")
                if self._up_since and time.monotonic() - self._up_since > STEADY_SECONDS:
                    pause = FIRST_PAUSE
                jittered = pause * random.uniform(0.8, 1)  # Feeds that fell together must not return together.
                self._report(loss, jittered)
                if self._stopped.wait(jittered):
                    break
                pause = min(2 * pause, LONGEST_LISTENING_PAUSE if self._address.listens else LONGEST_PAUSE)
        except Exception as error:  # It is raised where the frames are read.
            self._failure = error
        finally:
            self._backlog.close()

    def _connection(self, every: bool) -> LostError | None:
        """Receive for as long as one connection lasts. Returns why it was lost, or None at the feed's end."""
        heard = time.monotonic()
        try:
            with closing(self._connector.parts()) as parts:
                for part in parts:
                    if self._read(part, every):
                        heard = time.monotonic()
                    elif self._address.scheme == "pipe" or time.monotonic() - heard > self._patience or part.recorded:
                        return LostError("it holds no video that can be decoded")
                    if self._stopped.is_set():
                        break
        except LostError as loss:
            return loss
        except av.ExitError:
            return silence(self._patience)
        except (av.FFmpegError, OSError) as error:  # The whole text would quote the URL.
            return LostError(error.strerror or type(error).__name__)
        finally:
            self._timeline.restart()
        return None

    def _read(self, part: Part, every: bool) -> bool:
        """Returns whether the part held video."""
        if not (stream := footage_of(part.container)):
            return False
        decoder, date, self._recorded = Decoder(stream, every=every), part.date, part.recorded
        any_video, due = False, 0.0
        try:
            for packet in self._packets(part, stream.index):
                any_video, now = True, time.time()
                early = self._timeline.place(packet, decoder, None if part.recorded else now, date) - now
                date = None
                if self._up_since is None:
                    self._up_since = time.monotonic()
                    self.has_been_up = True
                    self._monitor.up()
                due = math.inf if part.recorded else time.monotonic() + max(0, early)
                self._backlog.put(Waiting(decoder, packet, due))
        finally:
            self._backlog.put(Waiting(decoder, None, due))
        return any_video

    def _packets(self, part: Part, index: int) -> Iterator[Packet]:
        """The video's packets. Sound that goes on alone, or video that gives no picture, is silence too."""
        heard = time.monotonic()
        with suppress(IndexError):  # PyAV raises this at the end of a feed in which a new stream appeared.
            for packet in part.container.demux():
                if self._stopped.is_set():
                    return
                if self._fruitless > MAX_PACKETS_WITHOUT_PICTURE:
                    self._fruitless = 0
                    raise LostError("its video cannot be decoded, and may be scrambled")
                if packet.size and packet.stream.index == index:
                    yield cast(Packet, packet)
                    heard = time.monotonic()
                elif packet.size and time.monotonic() - heard > self._patience and self._address.scheme != "pipe":
                    raise silence(self._patience)

    def _report(self, loss: LostError, pause: float | None = None) -> None:
        self._up_since = None
        self._monitor.down(f"{self._address}: {loss}", pause)


def _held(frames: Iterator[Frame | None]) -> Iterator[Frame | None]:
    """Let each picture last until the next, if that is near. Pictures that are out of order are dropped."""
    shown: Frame | None = None
    reached = -math.inf
    for frame in chain(frames, [None]):
        if frame and (frame.start <= shown.start if shown else frame.start < reached):
            continue
        if shown:
            near = frame and frame.start - shown.end <= MAX_HOLD_SECONDS
            reached = frame.start if frame and near else min(shown.end, round(shown.start + MAX_HOLD_SECONDS, 3))
            yield from replace(shown, end=reached).in_short_spans()
        if not (shown := frame):
            yield None
