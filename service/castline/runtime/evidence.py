"""Puts one stream's frames and video in the media store. A store that fails or is slow stops no shot."""

import math
import secrets
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from prometheus_client import Counter

from castline.archive.media import Media
from castline.errors import CastlineError
from castline.messages import Shot
from castline.messages.media import HOUR, Names, Segment, Whereabouts
from castline.messages.shots import KeptFrame
from castline.runtime.health import Report
from castline.vision.pictures.jpeg import jpeg_of
from castline.vision.worker import Seen

FRAME_SIDE, LATEST_SIDE = 960, 480
LATEST_SECONDS = 5
LIVE_PATIENCE_SECONDS = 1
RETRY_SECONDS = 5
MAX_WAITING_SEGMENTS = 5

_LOST = Counter("castline_worker_lost_evidence", "Frames and segments that the media store did not take.", ["kind"])


class Evidence:
    """A stream whose `whereabouts` name no file is a feed, and its shots must not wait for the store."""

    def __init__(self, media: Media, cast: str, stream: str, report: Report, whereabouts: Whereabouts) -> None:
        self._media, self._names, self._stream, self._report = media, Names.of(cast, stream), stream, report
        self._whereabouts: Whereabouts | None = whereabouts if whereabouts != Whereabouts() else None
        self._whereabouts_lock = threading.Lock()
        self._is_live = whereabouts.file is None
        self._pictures, self._segments = (ThreadPoolExecutor(1, f"castline-{name}") for name in ("frames", "segments"))
        self._writing: Future[bool] = self._pictures.submit(self._put, {})
        self._waiting_segments: list[Future[None]] = []
        self._failed_at: float | None = None
        self._latest_at = -math.inf

    def illustrated(self, seen: Seen) -> Shot:
        """Store the shot's frames, and return it with word of them."""
        hour = int(time.time() // HOUR)
        kept = [KeptFrame(time=moment, hour=hour, id=secrets.token_hex(8)) for moment in seen.frames]
        is_stored = self._may_write() and self._store_pictures(seen, kept)
        if kept and not is_stored:
            _LOST.labels("frame").inc(len(kept))
        return seen.shot.model_copy(update={"frames": kept}) if kept and is_stored else seen.shot

    def record(self, segment: Segment) -> None:
        """It returns at once."""

        def store() -> None:
            if not self._put({self._names.segment(segment, time.time()): segment.content}):
                _LOST.labels("segment").inc()

        self._waiting_segments = [each for each in self._waiting_segments if not each.done()]
        if len(self._waiting_segments) < MAX_WAITING_SEGMENTS:
            self._waiting_segments.append(self._segments.submit(store))
        else:
            _LOST.labels("segment").inc()
            self._fail("the media store is slower than the feed; give it more throughput, or record fewer feeds")

    def close(self) -> None:
        """Waits for what is being written."""
        self._pictures.shutdown()
        self._segments.shutdown()

    def _may_write(self) -> bool:
        """Not while the last write hangs, or soon after one failed: each try may take seconds."""
        wait([self._writing], 0 if self._is_live and self._failed_at else self._patience)
        return self._writing.done() and time.monotonic() - (self._failed_at or -math.inf) > RETRY_SECONDS

    @property
    def _patience(self) -> float | None:
        return LIVE_PATIENCE_SECONDS if self._is_live else None

    def _store_pictures(self, seen: Seen, kept: list[KeptFrame]) -> bool:
        objects = {self._names.frame(each.hour, each.id): jpeg_of(seen.frames[each.time], FRAME_SIDE) for each in kept}
        if self._is_live and time.monotonic() - self._latest_at > LATEST_SECONDS:
            objects[self._names.latest], self._latest_at = jpeg_of(seen.latest, LATEST_SIDE), time.monotonic()
        if not (objects or self._whereabouts):
            return True
        self._writing = self._pictures.submit(self._put, objects)
        if wait([self._writing], self._patience).not_done:
            self._fail(f"the media store takes over {LIVE_PATIENCE_SECONDS} s for a picture; check its health")
            return False
        return self._writing.result()

    def _put(self, objects: dict[str, bytes]) -> bool:
        """The whereabouts go first, since they say how long a recording is kept."""
        began = time.monotonic()
        try:
            with self._whereabouts_lock:  # An S3 store may hold back one of two writes of an object for seconds.
                if self._whereabouts:
                    self._media.put(self._names.whereabouts, self._whereabouts.model_dump_json().encode())
                    self._whereabouts = None
            self._media.check_room()
            for name, content in objects.items():
                self._media.put(name, content)
        except CastlineError as error:
            self._fail(str(error))
            return False
        if self._failed_at and self._failed_at < began and objects:
            self._failed_at = None
            self._report(f"{self._stream}: frames and video are being kept again")
        return True

    def _fail(self, cause: str) -> None:
        if not self._failed_at:
            self._report(f"{self._stream}: frames and video are not being kept, though clustering goes on: {cause}")
        self._failed_at = time.monotonic()
