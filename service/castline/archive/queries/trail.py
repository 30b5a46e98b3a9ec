"""Answers who corrected what, and when."""

from collections.abc import Iterator

from castline.archive.queries import then
from castline.archive.queries.reading import Reading, paging
from castline.archive.rows import former_id
from castline.messages import Corrected
from castline.messages.api import Trail, TrailEntry, label_of
from castline.messages.corrections import AUTOMATIC, KEPT_CORRECTIONS

_ENTRIES = """SELECT life, json,
    lapsed OR EXISTS (SELECT 1 FROM trail AS later
     WHERE cast_key = trail.cast_key AND life = trail.life AND undoes = coalesce(trail.repeats, trail.id)),
    (SELECT trim(name) FROM names WHERE cast_key = trail.cast_key AND life = trail.life
     AND correction = coalesce(trail.repeats, trail.id) AND trim(name) <> '' ORDER BY key LIMIT 1), seq
    FROM trail WHERE cast_key = :cast"""


def trail(reading: Reading, offset: int, limit: int) -> Trail:
    """It goes back through the cast's resets."""
    [total] = reading.column("SELECT count(*) FROM trail WHERE cast_key = :cast AND NOT unchanged")
    latest = "AND NOT unchanged ORDER BY life DESC, seq DESC LIMIT :limit OFFSET :offset"
    page = list(_entries(reading, latest, limit=limit, offset=offset))
    return Trail(corrections=page, **paging(total, offset, len(page)))


def entry(reading: Reading, correction: str) -> TrailEntry | None:
    return next(_entries(reading, "AND life = :life AND id = :id ORDER BY seq + 0 DESC", id=correction), None)


def erasures(reading: Reading) -> list[str]:
    """The ids of the latest, among which are all that the engine remembers."""
    query = (
        "SELECT id FROM trail WHERE cast_key = :cast AND life = :life AND action = 'erase' ORDER BY seq DESC LIMIT :n"
    )
    return reading.column(query, n=KEPT_CORRECTIONS)


def last_change(reading: Reading, person: int) -> str | None:
    """The action of the correction that last changed who someone is."""
    query = """SELECT action FROM trail WHERE cast_key = :cast AND life = :life
               AND seq = (SELECT changed FROM people WHERE key = :person)"""
    return next(iter(reading.column(query, person=person)), None)


def told_apart(reading: Reading) -> set[frozenset[int | None]]:
    """The pairs of people that a correction separates. After a merge, both ids are one person."""
    separating = ["distinct", "split", "not_this_person", "not_a_face"]
    rows = reading.rows(f"{_ENTRIES} AND life = :life AND action IN :actions", actions=separating)
    standing = (Corrected.model_validate_json(line) for _, line, undone, *_ in rows if not undone)
    return {
        frozenset(map(reading.find, (each.person, other)))
        for each in standing
        if not each.refused
        for other in each.others
    }


def _entries(reading: Reading, rest: str, **values: object) -> Iterator[TrailEntry]:
    rows = reading.rows(f"{_ENTRIES} {rest}", **values)
    undoable = _undoable(reading, min((row.seq for row in rows if row.life == reading.life), default=None))
    for life, line, undone, name, _ in rows:
        update = Corrected.model_validate_json(line)
        if life != reading.life:
            person, others = (
                update.person and former_id(update.person, life),
                [former_id(p, life) for p in update.others],
            )
            update = update.model_copy(update={"person": person, "others": others})
        keys = {person: key for person in (update.person, *update.others) if person and (key := reading.find(person))}
        people = reading.people(keys.values())
        today = {person: people[key] for person, key in keys.items()}
        labels = {person: each.name or label_of(person) for person, each in today.items()}
        is_in_the_cast = update.person in today and not today[update.person].former
        fields = update.model_dump()
        fields["automatic"] = update.by == AUTOMATIC and update.action == "name"
        fields["then"] = dict(then.people_of(reading, life, update, today))
        fields["undoable"] = is_in_the_cast and not undone and update.correction in undoable
        yield TrailEntry(id=update.correction, undone=undone, name=name, labels=labels, **fields)


def _undoable(reading: Reading, since: int | None) -> set[str]:
    """The ids, from a `seq` on, of the steps that the engine remembers and that no later one plainly blocks."""
    latest = f"{_ENTRIES} AND life = :life AND seq >= :since ORDER BY seq DESC LIMIT :kept"
    found, said_later = set(), set[tuple[str | None, str]]()
    for _, line, undone, *_ in reading.rows(latest, since=since, kept=KEPT_CORRECTIONS) if since else ():
        update = Corrected.model_validate_json(line)
        if undone or update.refused or update.action in ("erase", "undo") or (update.unchanged and not update.repeats):
            continue
        is_description = update.action in ("name", "hide", "watch", "not_a_face") and not update.others
        if not (is_description and said_later & {(update.person, update.action), (update.person, "merge")}):
            found.add(update.correction)
        if (is_description or update.action == "merge") and not update.unchanged:
            said_later.add((update.person, update.action))
    return found
