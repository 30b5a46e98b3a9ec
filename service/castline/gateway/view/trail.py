"""Answers who corrected what, and when."""

from collections.abc import Iterator

from castline.gateway.models import Trail, TrailEntry, label_of
from castline.gateway.view.reading import Reading, paging
from castline.messages import Corrected
from castline.messages.corrections import KEPT_CORRECTIONS

_ENTRIES = """SELECT json, EXISTS (SELECT 1 FROM trail AS later WHERE cast_key = trail.cast_key AND undoes = trail.id),
    (SELECT name FROM names WHERE cast_key = trail.cast_key AND correction = trail.id) FROM trail WHERE cast_key = ?"""


def trail(reading: Reading, offset: int, limit: int) -> Trail:
    [total] = reading.column("SELECT count(*) FROM trail WHERE cast_key = ?", reading.cast)
    page = list(_entries(reading, "ORDER BY seq DESC LIMIT ? OFFSET ?", limit, offset))
    return Trail(corrections=page, **paging(total, offset, len(page)))


def entry(reading: Reading, correction: str) -> TrailEntry | None:
    return next(_entries(reading, "AND id = ? ORDER BY +seq DESC", correction), None)


def erasures(reading: Reading) -> list[str]:
    """The ids of the latest, among which are all that the engine remembers."""
    query = (
        "SELECT id FROM trail WHERE cast_key = ? AND json_extract(json, '$.action') = 'erase' ORDER BY seq DESC LIMIT ?"
    )
    return reading.column(query, reading.cast, KEPT_CORRECTIONS)


def told_apart(reading: Reading) -> set[frozenset[int | None]]:
    """The pairs of people that a correction separates. After a merge, both ids are one person."""
    rows = reading.sql(f"{_ENTRIES} AND json_array_length(json, '$.others')", (reading.cast,)).fetchall()
    standing = (Corrected.model_validate_json(line) for line, undone, _ in rows if not undone)
    return {
        frozenset(map(reading.find, (each.person, other)))
        for each in standing
        if not each.refused and (each.action != "undo" or each.restores)
        for other in each.others
    }


def _entries(reading: Reading, rest: str, *values: object) -> Iterator[TrailEntry]:
    for line, undone, name in reading.sql(f"{_ENTRIES} {rest}", (reading.cast, *values)).fetchall():
        update = Corrected.model_validate_json(line)
        keys = {person: key for person in (update.person, *update.others) if person and (key := reading.find(person))}
        people = reading.people(keys.values())
        labels = {person: people[key].name or label_of(person) for person, key in keys.items()}
        yield TrailEntry(id=update.correction, undone=undone, name=name, labels=labels, **update.model_dump())
