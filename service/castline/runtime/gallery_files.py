"""Reads what `castline enrol` is given: a folder of photos, one photo, or JSON lines of embeddings."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from castline.errors import CastlineError, MessageError
from castline.messages import numbered_lines, open_lines
from castline.messages.corrections import MAX_PHOTO_BYTES, PersonName
from castline.messages.identities import EXPORTED_ATTRIBUTES, EXPORTED_EMBEDDINGS
from castline.messages.lines import parse_as
from castline.messages.shots import Embedding, Name

PHOTO_SUFFIXES = ".jpg", ".jpeg", ".png", ".webp"
TABLE_SUFFIXES = ".csv", ".tsv"

_CLUTTER = "thumbs.db", "desktop.ini", "__macosx"
_NAME: TypeAdapter[str] = TypeAdapter(PersonName)


class _Line(BaseModel, allow_inf_nan=False):
    name: PersonName
    model: Name | None = None
    embedding: Embedding | None = Field(description="Null enrols the name alone.")


class Item(NamedTuple):
    """One face, or why there is none. `place` tells the user which."""

    place: str
    name: str = ""
    face: bytes | list[float] | None = None
    model: str | None = None
    fault: str | None = None


def items_of(path: Path) -> Iterator[Item]:
    if not path.exists():
        raise CastlineError(f"{path}: there is no such file or folder; check the path")
    if path.is_dir():
        yield from _in_folder(path)
    elif path.suffix.lower() == ".zip":
        raise CastlineError(f"{path}: is a ZIP file; unpack it, and give the folder")
    elif path.suffix.lower() in PHOTO_SUFFIXES:
        yield _photo(path, path.stem)
    elif path.suffix.lower() not in TABLE_SUFFIXES:
        yield from _in_lines(path)


def table_of(path: Path) -> Path | None:
    """The attributes that go with it."""
    table = path / EXPORTED_ATTRIBUTES if path.is_dir() else path
    return table if table.suffix.lower() in TABLE_SUFFIXES and table.exists() else None


def _in_folder(folder: Path) -> Iterator[Item]:
    is_export = (folder / EXPORTED_EMBEDDINGS).exists()
    if is_export:
        yield from _in_lines(folder / EXPORTED_EMBEDDINGS)
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise CastlineError(f"{folder}: {error.strerror}; give a folder that can be read") from error
    for entry in entries:
        if entry.name in (EXPORTED_EMBEDDINGS, EXPORTED_ATTRIBUTES) or _is_clutter(entry.name):
            continue
        if not entry.is_dir():
            yield _photo(entry, entry.stem)
            continue
        files = [each for each in sorted(entry.rglob("*")) if not each.is_dir()]
        files = [each for each in files if not any(map(_is_clutter, each.relative_to(entry).parts))]
        yield from (_photo(file, unquote(entry.name) if is_export else entry.name) for file in files)
        if not files:
            yield Item(str(entry), fault="no photo is in this folder; add one, or see that it can be read")


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _photo(path: Path, name: str) -> Item:
    item = Item(str(path))
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        return item._replace(fault="it is no JPEG, PNG or WebP file; convert it to one")
    try:
        name = _NAME.validate_python(unicodedata.normalize("NFC", name))  # A Mac stores accents apart from letters.
        if path.stat().st_size > MAX_PHOTO_BYTES:
            return item._replace(fault=f"the photo is over {MAX_PHOTO_BYTES >> 20} MiB; shrink it")
        return item._replace(name=name, face=path.read_bytes() if path.is_file() else b"")
    except ValidationError:
        return item._replace(fault="its name is not 1 to 200 printable characters; rename it")
    except OSError as error:
        return item._replace(fault=f"{error.strerror}; see that it can be read")


def _in_lines(path: Path) -> Iterator[Item]:
    with open_lines(path) as file:
        for number, text in numbered_lines(file):
            try:
                line = parse_as(_Line, text)
            except MessageError as error:
                yield Item(f"{path}:{number}", fault=str(error))
            else:
                yield Item(f"{path}:{number}", line.name, line.embedding, line.model)
