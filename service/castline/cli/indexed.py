"""Which files a data folder's streams hold, and how far, as its updates tell."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from castline.cast import ledger
from castline.gateway.view.spans import UNIX_TIME_FROM
from castline.messages import Assigned, Shot, Started, Update, Watched, parse_update
from castline.transport import Embedded, stored_updates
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
    """Streams on Unix time are left out, since no file's seconds can overlap theirs."""

    def __init__(
        self, updates: Iterable[Update] = (), recent_shots: Callable[[str], Collection[bytes]] = lambda cast: ()
    ) -> None:
        self._recent_shots = cache(recent_shots)
        self._casts: defaultdict[str, defaultdict[str, _Stream]] = defaultdict(lambda: defaultdict(_Stream))
        for update in updates:
            match update:
                case Started():
                    self._casts.pop(update.cast, None)
                case Assigned() if update.start * 1000 < UNIX_TIME_FROM:
                    files, file = self._casts[update.cast][update.stream].files, fingerprint_in(update.track)
                    files[file] = max(update.end, files.get(file, 0))
                case Watched() if update.start * 1000 < UNIX_TIME_FROM:
                    stream = self._casts[update.cast][update.stream]
                    stream.last_start, stream.end = update.start, max(update.end, stream.end)

    @classmethod
    def of_folder(cls, data: Path, transport: Embedded, cast: str | None) -> Self:
        alive = set(transport.casts())  # A cast that was reset keeps its updates, and starts afresh all the same.
        updates = map(parse_update, stored_updates(data, cast))
        return cls((update for update in updates if update.cast in alive), transport.recent_shots)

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
        return not stream.files and as_long and len(self._recent_shots(cast)) >= ledger.HORIZON

    def _holds(self, cast: str, name: str, video: Video) -> bool:
        stream = self._casts[cast][name]
        if stream.files:
            return video.fingerprint in stream.files
        # No update holds a shot's id, so without tracks only the engine can tell.
        start = stream.last_start
        last = Shot(stream=name, id=shot_id(video.fingerprint, start), start=start, end=start, model="any", tracks=[])
        return ledger.digest_of(last) in self._recent_shots(cast)
