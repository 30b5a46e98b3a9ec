"""What a worker puts in the media store for the archive to find, and under which names.

    frames.v1/HOUR/STREAM/ID.jpg                     by the hour of its writing, so that an old hour goes whole
    latest.v1/STREAM.jpg                             a feed's latest picture
    videos.v1/STREAM.json                            where the stream's video is
    recordings.v1/STREAM/HOUR/START_END_WRITTEN      by the hour of the stream's clock

STREAM is a digest of the cast and the stream, so a shot can refer to nothing of another cast.
"""

import hashlib
from typing import NamedTuple, Self

from pydantic import BaseModel, Field

FRAMES, LATEST, VIDEOS, RECORDINGS = "frames.v1", "latest.v1", "videos.v1", "recordings.v1"
HOUR = 3600


class VideoFile(BaseModel, frozen=True):
    path: bytes
    """Absolute, and in bytes since a file's name need not be UTF-8."""
    size: int
    programme: int | str | None = None
    aired: float = 0
    """The stream's time at the file's first frame."""

    model_config = {"ser_json_bytes": "base64", "val_json_bytes": "base64"}


class Whereabouts(BaseModel, frozen=True):
    """Where a stream's video is: in a file, or in a recording that is kept for so many days."""

    file: VideoFile | None = None
    record_days: float | None = Field(default=None, gt=0)


class Segment(NamedTuple):
    """A few seconds of a feed, with sound. It plays by itself, and its first picture is shown at `start`."""

    start: float
    end: float
    content: bytes


class StoredSegment(NamedTuple):
    name: str
    start: float
    end: float
    written_at: float

    @classmethod
    def named(cls, name: str) -> Self:
        start, end, written_at = map(int, name.rpartition("/")[2].split("_"))
        return cls(name, start / 1000, end / 1000, written_at)


class Names(NamedTuple):
    """Those of one stream."""

    digest: str

    @classmethod
    def of(cls, cast: str, stream: str) -> Self:
        return cls(hashlib.sha256(f"{cast}\0{stream}".encode(errors="replace")).hexdigest()[:32])

    @classmethod
    def of_frame(cls, name: str) -> Self:
        return cls(name.split("/")[2])

    @property
    def latest(self) -> str:
        return f"{LATEST}/{self.digest}.jpg"

    @property
    def whereabouts(self) -> str:
        return f"{VIDEOS}/{self.digest}.json"

    @property
    def recording(self) -> str:
        return f"{RECORDINGS}/{self.digest}"

    def frame(self, hour: int, frame_id: str) -> str:
        return f"{FRAMES}/{hour}/{self.digest}/{frame_id}.jpg"

    def hour(self, time: float) -> str:
        return f"{self.recording}/{int(time // HOUR)}"

    def segment(self, segment: Segment, written_at: float) -> str:
        return f"{self.hour(segment.start)}/{round(segment.start * 1000)}_{round(segment.end * 1000)}_{int(written_at)}"
