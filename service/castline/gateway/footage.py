"""Finds the video of a stretch, in a stream's file or its recording, or says why there is none."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from castline.archive import Archive
from castline.errors import NotFoundError
from castline.messages.api import Stretch
from castline.messages.media import Names, Segment, VideoFile

Cut = Callable[[VideoFile | Iterable[Segment], float, float], bytes]
"""Makes an MP4 from a start to an end. Its `NotFoundError` says what is wrong with it, such as "begins later"."""

SOUND_MARGIN_SECONDS = 1
"""The sound of a segment's first or last moment may be stored in its neighbour."""


class Footage(NamedTuple):
    version: Hashable
    """It changes when the same stretch would give another clip."""
    cut: Callable[[], bytes]


def find_footage(archive: Archive, cast: str, stretch: Stretch, cut: Cut | None) -> Footage:
    if cut is None:
        raise NotFoundError("this gateway was built without clips; ask one that `castline serve` runs")
    names = Names.of(cast, stretch.stream)
    whereabouts = archive.videos.whereabouts(names)
    if whereabouts.file:
        return _in_file(whereabouts.file, stretch, cut)
    if whereabouts.record_days:
        return _in_recording(archive, names, whereabouts.record_days, stretch, cut)
    raise NotFoundError(
        f"cast {cast!r} has no video at hand of a stream {stretch.stream!r}; give a feed `record_days` in the sources "
        "file, and see that the workers and the gateways have the same --media"
    )


def _in_file(file: VideoFile, stretch: Stretch, cut: Cut) -> Footage:
    path = Path(os.fsdecode(file.path))
    place = f"the file {os.fsencode(path.name).decode(errors='replace')!r} of stream {stretch.stream!r}"
    again = "watch the folder that it is in now, which skips what is indexed"
    try:
        found = path.stat()
    except OSError as error:
        raise NotFoundError(
            f"{place} has been moved, or this gateway cannot reach it ({error.strerror}); {again}, "
            "or mount it here at the path that the worker had"
        ) from None
    if found.st_size != file.size:
        raise NotFoundError(f"{place} has been replaced by one of another size; put the first back, or {again}")
    remedy = "ask for a time within it, or put a whole copy in its place"
    return Footage((file, found.st_mtime_ns), lambda: _explained(cut, file, stretch, place, remedy))


def _in_recording(archive: Archive, names: Names, days: float, stretch: Stretch, cut: Cut) -> Footage:
    stored = archive.videos.segments(names, stretch.start - SOUND_MARGIN_SECONDS, stretch.end + SOUND_MARGIN_SECONDS)
    place = f"the recording of stream {stretch.stream!r}"
    if not any(each.start < stretch.end and each.end > stretch.start for each in stored):
        raise NotFoundError(
            f"{place} has nothing of that time: it began later, has aged out (`record_days` is {days:g}), or has a gap "
            "where the feed or the store was down; for a moment just past, ask again in 6 s, "
            "and to keep more, raise `record_days`"
        )

    def segments() -> Iterator[Segment]:
        for each in stored:
            if content := archive.media.get(each.name):  # It may have aged meanwhile.
                yield Segment(each.start, each.end, content)

    remedy = "ask for another time, and check the feed and the media store"
    return Footage(tuple(stored), lambda: _explained(cut, segments(), stretch, place, remedy))


def _explained(cut: Cut, video: VideoFile | Iterable[Segment], stretch: Stretch, place: str, remedy: str) -> bytes:
    try:
        return cut(video, stretch.start, stretch.end)
    except NotFoundError as cause:
        raise NotFoundError(f"{place} {cause}; {remedy}") from None
