"""Writes a download to a file."""

import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from castline.errors import CastlineError


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """A failure half-way leaves the file as it was. A pipe or a device is written to as the parts come."""
    try:
        if path.is_relative_to("/dev/fd") or path.parent == Path("/dev") or (path.exists() and not path.is_file()):
            with path.open("wb") as file:
                file.writelines(parts)
        else:
            _replace(path.resolve(), parts)
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; name a file that can be written") from error


def _replace(path: Path, parts: Iterable[bytes]) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.writelines(parts)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
