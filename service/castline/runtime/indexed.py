"""Which files a data folder's streams hold, and how far, as its archive tells."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from castline.archive import Archive
from castline.archive.queries.files import Held, held
from castline.cast.state.ledger import digest_of
from castline.messages import Shot
from castline.transport import Embedded
from castline.tuning import Tuning
from castline.vision import Video
from castline.vision.ids import fingerprint_in, shot_id

SAME_LENGTH_SECONDS = 0.5


@dataclass
class _Stream:
    files: dict[str | None, float] = field(default_factory=dict)
    """Where the last track of each fingerprint ends."""
    last_start: float = 0
    end: float = 0


class Indexed:
    def __init__(
        self,
        streams: Iterable[tuple[str, Held]] = (),
        recent_shots: Callable[[str], Collection[bytes]] = lambda cast: (),
        horizon: float = math.inf,
    ) -> None:
        self._recent_shots, self._horizon = cache(recent_shots), horizon
        self._casts: defaultdict[str, dict[str, _Stream]] = defaultdict(dict)
        for cast, each in streams:
            stream = self._casts[cast][each.stream] = _Stream(last_start=each.last_start, end=each.end)
            for track, end in each.tracks:
                file = fingerprint_in(track)
                stream.files[file] = max(end, stream.files.get(file, 0))

    @classmethod
    def of_archive(cls, archive: Archive, transport: Embedded, cast: str | None, tuning: Tuning) -> Self:
        found = []
        for name in transport.casts():  # One that was reset keeps its record, and starts afresh all the same.
            if cast in (None, name):
                with archive.reading(name) as reading:
                    found += [(name, each) for each in held(reading)]
        return cls(found, transport.recent_shots, tuning.memory.horizon)

    def streams_of(self, video: Video, cast: str | None) -> dict[str, float]:
        """The streams that hold the file, each up to which second. Without a cast, those that are their own."""
        found = {}
        for own in [cast] if cast else list(self._casts):
            for name, stream in self._casts[own].items():
                if (cast or name == own) and self._holds(own, name, video):
                    found[name] = stream.files[video.fingerprint] if len(stream.files) > 1 else stream.end
        return found

    def has_room(self, video: Video, cast: str, name: str) -> bool:
        """Whether the stream is new, or else is faceless, too old to be recognised, and as long as the file."""
        if (stream := self._casts[cast].get(name)) is None:
            return True
        as_long = abs(stream.end - (video.duration or 0)) < SAME_LENGTH_SECONDS
        return not stream.files and as_long and len(self._recent_shots(cast)) >= self._horizon

    def _holds(self, cast: str, name: str, video: Video) -> bool:
        stream = self._casts[cast][name]
        if stream.files:
            return video.fingerprint in stream.files
        # No update holds a shot's id, so without tracks only the engine can tell.
        start = stream.last_start
        last = Shot(stream=name, id=shot_id(video.fingerprint, start), start=start, end=start, model="any", tracks=[])
        return digest_of(last) in self._recent_shots(cast)
