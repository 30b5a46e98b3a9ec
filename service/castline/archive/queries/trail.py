"""Answers who corrected what, and when."""

from collections.abc import Iterator

from castline.archive.queries.reading import Reading, paging
from castline.archive.rows import former_id
from castline.messages import Corrected
from castline.messages.api import Trail, TrailEntry, label_of
from castline.messages.corrections import AUTOMATIC, KEPT_CORRECTIONS

_ENTRIES = """SELECT life, json,
    EXISTS (SELECT 1 FROM trail AS later WHERE cast_key = trail.cast_key AND life = trail.life AND undoes = trail.id),
    (SELECT nullif(trim(name), '') FROM names
     WHERE cast_key = trail.cast_key AND life = trail.life AND correction = trail.id ORDER BY key LIMIT 1)
    FROM trail WHERE cast_key = :cast"""


def trail(reading: Reading, offset: int, limit: int) -> Trail:
    """It goes back through the cast's resets."""
    [total] = reading.column("SELECT count(*) FROM trail WHERE cast_key = :cast")
    page = list(
        _entries(reading, "ORDER BY life DESC, seq DESC LIMIT :limit OFFSET :offset", limit=limit, offset=offset)
    )
    return Trail(corrections=page, **paging(total, offset, len(page)))


def entry(reading: Reading, correction: str) -> TrailEntry | None:
    return next(_entries(reading, "AND life = :life AND id = :id ORDER BY seq + 0 DESC", id=correction), None)


def erasures(reading: Reading) -> list[str]:
    """The ids of the latest, among which are all that the engine remembers."""
    query = (
        "SELECT id FROM trail WHERE cast_key = :cast AND life = :life AND action = 'erase' ORDER BY seq DESC LIMIT :n"
    )
    return reading.column(query, n=KEPT_CORRECTIONS)


def told_apart(reading: Reading) -> set[frozenset[int | None]]:
    """The pairs of people that a correction separates. After a merge, both ids are one person."""
    rows = reading.rows(f"{_ENTRIES} AND life = :life AND action NOT IN ('name', 'hide', 'watch', 'enrol', 'erase')")
    standing = (Corrected.model_validate_json(line) for _, line, undone, _ in rows if not undone)
    return {
        frozenset(map(reading.find, (each.person, other)))
        for each in standing
        if not each.refused and (each.action != "undo" or each.restores)
        for other in each.others
    }


def _entries(reading: Reading, rest: str, **values: object) -> Iterator[TrailEntry]:
    for life, line, undone, name in reading.rows(f"{_ENTRIES} {rest}", **values):
        update = Corrected.model_validate_json(line)
        if life != reading.life:
            person, others = (
                update.person and former_id(update.person, life),
                [former_id(p, life) for p in update.others],
            )
            update = update.model_copy(update={"person": person, "others": others})
        keys = {person: key for person in (update.person, *update.others) if person and (key := reading.find(person))}
        people = reading.people(keys.values())
        labels = {person: people[key].name or label_of(person) for person, key in keys.items()}
        fields = update.model_dump()
        fields["automatic"] = update.by == AUTOMATIC and update.action == "name"
        yield TrailEntry(id=update.correction, undone=undone, name=name, labels=labels, **fields)
