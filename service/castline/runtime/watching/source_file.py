"""Reads the file that `--sources` names. No error quotes a URL or a header's value."""

import math
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from castline.errors import CastlineError
from castline.runtime.watching.sources import Named, exists, is_url, parsed, time_of_broadcast
from castline.toml_tables import MAX_FILE_BYTES, is_name, keyed, read_tables
from castline.vision import Address

_KEYS = "name", "url", "path", "cast", "programme", "headers", "record_days", "aired", "replica"
_TABLE_HEADER = re.compile(r"^\s*\[+\s*source", re.IGNORECASE | re.MULTILINE)


def file_at(path: Path) -> Path:
    """A folder stands for its sources.toml, or else for its sources.txt."""
    with suppress(OSError):  # It is explained when the file is read.
        if path.is_dir():
            tables, lines = path / "sources.toml", path / "sources.txt"
            return lines if lines.exists() and not tables.exists() else tables
    return path


def read_sources(path: Path) -> list[Named]:
    """`[[source]]` tables, or else one `[NAME=]SOURCE` a line."""
    if path.suffix.lower() != ".toml":
        if not _TABLE_HEADER.search(text := _text(path)):
            return parsed(line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#"))
        if not path.is_file():
            raise CastlineError(f"{path} is a pipe, which cannot be followed; put the [[source]] tables in a file")

    def by_name(table: dict[str, Any]) -> tuple[str, Named]:
        source = _source(table, path.absolute().parent)
        return source.name, source

    tables = read_tables(path, "source", "a name and a url", may_be_empty=True)
    repeat = "repeats an earlier name; give each its own"
    return list(keyed(tables, by_name, f"{path}: source", repeat=repeat, known_as=_known_as).values())


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise CastlineError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; give --sources a list of sources")
        return content.decode("utf-8-sig")
    except OSError as error:
        place = "--sources" if is_url(str(path)) else path
        raise CastlineError(f"{place}: {error.strerror}; give --sources a readable file") from None
    except UnicodeError:
        raise CastlineError(f"{path}: is not UTF-8; save it as that") from None


def _known_as(table: dict[str, Any]) -> str:
    name = table.get("name")
    return f" ({name!r})" if is_name(name) and not is_url(name) else ""


def _source(table: dict[str, Any], folder: Path) -> Named:
    if unknown := sorted(table.keys() - _KEYS):
        shown = (
            f"the unknown key {unknown[0]!r}" if re.fullmatch(r"[A-Za-z_ -]{1,20}", unknown[0]) else "an unknown key"
        )
        raise CastlineError(f"has {shown}; use only {', '.join(_KEYS)}, in lower case")
    source = Named(
        _name(table.get("name"), "name"),
        *_location(table, folder),
        cast=_name(table["cast"], "cast") if "cast" in table else None,
        programme=_programme(table.get("programme")),
        headers=_headers(table.get("headers", {})),
        record_days=_record_days(table.get("record_days", 0)),
        replica=_replica(table.get("replica")),
    )
    if source.is_feed:
        try:
            Address(source.location, dict(source.headers))
        except CastlineError as error:
            raise CastlineError(f"cannot be used: {error}") from None
    return replace(source, aired=_aired(table["aired"], source)) if "aired" in table else source


def _name(value: object, key: str) -> str:
    if not (is_name(value) and value.strip()):
        raise CastlineError(f'needs a {key} of 1 to 200 characters in quotes, such as {key} = "news"')
    if "://" in value:  # It would stand in every log and metric.
        raise CastlineError(f'has a URL for its {key}; put that in url, and give it a {key} such as "news"')
    return value.strip()


def _location(table: dict[str, Any], folder: Path) -> tuple[str, bool]:
    """And whether it is a feed's."""
    given = [table[key] for key in ("url", "path") if key in table]
    if len(given) != 1 or not isinstance(given[0], str) or not (text := given[0].strip()) or "\0" in text:
        raise CastlineError('needs one url in quotes, such as url = "https://cdn.example/live.m3u8", or a path there')
    path = str(folder / os.path.expanduser(text))  # noqa: PTH111
    # A URL without its scheme must not pass for a path, since errors quote those.
    is_feed = text == "-" or (not exists(path) and (is_url(text) or bool(re.search(r"\?.*=", text))))
    return text if is_feed else path, is_feed


def _programme(value: object) -> int | str | None:
    if value is None or (type(value) is int and value >= 0) or (isinstance(value, str) and value.strip()):
        return value
    raise CastlineError('needs its programme as a number or a name, such as programme = 4164 or programme = "News"')


def _headers(value: object) -> frozenset[tuple[str, str]]:
    if not (isinstance(value, dict) and all(isinstance(each, str) for each in value.values())):
        raise CastlineError(
            'needs its headers as a table of texts, such as headers = { Referer = "https://a.example" }'
        )
    return frozenset(value.items())


def _record_days(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise CastlineError("needs its record_days as a number without quotes, such as 7 or 0.5; 0 records nothing")
    return value or None


def _replica(value: object) -> int | None:
    if value is None or (type(value) is int and value >= 0):
        return value
    raise CastlineError("needs its replica as a whole number without quotes, counted from 0")


def _aired(value: object, source: Named) -> float:
    if source.is_feed or source.is_folder:
        raise CastlineError("has aired, which only a single file can have; remove it, or list that file by itself")
    try:
        return time_of_broadcast(value)
    except CastlineError as error:
        raise CastlineError(f"has an aired that {error}") from None
