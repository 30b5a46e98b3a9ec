"""Gives each file a stream of its own: the one that it had before, or else one that no other video has."""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Protocol

from castline.errors import CastlineError
from castline.runtime.health import Report
from castline.runtime.watching.catalogue import Holding
from castline.runtime.watching.sources import Named, numbered
from castline.vision import Video


class Past(Protocol):
    """What earlier commands have indexed."""

    def holdings(self, video: Video) -> list[Holding]: ...

    def has_room(self, video: Video, wanted: Holding) -> bool: ...


class Streams:
    """Place one file at a time, and `claim` its stream before placing the next."""

    def __init__(self, past: Past, report: Report) -> None:
        self._past, self._report = past, report
        self._given: defaultdict[str, dict[tuple[str, str], Holding]] = defaultdict(dict)
        """What this command has given out, by fingerprint. Each is brought up to date as its shots are sent."""
        self._is_claimed: dict[tuple[str, str], bool] = {}
        """By cast and stream. It is False once the source has left the list."""
        self.reserved: Collection[str] = ()
        """The names of the listed sources."""

    def holdings(self, video: Video) -> list[Holding]:
        """The streams of all casts that hold the file."""
        earlier = {_place(each): each for each in self._past.holdings(video)}
        return list((earlier | self._given[video.fingerprint]).values())

    def place(self, source: Named, video: Video) -> Holding | None:
        """None for a copy of another source."""
        held = [each for each in self.holdings(video) if each.cast == (source.cast or each.stream)]
        own = [each for each in held if _may_be(each.stream, source)]
        if twin := next((each for each in own if self._is_claimed.get(_place(each))), None):
            self._report(f"{source.location}: is the same video as the source {twin.stream!r}, and counts only once")
            return None
        if own:
            return self._as_before(source, min(own, key=lambda each: each.stream != source.name))
        new = self._free_place(source, video)
        if held:
            self._report(
                f"{source.location}: is indexed already as {held[0].stream!r}; {new.stream!r} is a second cast of it"
            )
        return new

    def claim(self, holding: Holding) -> None:
        self._given[holding.fingerprint][_place(holding)] = holding
        self._is_claimed[_place(holding)] = True

    def release(self, holding: Holding) -> None:
        self._is_claimed[_place(holding)] = False
        if holding.until is None:
            del self._given[holding.fingerprint][_place(holding)], self._is_claimed[_place(holding)]

    def _as_before(self, source: Named, holding: Holding) -> Holding:
        if source.aired not in (None, holding.aired):
            how = f"as aired at {_shown(holding.aired)}" if holding.aired else "without a time of broadcast"
            raise CastlineError(
                f"{source.location}: is indexed already as {holding.stream!r}, {how}, and is not counted again; "
                f"leave its time out, or reset the cast {holding.cast!r} to index it anew"
            )
        if not (source.is_found and holding.is_whole):  # A folder may have thousands, and sums them up.
            seconds = (holding.until or holding.aired) - holding.aired
            rest = "which is its end" if holding.is_whole else "and goes on from there"
            self._report(f"{source.location}: is indexed already as {holding.stream!r}, up to {seconds:.1f} s, {rest}")
        return holding

    def _free_place(self, source: Named, video: Video) -> Holding:
        def under(name: str) -> Holding:
            return Holding(
                cast=source.cast or name, stream=name, fingerprint=video.fingerprint, aired=source.aired or 0
            )

        def is_free(wanted: Holding) -> bool:
            is_anothers = wanted.stream in self.reserved and (source.is_found or wanted.stream != source.name)
            return not is_anothers and _place(wanted) not in self._is_claimed and self._past.has_room(video, wanted)

        if is_free(wanted := under(source.name)):
            return wanted
        if source.stem is None:
            raise CastlineError(
                f"{source.location}: the stream {source.name!r} holds another video; give this one another name"
            )
        free = next(filter(is_free, map(under, numbered(source.stem))))
        self._report(
            f"{source.location}: the stream {source.name!r} holds another video, so this one is {free.stream!r}"
        )
        return free


def _place(holding: Holding) -> tuple[str, str]:
    return holding.cast, holding.stream


def _may_be(stream: str, source: Named) -> bool:
    """Without a shared cast, another name asks for another cast, in which the file is new. A folder asks for none."""
    if source.cast or source.is_found or stream == source.name:
        return True
    return source.stem is not None and bool(re.fullmatch(rf"(.*/)?{re.escape(source.stem)}(-\d+)?", stream))


def _shown(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).isoformat()
