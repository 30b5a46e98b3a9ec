"""What commands write: warnings and the cast list on the terminal."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from castline.archive import Archive
    from castline.messages.api import Person

PEOPLE_SHOWN = 50


def warn(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(filter(str.isprintable, text))


def print_casts(archive: "Archive") -> None:
    for cast in archive.casts():
        everyone = archive.people(cast.name, unlisted=True, limit=1).total
        if not everyone:
            print(f"{cast.name}: no faces were found that are clear enough to tell who they are", flush=True)
            continue
        unlisted = f", and {everyone - cast.people} seen too briefly to list" if everyone > cast.people else ""
        print(f"{cast.name}: {cast.people} {'person' if cast.people == 1 else 'people'}{unlisted}")
        if cast.people:
            _print_people(archive.people(cast.name, order="in_person", limit=PEOPLE_SHOWN).people)
        if cast.people > PEOPLE_SHOWN:
            print(f"  and {cast.people - PEOPLE_SHOWN} more")
    sys.stdout.flush()


def _print_people(people: "list[Person]") -> None:
    has_stills = any(person.still_time for person in people)
    _print_row("person", ["in person", "as a still"] if has_stills else ["screen time"], "appearances")
    for person in people:
        times = [person.time_in_person, person.still_time] if has_stills else [person.screen_time]
        name = printable(person.name or "")
        _print_row(person.id, list(map(_duration, times)), str(person.appearances), name)


def _print_row(person: str, times: list[str], appearances: str, name: str = "") -> None:
    figures = "".join(f"{cell:>13}" for cell in (*times, appearances))
    print(f"  {person:<8}{figures}  {name}".rstrip())


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"
