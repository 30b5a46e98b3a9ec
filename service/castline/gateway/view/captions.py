"""Sets a cast's captions beside who was on screen with them."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from castline.gateway.naming import Caption
from castline.gateway.view.reading import Reading


class Piece(NamedTuple):
    """Where a `tagged` update lies."""

    seq: int
    stream: str
    start: int
    stop: int


def captioned(
    reading: Reading, latest: int | None = None, *, junk: int | None = None
) -> tuple[list[Caption], list[list[Piece]]]:
    """The captions and the pieces of each: those of a long shot repeat its caption, which counts once.

    Whoever is not a face is left out, but for the person in row `junk`.
    """
    rows = reading.sql(
        """SELECT seq, stream, start, stop, tags
           FROM (SELECT * FROM captions WHERE cast_key = ? ORDER BY seq DESC LIMIT ?) ORDER BY stream, start""",
        (reading.cast, latest or -1),
    ).fetchall()
    captions: list[Caption] = []
    pieces: list[list[Piece]] = []
    for _, of_stream in groupby(rows, itemgetter(1)):
        tagged, before = [(Piece(*piece), tags) for *piece, tags in of_stream], None
        on_screen = _on_screen(reading, [piece for piece, _ in tagged], junk)
        for (piece, tags), people in zip(tagged, on_screen, strict=True):
            caption = Caption(json.loads(tags), people)
            if before != (caption, piece.start):
                captions.append(caption)
                pieces.append([])
            pieces[-1].append(piece)
            before = caption, piece.stop
    return captions, pieces


def names(reading: Reading) -> dict[str, str]:
    """The name of everyone who has one."""
    return dict(reading.sql("SELECT id, name FROM people WHERE cast_key = ? AND name NOT NULL", (reading.cast,)))


def _on_screen(reading: Reading, pieces: list[Piece], junk: int | None) -> Iterator[set[str]]:
    """Who is in each of a stream's pieces, which are in order, by one sweep over its runs."""
    coming = reading.sql(
        """SELECT start, stop, id FROM runs CROSS JOIN people ON key = person AND (NOT not_a_face OR key = ?)
           WHERE runs.cast_key = ? AND stream = ? AND stop > ? ORDER BY start DESC""",
        (junk, reading.cast, pieces[0].stream, pieces[0].start),
    ).fetchall()
    begun = []
    for piece in pieces:
        while coming and coming[-1][0] < piece.stop:
            begun.append(coming.pop())
        begun = [run for run in begun if run[1] > piece.start]
        yield {person for start, _, person in begun if start < piece.stop}
