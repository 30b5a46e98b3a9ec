"""Which files a data folder's streams hold, and how far, as its archive tells."""

from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from castline.archive import Archive
from castline.archive.queries.files import Held, held
from castline.cast.state.ledger import digest_of
from castline.errors import NotFoundError
from castline.messages import Shot
from castline.runtime.watching.catalogue import Catalogue, Holding
from castline.transport import Embedded
from castline.tuning import Tuning
from castline.vision import Video
from castline.vision.ids import fingerprint_in, shot_id

SAME_LENGTH_SECONDS = 0.5

_Timeline = tuple[str, str, bool]
"""A cast, a stream, and whether it is on Unix time."""


class _Contents(NamedTuple):
    timelines: dict[_Timeline, Held]
    files: defaultdict[str, list[Holding]]
    """By fingerprint."""
    nameless: dict[_Timeline, Held]
    """Those of which neither a track nor the catalogue tells the file."""


class Indexed:
    """The archive is right where it and the catalogue differ, as after a reset or a kill."""

    def __init__(self, archive: Archive, transport: Embedded, tuning: Tuning, catalogue: Catalogue) -> None:
        self._archive, self._transport, self._catalogue = archive, transport, catalogue
        self._recent_shots, self._horizon = cache(transport.recent_shots), tuning.memory.horizon

    def holdings(self, video: Video) -> list[Holding]:
        found = self._contents.files[video.fingerprint] + [
            _holding(cast, timeline, video.fingerprint, timeline.end)
            for (cast, _, _), timeline in self._contents.nameless.items()
            if self._ends_with_a_shot_of(video, cast, timeline)
        ]
        return [each.model_copy(update={"is_whole": self._is_whole(each)}) for each in found]

    def has_room(self, video: Video, wanted: Holding) -> bool:
        """Whether the stream is new, or else is faceless, too old to be recognised, and as long as the file."""
        place, is_dated = (wanted.cast, wanted.stream), bool(wanted.aired)
        if (*place, not is_dated) in self._contents.timelines and (is_dated or self._catalogue.holding(*place)):
            return False  # It holds a file on the other clock.
        if (timeline := self._contents.timelines.get((*place, is_dated))) is None:
            return True
        is_as_long = abs(timeline.end - wanted.aired - (video.duration or 0)) < SAME_LENGTH_SECONDS
        is_nameless = (*place, is_dated) in self._contents.nameless
        return is_nameless and is_as_long and len(self._recent_shots(wanted.cast)) >= self._horizon

    @cached_property
    def _contents(self) -> _Contents:
        contents = _Contents({}, defaultdict(list), {})
        for cast, timeline in self._timelines():
            key, files = (cast, timeline.stream, bool(timeline.aired)), self._files_in(cast, timeline)
            contents.timelines[key] = timeline
            if not files:
                contents.nameless[key] = timeline
            for file in filter(None, files):
                contents.files[file].append(_holding(cast, timeline, file, files[file]))
        return contents

    def _timelines(self) -> list[tuple[str, Held]]:
        found = []
        for cast in self._transport.casts():  # One that was reset keeps its record, and starts afresh all the same.
            with suppress(NotFoundError), self._archive.reading(cast) as reading:  # It may have begun just now.
                found += [(cast, timeline) for timeline in held(reading)]
        return found

    def _files_in(self, cast: str, timeline: Held) -> dict[str | None, float]:
        """Where each fingerprint ends."""
        files = {fingerprint_in(track): end for track, end in sorted(timeline.tracks, key=lambda track: track[1])}
        if not files and (noted := self._catalogue.holding(cast, timeline.stream)) and noted.aired == timeline.aired:
            return {noted.fingerprint: timeline.end}
        return files if len(files) > 1 else dict.fromkeys(files, timeline.end)

    def _is_whole(self, holding: Holding) -> bool:
        noted = self._catalogue.holding(holding.cast, holding.stream)
        if not (noted and noted.is_whole and noted.fingerprint == holding.fingerprint):
            return False
        return (noted.until or 0) <= self._contents.timelines[holding.cast, holding.stream, bool(holding.aired)].end

    def _ends_with_a_shot_of(self, video: Video, cast: str, timeline: Held) -> bool:
        """No update holds a shot's id, so only the engine can tell."""
        name, start = timeline.stream, timeline.last_start
        last = Shot(stream=name, id=shot_id(video.fingerprint, start), start=start, end=start, model="any", tracks=[])
        return digest_of(last) in self._recent_shots(cast)


def _holding(cast: str, timeline: Held, fingerprint: str, until: float) -> Holding:
    return Holding(cast=cast, stream=timeline.stream, fingerprint=fingerprint, aired=timeline.aired, until=until)
