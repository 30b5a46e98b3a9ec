"""Sets a cast's captions beside who was on screen with them."""

import json
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from castline.archive.database import milliseconds, unscoped
from castline.archive.mentions import mentions
from castline.archive.naming import Caption
from castline.archive.queries.misnamed import names_of
from castline.archive.queries.reading import Reading
from castline.messages import Kept

PIECES_AT_ONCE = 1000


class Piece(NamedTuple):
    """Where a `tagged` update lies."""

    stream: str
    start: int
    seq: int
    stop: int


def captioned(
    reading: Reading, life: int, latest: int = 2**62, *, junk: int = 0
) -> tuple[list[Caption], list[list[Piece]]]:
    """The captions of one life of the cast, and the pieces of each: those of a long shot repeat it, and count once.

    Whoever is not a face is left out, but for the person with the key `junk`.
    """
    query = "SELECT json FROM updates WHERE cast_key = :cast AND life = :life AND is_caption ORDER BY seq DESC LIMIT :n"
    tags = {
        Piece(each["stream"], milliseconds(each["start"]), each["seq"], milliseconds(each["end"])): each["tags"]
        for each in map(json.loads, reading.column(query, life=life, n=latest))
        if each["tags"]
    }
    captions: list[Caption] = []
    pieces: list[list[Piece]] = []
    for _, of_stream in groupby(sorted(tags), attrgetter("stream")):
        tagged, before = list(of_stream), None
        shares = (tagged[first : first + PIECES_AT_ONCE] for first in range(0, len(tagged), PIECES_AT_ONCE))
        shown = (people for share in shares for people in _on_screen(reading, life, share, junk))
        for piece, people in zip(tagged, shown, strict=True):
            caption = Caption(tags[piece], people)
            if before != (caption, piece.start):
                captions.append(caption)
                pieces.append([])
            pieces[-1].append(piece)
            before = caption, piece.stop
    return captions, pieces


def names(reading: Reading, life: int) -> dict[str, str]:
    """The name of everyone who has one."""
    query = """SELECT id, names.name FROM people JOIN names ON names.key = people.name
               WHERE people.cast_key = :cast AND life = :life AND trim(names.name) <> ''"""
    return dict(reading.rows(query, life=life))


def naming(reading: Reading, person: str, life: int) -> tuple[dict[int, Kept | None], list[int]]:
    """The `seq` of each `tagged` update that names a person, with what else it holds, and of each of their `named`."""
    key = reading.key_of(person)
    ids = [
        unscoped(each).partition("~")[0] for each in reading.column("SELECT key FROM ids WHERE person = :it", it=key)
    ]
    query = "SELECT seq, trim(name) FROM names WHERE cast_key = :cast AND life = :life AND person_id IN :ids"
    given = {seq: name for seq, name in reading.rows(query, life=life, ids=ids) if name}
    captions, pieces = captioned(reading, life, junk=key)
    shown = reading.people([key])[key].name  # It may have been given in another cast.
    read = names_of(reading, key) if captions and life == reading.life else ()
    theirs = mentions(person, sorted({*given.values(), *read, *filter(None, [shown])}), captions, names(reading, life))
    found: dict[int, Kept | None] = {}
    for caption, places, own in zip(captions, pieces, theirs, strict=True):
        for stream, start, seq, stop in places if own else ():
            rest = [tag for tag in caption.tags if tag not in own]
            found[seq] = Kept(stream=stream, start=start / 1000, end=stop / 1000, tags=rest) if rest else None
    return dict(sorted(found.items())), list(given)


def _on_screen(reading: Reading, life: int, pieces: list[Piece], junk: int) -> Iterator[set[str]]:
    """Who is in each of a stream's pieces, which are in order, by one sweep over its appearances."""
    streams = [stream.key for stream in reading.streams() if stream.name == pieces[0].stream]
    last = max(piece.stop for piece in pieces)
    found = reading.overlapping(pieces[0].start, last, "stream IN :streams", streams=streams)
    query = "SELECT key, id FROM people WHERE key IN :keys AND (NOT not_a_face OR key = :junk)"
    mark = "" if life == reading.life else str(life)
    people = reading.rows(query, keys={each.person for each in found}, junk=junk)
    ids = {key: person for key, person in people if person.partition("~")[2] == mark}
    coming = sorted(
        ((*span, ids[each.person]) for each in found if each.person in ids for span in each.spans), reverse=True
    )
    begun = []
    for piece in pieces:
        while coming and coming[-1][0] < piece.stop:
            begun.append(coming.pop())
        begun = [run for run in begun if run[1] > piece.start]
        yield {person for start, _, person in begun if start < piece.stop}
