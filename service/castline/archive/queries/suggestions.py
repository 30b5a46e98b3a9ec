"""Suggests names from a cast's latest captions, with the appearances that bear them out."""

from castline.archive.naming import guess_names
from castline.archive.queries import airtime
from castline.archive.queries.captions import Piece, captioned, names
from castline.archive.queries.reading import Reading
from castline.messages.api import Appearance, Suggestion

LATEST_CAPTIONS = 20_000
EVIDENCE = 4


def suggestions(reading: Reading) -> list[Suggestion]:
    """For listed people with no name, the longest screen time first."""
    captions, pieces = captioned(reading, reading.life, LATEST_CAPTIONS)
    guessed = guess_names(captions, names(reading, reading.life))
    guesses = {reading.key_of(person): guess for person, guess in guessed.items()}
    found = []
    for key, person in reading.people(guesses).items():
        if person.listed and not (person.former or person.shared_name):
            guess = guesses[key]
            evidence = [_seen(reading, key, pieces[at][0]) for at in guess.captions[-EVIDENCE:]]
            counts = {"mentions": len(guess.captions), "captions": guess.seen}
            found.append(
                Suggestion(person=person, name=guess.name, confidence=guess.confidence, evidence=evidence, **counts)
            )
    return sorted(found, key=lambda suggestion: -suggestion.person.screen_time)


def _seen(reading: Reading, person: int, shot: Piece) -> Appearance:
    found = reading.appearances(
        "person = :person AND stream + 0 = :stream AND start < :stop ORDER BY start DESC LIMIT 1",
        person=person,
        stream=reading.streams(shot.stream)[0].key,
        stop=shot.stop,
    )
    return airtime.described(reading, found)[0].model_copy(update={"start": shot.start / 1000, "end": shot.stop / 1000})
