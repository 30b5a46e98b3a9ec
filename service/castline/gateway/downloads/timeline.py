"""The appearances as an OpenTimelineIO timeline, with a track for each person on each channel."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from functools import cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from opentimelineio import core, opentime, schema

from castline.errors import InvalidError
from castline.gateway.downloads.cells import dated
from castline.messages.airtime import CountedAppearance
from castline.messages.api import MAX_CLIP_SECONDS
from castline.messages.media import Whereabouts

MAX_CLIPS = 20_000
"""A timeline is made in memory, and no editor would open a longer one."""

_NTSC_RATES = [base * 1000 / 1001 for base in (24, 30, 48, 60, 120)]


class Videos(NamedTuple):
    """How a clip refers to its video."""

    whereabouts: Callable[[str, str], Whereabouts]
    """Of a cast's stream."""
    ends: Mapping[tuple[str, str], float]
    """How far each was watched, which for a file is as much of its length as is known."""
    gateway: str
    """The URL from which recordings can be fetched."""
    with_folders: bool
    """Whether a file's whole path may be told, or only its name."""


class _Cut(NamedTuple):
    start: float
    end: float
    appearance: CountedAppearance


def timeline(
    appearances: Iterable[CountedAppearance],
    videos: Videos,
    name: str,
    zone: ZoneInfo,
    rate: float,
    about: dict[str, str],
) -> bytes:
    """It begins with the first appearance, at that time of day. A file on its own clock lies at its own positions."""
    tracks = _cuts_by_track(appearances)
    first = min((cut.start for cuts in tracks.values() for cut in cuts if dated(cut.start, zone)), default=0)
    editor = _Editor(videos, zone, next((each for each in _NTSC_RATES if abs(each - rate) < 0.005), rate), first)
    made = schema.Timeline(name, global_start_time=editor.time(editor.timecode), metadata={"castline": about})
    made.tracks.extend(editor.track(tracks[key]) for key in sorted(tracks))
    text: str = core.serialize_json_to_string(made, indent=-1)
    return text.encode()


def _cuts_by_track(appearances: Iterable[CountedAppearance]) -> dict[tuple[str, ...], list[_Cut]]:
    tracks: defaultdict[tuple[str, ...], list[_Cut]] = defaultdict(list)
    count = 0.0
    for each in appearances:
        who = each.identity or f"{each.cast}/{each.person}"
        tracks[each.channel, each.name, who] += (_Cut(start, end, each) for start, end in each.spans)
        if (count := count + sum(1 + (end - start) // MAX_CLIP_SECONDS for start, end in each.spans)) > MAX_CLIPS:
            raise InvalidError(f"a timeline takes {MAX_CLIPS:,} clips; choose a shorter range, a channel or a person")
    return tracks


class _Editor:
    def __init__(self, videos: Videos, zone: ZoneInfo, rate: float, first: float) -> None:
        self._videos, self._zone, self._rate = videos, zone, rate
        self._whereabouts = cache(videos.whereabouts)
        self._origin = math.floor(first)
        began = dated(self._origin, zone)
        since_midnight = (
            timedelta(hours=began.hour, minutes=began.minute, seconds=began.second) if began else timedelta()
        )
        self.timecode = self._frames(since_midnight.total_seconds())

    def track(self, cuts: list[_Cut]) -> Any:
        """Each edge is rounded to a frame by itself, so no error builds up along the track."""
        first = cuts[0].appearance
        about = {"identity": first.identity, "channel": first.channel, "attributes": first.attributes}
        track = schema.Track(f"{first.name} ({first.channel})", metadata={"castline": about})
        filled = 0
        for start, end, each in sorted(self._pieces(cuts), key=lambda cut: (self._place(cut.start), cut.end)):
            begins, ends = self._place(start), self._place(end)
            hidden = max(0, filled - begins)  # A person can be in the picture twice, and a track shows one clip.
            if (length := max(ends - begins, 1) - hidden) <= 0:
                continue
            if begins > filled:
                track.append(schema.Gap(duration=self.time(begins - filled)))
            media, source_start = self._media(start, end, each)
            details = each.model_dump(include={"id", "cast", "person", "programme", "confidence", "still"})
            source = self._range(source_start + hidden, length)
            track.append(schema.Clip(each.name, media, source, {"castline": details | {"start": start, "end": end}}))
            filled = begins + hidden + length
        return track

    def time(self, frames: int) -> Any:
        return opentime.RationalTime(frames, self._rate)

    def _pieces(self, cuts: list[_Cut]) -> Iterator[_Cut]:
        """A gateway gives a recording a minute at a time."""
        for start, end, each in cuts:
            while self._is_recorded(each) and round(end - start, 3) > MAX_CLIP_SECONDS:
                yield _Cut(start, start := round(start + MAX_CLIP_SECONDS, 3), each)
            yield _Cut(start, end, each)

    def _media(self, start: float, end: float, each: CountedAppearance) -> tuple[Any, int]:
        """The reference to a stretch's video, and the frame of that video at which the stretch starts."""
        if file := self._whereabouts(each.cast, each.channel).file:
            path = PurePosixPath(os.fsdecode(file.path))
            url = path.as_uri() if self._videos.with_folders else quote(os.fsencode(path.name))
            known = max(end, self._videos.ends.get((each.cast, each.channel), end)) - file.aired
            whole = self._range(0, math.ceil(known * self._rate) + 1)  # Rounding may take a clip one frame further.
            return schema.ExternalReference(url, whole), self._frames(start - file.aired)
        if self._is_recorded(each):
            stretch = urlencode({"stream": each.channel, "start": start, "end": end})
            url = f"{self._videos.gateway.rstrip('/')}/v1/casts/{quote(each.cast, safe='')}/clip?{stretch}"
            return schema.ExternalReference(url, self._range(0, max(self._place(end) - self._place(start), 1))), 0
        timecode = self.timecode if dated(start, self._zone) else 0
        return schema.MissingReference(each.channel), timecode + self._place(start)

    def _is_recorded(self, each: CountedAppearance) -> bool:
        whereabouts = self._whereabouts(each.cast, each.channel)
        return bool(whereabouts.record_days and not whereabouts.file)

    def _place(self, moment: float) -> int:
        return self._frames(moment - self._origin if dated(moment, self._zone) else moment)

    def _frames(self, seconds: float) -> int:
        return round(seconds * self._rate)

    def _range(self, first: int, length: int) -> Any:
        return opentime.TimeRange(self.time(first), self.time(length))
