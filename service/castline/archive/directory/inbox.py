"""The letters that wait for the directory. Archivers post them, and the directory deletes those that it has read."""

from collections.abc import Sequence
from typing import NamedTuple

from castline.archive import slots
from castline.archive.database import Session
from castline.archive.fold.arrivals import SAME_COMMIT_SECONDS
from castline.messages.directory import DIRECTORY
from castline.messages.letters import Letter


class Waiting(NamedTuple):
    key: int
    letter: Letter
    at: float
    life: int
    """The life of its cast in which it was written."""
    folded: int | None
    """The latest update of that life that the archive has, or None if the life is over."""
    started_at: float


def post(session: Session, letters: Sequence[tuple[Letter, float]]) -> None:
    """Each comes with the Unix time of its commit."""
    erased_at = {letter[:2]: index for index, (letter, _) in enumerate(letters) if letter.erases}
    for cast, subject in erased_at:
        _delete(session, "cast_name = :cast AND subject = :subject", cast=cast, subject=subject)
    kept = [each for index, each in enumerate(letters) if each[0].content and index >= erased_at.get(each[0][:2], 0)]
    keys = slots.put(session, [letter.content or b"" for letter, _ in kept])
    session.put(
        "letters",
        (
            {"cast_name": letter.cast, "subject": letter.subject, "slot": slot, "erases": letter.erases, "at": at}
            for (letter, at), slot in zip(kept, keys, strict=True)
        ),
    )


def waiting(session: Session, limit: int) -> list[Waiting]:
    rows = session.rows(
        """SELECT letters.key, cast_name, subject, (SELECT content FROM slots WHERE key = slot), erases, at,
           coalesce(life, 0), coalesce(seq, 0), coalesce(started_at, 0)
           FROM (SELECT * FROM letters ORDER BY key LIMIT :limit) AS letters LEFT JOIN casts ON casts.name = cast_name
           ORDER BY letters.key""",
        limit=limit,
    )
    found = []
    for key, cast, subject, content, erases, at, life, seq, started_at in rows:
        letter, is_over = Letter(cast, subject, slots.content_of(content), bool(erases)), life > 1
        is_over &= at < started_at - SAME_COMMIT_SECONDS
        found.append(Waiting(key, letter, at, max(life - is_over, 1), None if is_over else seq, started_at))
    return found


def remove(session: Session, keys: Sequence[int]) -> None:
    if keys:
        _delete(session, "key IN :keys", keys=list(keys))


def age(session: Session, before: float, most: int) -> bool:
    """With no directory to read them, portraits must still not outlast the faces."""
    oldest = "key IN (SELECT key FROM letters ORDER BY key LIMIT :most) AND at < :at AND cast_name <> :directory"
    return _delete(session, f"{oldest} AND NOT erases", at=before, most=most, directory=DIRECTORY) > 0


def _delete(session: Session, condition: str, **values: object) -> int:
    slots.free(session, freed := session.column(f"DELETE FROM letters WHERE {condition} RETURNING slot", **values))
    return len(freed)
