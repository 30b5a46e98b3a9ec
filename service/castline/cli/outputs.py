"""What commands write: warnings and the cast list on the terminal."""

import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from castline.archive import Archive
    from castline.messages.api import Person, Suggestion

PEOPLE_SHOWN = 50


def warn(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(filter(str.isprintable, text))


def print_casts(archive: "Archive") -> None:
    from castline.archive.queries.printed import is_named_automatically
    from castline.archive.queries.suggestions import suggestions

    for cast in archive.casts():
        everyone = archive.people(cast.name, unlisted=True, limit=1).total
        if not everyone:
            print(f"{cast.name}: no faces were found that are clear enough to tell who they are", flush=True)
            continue
        unlisted = f", and {everyone - cast.people} seen too briefly to list" if everyone > cast.people else ""
        print(f"{cast.name}: {cast.people} {'person' if cast.people == 1 else 'people'}{unlisted}")
        people = archive.people(cast.name, order="in_person", limit=PEOPLE_SHOWN).people
        with archive.reading(cast.name) as reading:
            suggested, named = suggestions(reading), {each.id: each.name for each in people if each.name}
            automatic = {
                key for key, name in named.items() if is_named_automatically(reading, reading.key_of(key), name)
            }
        if people:
            _print_people(people, automatic)
        if cast.people > PEOPLE_SHOWN:
            print(f"  and {cast.people - PEOPLE_SHOWN} more")
        if suggested:
            _print_suggestions(cast.name, suggested)
    sys.stdout.flush()


def _print_people(people: "list[Person]", automatic: set[str]) -> None:
    has_stills = any(person.still_time for person in people)
    _print_row("person", ["in person", "as a still"] if has_stills else ["screen time"], "appearances")
    for person in people:
        times = [person.time_in_person, person.still_time] if has_stills else [person.screen_time]
        name = printable(person.name or "") + " (automatic)" * (person.id in automatic)
        _print_row(person.id, list(map(_duration, times)), str(person.appearances), name)


def _print_row(person: str, times: list[str], appearances: str, name: str = "") -> None:
    figures = "".join(f"{cell:>13}" for cell in (*times, appearances))
    print(f"  {person:<8}{figures}  {name}".rstrip())


def _print_suggestions(cast: str, suggested: "list[Suggestion]") -> None:
    print(f"{cast}: {len(suggested)} suggested {'name' if len(suggested) == 1 else 'names'}")
    rows = [("person", "confidence", "from", "seen at", "name")]
    for each in suggested[:PEOPLE_SHOWN]:
        first = each.evidence[0]
        seen_at = first.frame_time if each.source == "screen" and first.frame_time is not None else first.start
        name = printable(f"{each.name} ({each.role})" if each.role else each.name)
        rows.append((each.person.id, f"{each.confidence:.2f}", each.source, _moment(seen_at), name))
    width = max(len(seen_at) for *_, seen_at, _ in rows)
    for person, confidence, source, moment, name in rows:
        print(f"  {person:<8}{confidence:>13}  {source:<8}{moment:>{width}}  {name}")
    if len(suggested) > PEOPLE_SHOWN:
        print(f"  and {len(suggested) - PEOPLE_SHOWN} more")


def _moment(seconds: float) -> str:
    """A live feed's times are Unix time, and a file's count from its start."""
    from castline.archive.queries.coverage import UNIX_TIME_FROM

    if seconds * 1000 >= UNIX_TIME_FROM:
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return _duration(seconds)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"
