"""Reads a video file as frames that cover its time without gaps."""

import hashlib
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

import av
from av.container import InputContainer

from castline.errors import CastlineError
from castline.messages import Shot
from castline.messages.media import VideoFile
from castline.vision.pictures.frames import Frame
from castline.vision.sources.opening import explained, opened
from castline.vision.sources.reading import Reading, StoppedError
from castline.vision.sources.signals.signals import Signals


class Video:
    """A video file. It holds nothing open until its frames are read, and is checked at once unless told otherwise.

    With `realtime`, its frames come no faster than a player would show them. Their times count from `aired`.
    Without `subtitles`, it reads none of its own. `report` hears which it reads, from the thread that reads.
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
        subtitles: bool = True,
        report: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._signals = Signals(report, subtitles=subtitles)
        self._source, self._realtime, self._programme, self._aired = source, realtime, programme, aired
        self._stopped = threading.Event()
        self._path = Path(source).absolute()
        self._open = partial(opened, self._path, programme)
        self.name: str = self._path.stem
        self.since: float = aired
        """Where the frames start, on their own clock."""
        if checked:
            self.check()

    def check(self) -> None:
        """Raise unless a frame of it can be decoded."""
        _ = self._facts  # Read now, so that asking for them later cannot fail.
        with closing(self._frames(Reading(self._open, self._aired, self._aired, every=False))) as frames:
            next(frames)

    @property
    def duration(self) -> float | None:
        return self._facts[0]

    @property
    def note(self) -> str | None:
        """Which programme it took, if none was chosen and there are others."""
        return self._facts[1]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the file's content, from which the ids of its shots and tracks are made."""
        with self._named(), self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def as_file(self) -> VideoFile:
        """What is needed to find a moment of it again."""
        with self._named():
            size = self._path.stat().st_size
        return VideoFile(path=bytes(self._path), size=size, programme=self._programme, aired=self._aired)

    def frames(self, *, every: bool = False) -> Generator[Frame, None, None]:
        """Yield frames that cover the file's time from `since` on. If it breaks off, raise after the last one."""
        self._stopped.clear()
        reading = Reading(
            self._open, self._aired, self.since, every=every, stopped=self._stopped, signals=self._signals
        )
        lag = None
        with suppress(StoppedError), closing(self._frames(reading)) as frames:
            for frame in frames:
                lag = time.monotonic() - frame.start if lag is None else lag
                if self._stopped.wait(frame.start + lag - time.monotonic() if self._realtime else 0):
                    return
                yield frame

    def marked(self, shot: Shot) -> Shot:
        """A shot of its frames, with the speakers and the advert breaks that the file signals."""
        return self._signals.marked(shot)

    def stop(self) -> None:
        self._stopped.set()

    def _frames(self, reading: Reading) -> Generator[Frame, None, None]:
        with self._named():
            yield from reading.frames()
            if reading.end is None:
                raise CastlineError("no frame of it can be decoded; get an undamaged copy")
            if reading.broke_off:
                raise CastlineError(
                    f"the video breaks off at {reading.end - self._aired:.1f} s, as the file is cut short or damaged; "
                    "get a whole copy to watch the rest"
                )

    @cached_property
    def _facts(self) -> tuple[float | None, str | None]:
        with self._named(), self._open() as (container, choice):
            return _duration(container, choice.video), choice.note

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            with explained():
                yield
        except CastlineError as error:
            raise CastlineError(f"{self._source}: {error}") from error


def _duration(container: InputContainer, stream: av.VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    ticks = container.duration or 0
    if "matroska" in container.format.name:  # It states the time of its end.
        ticks -= container.start_time or 0
    return ticks / av.time_base if ticks > 0 else None
