"""Sets a cast's captions beside who was on screen with them, to suggest names."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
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
        """SELECT stream, start, stop, tags FROM (SELECT * FROM captions WHERE cast_key = ? ORDER BY seq DESC LIMIT ?)
           ORDER BY stream, start""",
        (reading.cast, LATEST_CAPTIONS),
    ).fetchall()
    shots: list[_Shot] = []
    captions: list[Caption] = []
    for _, of_stream in groupby(rows, itemgetter(0)):
        tagged, before = [(_Shot(*shot), tags) for *shot, tags in of_stream], None
        for (shot, tags), people in zip(tagged, _on_screen(reading, [shot for shot, _ in tagged]), strict=True):
            caption = Caption(json.loads(tags), people)
            if before != (caption, shot.start):
                shots.append(shot)
                captions.append(caption)
            before = caption, shot.stop
    return shots, captions


def _on_screen(reading: Reading, shots: list[_Shot]) -> Iterator[set[str]]:
    """Who is in each of a stream's shots, which are in order, by one sweep over its runs."""
    coming = reading.sql(
        """SELECT start, stop, id FROM runs CROSS JOIN people ON key = person AND NOT not_a_face
           WHERE runs.cast_key = ? AND stream = ? AND stop > ? ORDER BY start DESC""",
        (reading.cast, shots[0].stream, shots[0].start),
    ).fetchall()
    begun = []
    for shot in shots:
        while coming and coming[-1][0] < shot.stop:
            begun.append(coming.pop())
        begun = [run for run in begun if run[1] > shot.start]
        yield {person for start, _, person in begun if start < shot.stop}


def _seen(reading: Reading, person: int, shot: _Shot) -> tuple[str, str, int, int]:
    [appearance] = reading.column(
        "SELECT appearance FROM tracks WHERE person = ? AND stream = ? AND start < ? ORDER BY start DESC LIMIT 1",
        person,
        shot.stream,
        shot.stop,
    )
    return appearance, *shot
