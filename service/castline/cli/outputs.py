"""What commands write: warnings and the cast list on the terminal."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from castline.archive import Archive

PEOPLE_SHOWN = 50


def warn(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_casts(archive: "Archive") -> None:
    for cast in archive.casts():
        everyone = archive.people(cast.name, unlisted=True, limit=1).total
        if not everyone:
            print(f"{cast.name}: no faces were found that are clear enough to tell who they are", flush=True)
            continue
        unlisted = f", and {everyone - cast.people} seen too briefly to list" if everyone > cast.people else ""
        print(f"{cast.name}: {cast.people} {'person' if cast.people == 1 else 'people'}{unlisted}")
        if cast.people:
            print(f"  {'person':<8}{'screen time':>13}{'appearances':>13}")
        for person in archive.people(cast.name, limit=PEOPLE_SHOWN).people:
            name = "".join(filter(str.isprintable, person.name or ""))
            minutes, seconds = divmod(round(person.screen_time, 1), 60)
            print(f"  {person.id:<8}{f'{minutes:.0f}:{seconds:04.1f}':>13}{person.appearances:>13}  {name}".rstrip())
        if cast.people > PEOPLE_SHOWN:
            print(f"  and {cast.people - PEOPLE_SHOWN} more")
    sys.stdout.flush()
