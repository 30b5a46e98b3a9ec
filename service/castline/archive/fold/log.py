"""Keeps the updates themselves, and the names in them, so that each can be found and erased."""

from collections.abc import Mapping, Sequence

from castline.archive.database import Session
from castline.archive.rows import NO_CAST, Cast
from castline.messages import Named, Tagged, Update, redacted
from castline.messages.text import searchable


def append(session: Session, casts: Mapping[str, Cast], updates: Sequence[tuple[Update, float]]) -> None:
    def row(update: Update, at: float) -> dict[str, object]:
        cast, is_caption = casts[update.cast], isinstance(update, Tagged) and bool(update.tags)
        place = {"cast_key": cast.key, "life": cast.life, "seq": update.seq}
        return place | {"is_caption": is_caption, "at": at, "json": update.to_json()}

    session.put("updates", (row(*each) for each in updates))


def add_name(session: Session, cast: Cast, named: Named, at: float) -> int | None:
    """A name that is taken away leaves an empty row, so that the rows tell what anyone was called at any time."""
    place = {"cast_key": cast.key, "life": cast.life, "seq": named.seq, "at": at}
    key = store_name(session, named.name or "", correction=named.correction, person_id=named.person, **place)
    return key if named.name else None


def store_name(session: Session, name: str, **origin: object) -> int:
    """One that has no `at` never ages."""
    [key] = session.new_keys("names", 1)
    session.put("names", [{"key": key, "name": name, "plain": searchable(name)} | origin])
    return key


def redact(session: Session, cast: int, life: int, seqs: Sequence[int], kept: Mapping[int, list[str]] = {}) -> None:
    """Take the names out of these updates. A caption keeps the tags that `kept` has for its `seq`."""
    place = "cast_key = :cast AND life = :life AND seq IN :seqs"
    values = {"cast": cast, "life": life, "seqs": list(seqs)}

    def blank(line: str, seq: int) -> str:
        if seq not in kept:
            return redacted(line)
        return Tagged.model_validate_json(line).model_copy(update={"tags": kept[seq]}).to_json()

    updates = session.rows(f"SELECT key, seq, json FROM updates WHERE {place}", **values)
    rows = ({"key": key, "json": _padded(blank(line, seq), line)} for key, seq, line in updates)
    session.run_each("UPDATE updates SET json = :json WHERE key = :key", rows)
    blank_remembered(session, place, **values)
    blank_names(session, place, **values)


def blank_remembered(session: Session, condition: str, **values: object) -> None:
    """Blank the trails' copies of these names. `archive.remembered` makes them."""
    if names := set(session.column(f"SELECT trim(plain) FROM names WHERE {condition}", **values)) - {""}:
        copies = "cast_key = :no_cast AND at IS NOT NULL AND trim(plain) IN :names"
        blank_names(session, copies, no_cast=NO_CAST, names=names)


def blank_names(session: Session, condition: str, **values: object) -> None:
    names = session.rows(f"SELECT key, name, plain FROM names WHERE {condition}", **values)
    rows = ({"key": key, "name": _padded("", name), "plain": _padded("", plain)} for key, name, plain in names)
    session.run_each("UPDATE names SET name = :name, plain = :plain WHERE key = :key", rows)


def _padded(new: str, old: str) -> str:
    """A row that keeps its length is overwritten where it lies."""
    return new + " " * (len(old.encode()) - len(new.encode()))
