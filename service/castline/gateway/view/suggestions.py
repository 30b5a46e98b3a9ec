"""Sets a cast's captions beside who was on screen with them, to suggest names."""

import json
from typing import NamedTuple

from castline.gateway.models import Suggestion
from castline.gateway.naming import Caption, guess_names
from castline.gateway.view import airtime
from castline.gateway.view.reading import Reading

LATEST_CAPTIONS = 20_000
EVIDENCE = 4


class _Shot(NamedTuple):
    stream: str
    start: int
    stop: int


def suggestions(reading: Reading) -> list[Suggestion]:
    """For listed people with no name, the longest screen time first."""
    shots, captions = _captioned(reading)
    names = dict(reading.sql("SELECT id, name FROM people WHERE cast_key = ? AND name NOT NULL", (reading.cast,)))
    guesses = {reading.key_of(person): guess for person, guess in guess_names(captions, names).items()}
    found = []
    for key, person in reading.people(guesses).items():
        guess = guesses[key]
        evidence = [
            airtime.described(reading, key, *_seen(reading, key, shots[at])) for at in guess.captions[-EVIDENCE:]
        ]
        counts = {"mentions": len(guess.captions), "captions": guess.seen}
        if person.listed:
            found.append(
                Suggestion(person=person, name=guess.name, confidence=guess.confidence, evidence=evidence, **counts)
            )
    return sorted(found, key=lambda suggestion: -suggestion.person.screen_time)


def _captioned(reading: Reading) -> tuple[list[_Shot], list[Caption]]:
    """The pieces of a long shot repeat its caption, and count once."""
    rows = reading.sql(
        """SELECT stream, start, stop, tags, (
               SELECT json_group_array(DISTINCT id) FROM runs CROSS JOIN people ON key = person AND NOT not_a_face
               WHERE runs.cast_key = ?1 AND runs.stream = captions.stream AND runs.stop > captions.start
               AND runs.stop <= captions.stop + ?2 AND runs.start < captions.stop)
           FROM captions WHERE cast_key = ?1 ORDER BY seq DESC LIMIT ?3""",
        (reading.cast, reading.longest_run, LATEST_CAPTIONS),
    ).fetchall()
    shots, captions = [], []
    latest: dict[str, tuple[Caption, int]] = {}
    for stream, start, stop, tags, people in reversed(rows):
        caption = Caption(json.loads(tags), frozenset(json.loads(people)))
        if latest.get(stream) != (caption, start):
            shots.append(_Shot(stream, start, stop))
            captions.append(caption)
        latest[stream] = caption, stop
    return shots, captions


def _seen(reading: Reading, person: int, shot: _Shot) -> tuple[str, str, int, int]:
    [appearance] = reading.column(
        "SELECT appearance FROM tracks WHERE person = ? AND stream = ? AND start < ? ORDER BY start DESC LIMIT 1",
        person,
        shot.stream,
        shot.stop,
    )
    return appearance, *shot
