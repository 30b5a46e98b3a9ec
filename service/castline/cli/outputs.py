"""What commands write: files of JSON lines, and the cast list on the terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.gateway import View
    from castline.messages import Shot, Update

PEOPLE_SHOWN = 50


def warn(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; name a file that can be written") from error


def print_casts(view: "View") -> None:
    for cast in view.casts():
        everyone = view.people(cast.name, unlisted=True, limit=1).total
        if not everyone:
            print(f"{cast.name}: no faces were found that are clear enough to tell who they are", flush=True)
            continue
        unlisted = f", and {everyone - cast.people} seen too briefly to list" if everyone > cast.people else ""
        print(f"{cast.name}: {cast.people} {'person' if cast.people == 1 else 'people'}{unlisted}")
        if cast.people:
            print(f"  {'person':<8}{'screen time':>13}{'appearances':>13}")
        for person in view.people(cast.name, limit=PEOPLE_SHOWN).people:
            name = "".join(filter(str.isprintable, person.name or ""))
            minutes, seconds = divmod(round(person.screen_time, 1), 60)
            print(f"  {person.id:<8}{f'{minutes:.0f}:{seconds:04.1f}':>13}{person.appearances:>13}  {name}".rstrip())
        if cast.people > PEOPLE_SHOWN:
            print(f"  and {cast.people - PEOPLE_SHOWN} more")
    sys.stdout.flush()
