"""Which sources a worker has: a list of them, their names, and one replica's share."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from castline.errors import CastlineError
from castline.vision import Address
from castline.vision.sources.live.address import is_file

_NAMED = re.compile(r"([^=:/\\@]+)=(.+)", re.DOTALL)


@dataclass(frozen=True)
class Named:
    name: str
    location: str = field(repr=False)
    is_feed: bool
    is_given: bool = False
    """Whether the user chose the name."""


def named(sources: Sequence[str]) -> list[Named]:
    """Read each `[NAME=]SOURCE`. Repeats are dropped, and names that were not given are made unique."""
    parsed = [_parse(text) for text in dict.fromkeys(sources)]
    given = [name for name, _ in parsed if name]
    if twice := next((name for name in given if given.count(name) > 1), None):
        raise CastlineError(f"two sources are named {twice!r}; give each its own name")
    if sum(location == "-" for _, location in parsed) > 1:
        raise CastlineError("standard input is named twice; it can be only one source")
    taken, result = set(given), []
    for number, (name, location) in enumerate(parsed, 1):
        is_feed = Address.is_meant_by(location)
        if not name:
            stem = _feed_name(location, number) if is_feed else Path(location).stem
            name = stem if stem not in taken else next(n for i in count(2) if (n := f"{stem}-{i}") not in taken)
            taken.add(name)
        result.append(Named(name, location, is_feed, is_given=name in given))
    return result


def _parse(text: str) -> tuple[str | None, str]:
    match = None if is_file(text) else _NAMED.fullmatch(text)
    return (match[1].strip(), match[2].strip()) if match else (None, text)


def _feed_name(url: str, number: int) -> str:
    with suppress(CastlineError):  # It is reported when the source is opened.
        return Address(url).name
    return f"source {number}"


def listed_sources(path: Path | None) -> list[str]:
    """A file's lines, less blank ones and those that start with `#`."""
    try:
        lines = path.read_text("utf-8-sig").splitlines() if path else []
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give --sources a readable file") from error
    except UnicodeError:
        raise CastlineError(f"{path}: is not UTF-8; save it as that") from None
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def share_of(sources: Sequence[Named], replica: int, replicas: int) -> Sequence[Named]:
    """Every source goes to exactly one replica, and adding one at the end moves no other."""
    if not sources:
        raise CastlineError("there is no source; name some, or list them in a file for --sources")
    if replica >= replicas:
        raise CastlineError(f"there is no replica {replica} among {replicas}; count from 0, or raise --replicas")
    return sources[replica::replicas]
