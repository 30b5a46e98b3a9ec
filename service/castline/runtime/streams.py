"""Gives each file a stream of its own: the one that it had before, or else one that no other video has."""

import math
import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from castline.errors import CastlineError
from castline.runtime.health import Report
from castline.runtime.indexed import Indexed
from castline.runtime.sources import Named
from castline.vision import Video


class Place(NamedTuple):
    stream: str
    indexed_until: float = -math.inf


class Streams:
    def __init__(self, sources: Sequence[Named], cast: str | None, indexed: Indexed, report: Report) -> None:
        self._cast, self._indexed, self._report = cast, indexed, report
        self._reserved = {source.name for source in sources}
        self._claimed: dict[str, str] = {}
        """The fingerprint in each stream that this command has given out."""

    def place(self, source: Named, video: Video) -> Place | None:
        """None for a copy of an earlier source. It reads the whole file."""
        held = self._indexed.streams_of(video, self._cast)
        copies = [name for name, fingerprint in self._claimed.items() if fingerprint == video.fingerprint]
        if twin := next((name for name in copies if self._may_be(name, source)), None):
            self._report(f"{source.location}: is the same video as the source {twin!r}, and counts only once")
            return None
        if own := [name for name in held if self._may_be(name, source)]:
            name = source.name if source.name in own else own[0]
            self._report(f"{source.location}: is indexed already as {name!r}, up to {held[name]:.1f} s")
        else:
            name = self._free_name(source, video)
            if other := next(chain(held, copies), None):
                self._report(f"{source.location}: is indexed already as {other!r}; {name!r} is a second cast of it")
        self._claimed[name] = video.fingerprint
        return Place(name, held[name]) if name in held else Place(name)

    def _may_be(self, name: str, source: Named) -> bool:
        """Without a shared cast, another name asks for another cast, in which the file is new."""
        if self._cast or name == source.name:
            return True
        return not source.is_given and bool(re.fullmatch(rf"{re.escape(Path(source.location).stem)}(-\d+)?", name))

    def _free_name(self, source: Named, video: Video) -> str:
        def is_free(name: str) -> bool:
            return name not in self._claimed and self._indexed.has_room(video, self._cast or name, name)

        if is_free(source.name):
            return source.name
        if source.is_given:
            raise CastlineError(
                f"{source.location}: the stream {source.name!r} holds another video; give this one another NAME="
            )
        numbered = (f"{Path(source.location).stem}-{number}" for number in count(2))
        name = next(name for name in numbered if name not in self._reserved and is_free(name))
        self._report(f"{source.location}: the stream {source.name!r} holds another video, so this one is {name!r}")
        return name
