"""The files that a command is asked to read or write."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.messages import Shot, Update


@contextmanager
def json_lines(path: Path | None, *, spare: Iterable[Path]) -> Iterator[Callable[[Iterable["Shot | Update"]], None]]:
    """Yield a function that writes messages to the file, if one is asked for. It must be none of those to spare."""
    if path is None:
        yield lambda messages: None
        return
    if path.is_file() and any(other.exists() and path.samefile(other) for other in spare):
        raise CastlineError(f"{path}: this command already uses that file; write to another")

    def write(messages: Iterable["Shot | Update"]) -> None:
        with _explained(path):
            file.writelines(f"{message.to_json()}\n" for message in messages)
            file.flush()

    with _explained(path):
        file = path.open("w", encoding="utf-8", newline="\n")
    try:
        yield write
    finally:
        with _explained(path):
            file.close()


def write_text(path: Path, text: str) -> None:
    with _explained(path):
        path.write_text(text, encoding="utf-8", newline="")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; name a file that can be read") from error


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; name a file that can be written") from error
