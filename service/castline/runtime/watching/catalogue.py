"""What is noted in the media store about the files that were watched, so that none is read twice.

files.v1/stamps/STAMP                     the fingerprint of a file with that size, time and ends
files.v1/streams/STREAM.json              which file a stream holds, and how far it was sent
files.v1/contents/FINGERPRINT/STREAM      the streams that hold a file
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from castline.messages.media import Names
from castline.runtime.watching.notes import Notes
from castline.runtime.watching.sources import Named
from castline.vision import Video
from castline.vision.sources.opening import opened

FILES = "files.v1"
END_BYTES = 2**16


class Holding(BaseModel):
    """A file in a stream."""

    cast: str
    stream: str
    fingerprint: str
    aired: float = 0
    until: float | None = None
    """Where its latest shot ends, on the stream's clock."""
    is_whole: bool = False


class Catalogue:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def fingerprint(self, stamp: str) -> str | None:
        found = self._notes.get(f"{FILES}/stamps/{stamp}")
        return found.decode() if found else None

    def note_fingerprint(self, stamp: str, fingerprint: str) -> None:
        self._notes.put(f"{FILES}/stamps/{stamp}", fingerprint.encode())

    def holding(self, cast: str, stream: str) -> Holding | None:
        return self._holding(Names.of(cast, stream).digest)

    def holdings(self, video: Video) -> list[Holding]:
        streams = sorted(self._notes.within(f"{FILES}/contents/{video.fingerprint}"))
        found = (self._holding(name.rpartition("/")[2]) for name in streams)
        return [each for each in found if each and each.fingerprint == video.fingerprint]

    def has_room(self, video: Video, wanted: Holding) -> bool:
        return self.holding(wanted.cast, wanted.stream) is None

    def note(self, holding: Holding) -> None:
        digest = Names.of(holding.cast, holding.stream).digest
        self._notes.put(f"{FILES}/contents/{holding.fingerprint}/{digest}", b"")
        self._notes.put(f"{FILES}/streams/{digest}.json", holding.model_dump_json().encode())

    def _holding(self, digest: str) -> Holding | None:
        with suppress(ValidationError):
            return Holding.model_validate_json(self._notes.get(f"{FILES}/streams/{digest}.json") or b"")
        return None


def stamp_of(source: Named) -> str | None:
    """It is quick to take, stays when the file is moved, and changes when it is written to."""
    with suppress(OSError):
        if (path := Path(source.location)).is_file():
            with path.open("rb") as file:
                status, start = os.fstat(file.fileno()), file.read(END_BYTES)
                file.seek(max(0, status.st_size - END_BYTES))
                facts = f"{status.st_size} {status.st_mtime_ns} {source.programme!r}".encode()
                return hashlib.sha256(facts + start + file.read(END_BYTES)).hexdigest()[:32]
    return None


def fingerprint_of(video: Video, source: Named) -> str:
    """Each programme of a file is a video of its own, whether it was chosen by number, by name or by default."""
    if source.programme is None:
        return video.fingerprint
    streams = []
    for programme in source.programme, None:
        with opened(Path(source.location).absolute(), programme) as (_, choice):
            streams.append(choice.video.id)
    asked, default = streams
    own = hashlib.sha256(f"{video.fingerprint} {asked}".encode()).hexdigest()[:16]
    return video.fingerprint if asked == default else own
