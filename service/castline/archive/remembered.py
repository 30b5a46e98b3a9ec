"""Remembers what identities were called when a correction was made, for the trails, until those names are erased.

An identity's own row of `names` is blanked when it is renamed. A remembered name is a copy under no cast, with the
identity as its `person_id`, and with an `at`, so that it ages with the trail.
"""

from collections.abc import Collection

from castline.archive.database import Session
from castline.archive.fold import log
from castline.archive.rows import NO_CAST


def name(session: Session, identity: str, called: str | None, at: float) -> int | None:
    return log.store_name(session, called, cast_key=NO_CAST, person_id=identity, at=at) if called else None


def forget(session: Session, identities: Collection[str]) -> None:
    """Blank all that these identities were called, also where a link had passed the name on."""
    if not identities:
        return
    merged = """WITH RECURSIVE merged (id) AS (SELECT id FROM identities WHERE successor IN :ids
        UNION SELECT identities.id FROM merged JOIN identities ON successor = merged.id) SELECT id FROM merged"""
    lineage = [*identities, *session.column(merged, ids=list(identities))]
    log.blank_remembered(session, "cast_key = :no_cast AND person_id IN :ids", no_cast=NO_CAST, ids=lineage)
