"""A live source: a line's thread receives it and reconnects, while the caller's decodes it."""

import math
import secrets
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from castline.errors import CastlineError
from castline.messages import Shot
from castline.messages.media import Segment
from castline.vision.pictures.frames import Frame
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.monitor import Monitor
from castline.vision.sources.live.sharing import Exchange
from castline.vision.sources.live.tuner import SEND_VIDEO, Tuner
from castline.vision.sources.video import Video

LULL_SECONDS = 0.5
MAX_HOLD_SECONDS = 1
"""A picture stands in for those that are missing after it, for at most this long."""


class Feed:
    """A URL, or `-` for standard input. Its frames can be read once, and end only if the feed says that it has.

    `programme` is the number or the name of one of a transport stream's. `record` is given the feed in segments, from
    a thread that other feeds may share, so it must return at once. It has the last one before the frames end.
    """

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
        self._address = Address(url, headers)
        self._tuner = Tuner(self._address, monitor or Monitor(), silence_seconds, programme, record)
        self._exchange = Exchange.of(self._tuner)
        self.name: str = self._address.name
        self.fingerprint = secrets.token_hex(8)  # Neither a restart nor a second worker repeats an id.

    @property
    def has_been_up(self) -> bool:
        """Whether any video has ever arrived."""
        return self._tuner.has_been_up

    def frames(self, *, every: bool = False) -> Generator[Frame | None, None, None]:
        """Frames on Unix time, with gaps where the feed was lost or shed."""
        self._tuner.every = every
        try:
            self._exchange.join(self._tuner)
            yield from _held(self._decoded())
        finally:
            self.stop()
            with self._tuner.lock:
                self._tuner.flush()
            if self._address.listens:
                self._exchange.wait_for_release()
        if self._tuner.failure:
            raise self._tuner.failure

    def marked(self, shot: Shot) -> Shot:
        """A shot of its frames, with the speakers and the advert breaks that the feed signals."""
        return self._tuner.signals.marked(shot)

    def stop(self) -> None:
        self._tuner.is_stopped = True
        self._tuner.backlog.close(discard=True)
        self._exchange.leave(self._tuner)

    def _decoded(self) -> Iterator[Frame | None]:
        tuner, end = self._tuner, 0.0
        while not tuner.backlog.finished:
            if not (item := tuner.backlog.take(LULL_SECONDS)):
                yield None
                continue
            tuner.fruitless += 1
            if item.due == math.inf:  # Nobody waits for a recording, so it is cut as its file would be.
                self.piece_seconds = Video.piece_seconds
            for picture in item.decoder.pictures(item.packet):
                start = item.decoder.timestamp(picture)
                frame = item.decoder.frame(picture, end if start is None else round(start, 3))
                end, tuner.fruitless = frame.end, 0
                yield frame
        if not (end or tuner.failure or tuner.is_stopped):
            raise CastlineError(f"{self._address}: it ended without a frame that can be decoded; {SEND_VIDEO}")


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
