"""Stores the directory's own records. A record that is gone keeps its row, so that a gateway hears of it."""

from collections.abc import Iterator

from castline.archive import slots, sources
from castline.archive.database import Session
from castline.directory import Changes

PAGE = 20_000

_CONTENT = "(SELECT content FROM slots WHERE slots.key = slot)"


def revision(session: Session) -> int:
    """Counts the directory's commits."""
    return int(sources.places(session, [sources.DIRECTORY])[0] or 0)


def advance(session: Session, after: int) -> None:
    """Raises `OvertakenError` if another directory has committed since that revision."""
    sources.advance(session, sources.Step(sources.DIRECTORY, str(after or ""), str(after + 1)))


def save(session: Session, changes: Changes, revision: int) -> None:
    if not changes.records:
        return
    keys = [key.hex() for key in changes.records]
    slots.free(session, session.column("SELECT slot FROM directory WHERE key IN :keys", keys=keys))
    kept = {key: record for key, record in changes.records.items() if record}
    slot_of = dict(zip(kept, slots.put(session, list(kept.values())), strict=True))
    rows = (
        {"key": key.hex(), "slot": slot_of.get(key), "awake": key in changes.awake, "revision": revision}
        for key in changes.records
    )
    session.put("directory", rows, replacing="key")


def recall(session: Session, key: bytes) -> bytes | None:
    content = session.value(f"SELECT {_CONTENT} FROM directory WHERE key = :key", key=key.hex())
    return slots.content_of(content) if content else None


def awake(session: Session) -> dict[bytes, bytes | None]:
    return dict(_all_awake(session))


def changed_since(session: Session, revision: int) -> dict[bytes, bytes | None]:
    """One that is no longer awake counts as gone."""
    query = f"SELECT key, CASE WHEN awake THEN {_CONTENT} END FROM directory WHERE revision > :revision"
    rows = session.rows(query, revision=revision)
    return {bytes.fromhex(key): slots.content_of(content) if content else None for key, content in rows}


def _all_awake(session: Session) -> Iterator[tuple[bytes, bytes]]:
    query, last = f"SELECT key, {_CONTENT} FROM directory WHERE awake AND key > :last ORDER BY key LIMIT :page", ""
    while rows := session.rows(query, last=last, page=PAGE):
        yield from ((bytes.fromhex(key), slots.content_of(content)) for key, content in rows)
        last = rows[-1][0]
