"""What a source is, how a command line gives one, and the name that it gets."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.errors import CastlineError
from castline.vision import Address

_NAMED = re.compile(r"([^=:/\\@]+)=(.+)", re.DOTALL)


@dataclass(frozen=True)
class Named:
    """Two are equal when nothing about them would be watched differently."""

    name: str
    location: str = field(repr=False)
    is_feed: bool
    stem: str | None = None
    """The name that it takes if no other has it. None where the user chose the name."""
    is_found: bool = False
    """Whether it was found in a folder."""
    cast: str | None = None
    programme: int | str | None = None
    headers: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)
    record_days: float | None = None
    aired: float | None = None
    replica: int | None = field(default=None, compare=False)

    @property
    def is_folder(self) -> bool:
        return not self.is_feed and os.path.isdir(self.location)  # noqa: PTH112


def parsed(texts: Iterable[str], programme: int | str | None = None) -> list[Named]:
    """Read each `[NAME=]SOURCE`."""
    found = []
    for number, text in enumerate(dict.fromkeys(texts), 1):
        match = None if exists(text) else _NAMED.fullmatch(text)
        name, location = (match[1].strip(), match[2].strip()) if match else (None, text)
        source = Named(name or "", location, is_url(location), programme=programme)
        found.append(source if name else replace(source, name=(stem := _stem(source, number)), stem=stem))
    return found


def distinct(sources: Sequence[Named]) -> list[Named]:
    """Repeats are dropped, and names that were not given are made unique."""
    sources = list(dict.fromkeys(sources))
    given = Counter(source.name for source in sources if source.stem is None)
    if twice := next((name for name, times in given.items() if times > 1), None):
        raise CastlineError(f"two sources are named {twice!r}; give each its own name")
    if sum(source.location == "-" for source in sources) > 1:
        raise CastlineError("standard input is named twice; it can be only one source")
    taken, result = set(given), []
    for source in sources:
        if source.stem is not None and source.name in taken:
            source = replace(source, name=next(name for name in numbered(source.stem) if name not in taken))
        taken.add(source.name)
        result.append(source)
    return result


def numbered(stem: str) -> Iterable[str]:
    return (f"{stem}-{number}" for number in count(2))


def time_of_broadcast(given: object) -> float:
    """As Unix time. An error's text goes on from the setting's name."""
    with suppress(ValueError):
        given = datetime.fromisoformat(given.strip().upper()) if isinstance(given, str) else given
    if not isinstance(given, datetime) or given.tzinfo is None:
        raise CastlineError("needs a date, a time and an offset from UTC; write it as 2025-03-01T18:00:00+01:00")
    if given.timestamp() < UNIX_TIME_FROM / 1000:
        raise CastlineError("is before 10 September 2001, where times count as seconds into a file; leave it out")
    if given.timestamp() > time.time():
        raise CastlineError("lies in the future; give the time at which the file's first frame was on air")
    return round(given.timestamp(), 3)


def is_url(text: str) -> bool:
    return Address.is_meant_by(text) and (text == "-" or not exists(text))


def exists(text: str) -> bool:
    """Unlike `Path.exists`, it takes any text, however long."""
    return os.path.exists(text)  # noqa: PTH110


def _stem(source: Named, number: int) -> str:
    if not source.is_feed:
        return f"{Path(source.location)}/" if source.is_folder else Path(source.location).stem
    with suppress(CastlineError):  # It is reported when the source is opened.
        return Address(source.location).name
    return f"source {number}"
