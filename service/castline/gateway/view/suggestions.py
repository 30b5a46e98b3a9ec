"""Suggests names from a cast's latest captions, with the appearances that bear them out."""

from castline.gateway.models import Suggestion
from castline.gateway.naming import guess_names
from castline.gateway.view import airtime
from castline.gateway.view.captions import Piece, captioned, names
from castline.gateway.view.reading import Reading

LATEST_CAPTIONS = 20_000
EVIDENCE = 4


def suggestions(reading: Reading) -> list[Suggestion]:
    """For listed people with no name, the longest screen time first."""
    captions, pieces = captioned(reading, LATEST_CAPTIONS)
    guesses = {reading.key_of(person): guess for person, guess in guess_names(captions, names(reading)).items()}
    found = []
    for key, person in reading.people(guesses).items():
        guess = guesses[key]
        evidence = [
            airtime.described(reading, key, *_seen(reading, key, pieces[at][0])) for at in guess.captions[-EVIDENCE:]
        ]
        counts = {"mentions": len(guess.captions), "captions": guess.seen}
        if person.listed:
            found.append(
                Suggestion(person=person, name=guess.name, confidence=guess.confidence, evidence=evidence, **counts)
            )
    return sorted(found, key=lambda suggestion: -suggestion.person.screen_time)


def _seen(reading: Reading, person: int, shot: Piece) -> tuple[str, str, int, int]:
    [appearance] = reading.column(
        "SELECT appearance FROM tracks WHERE person = ? AND stream = ? AND start < ? ORDER BY start DESC LIMIT 1",
        person,
        shot.stream,
        shot.stop,
    )
    return appearance, shot.stream, shot.start, shot.stop
