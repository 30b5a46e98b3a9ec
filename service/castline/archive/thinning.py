"""Keeps a temporary archive small, since it lies on a disk that nobody sized for it."""

from collections import Counter
from collections.abc import Iterable

from castline.archive import faces, frames
from castline.archive.database import Session, scoped

UPDATES = 10_000
"""Of a cast's, so many stay for the live feed. Captions all do."""
RECENT = 10_000
"""A cast's latest thumbnails all stay: their tracks may still move, and a person split off needs a face."""
BEST = 3
"""Of the older ones, this many a person."""


class Thinning:
    def __init__(self) -> None:
        self._arrived = Counter[str]()

    def after(self, session: Session, casts: Iterable[str]) -> None:
        """`casts` has the cast of each update and face of a batch. One is thinned when it has grown by a half."""
        self._arrived.update(casts)
        for cast in [cast for cast, count in self._arrived.items() if count > RECENT // 2]:
            del self._arrived[cast]
            [(key, life, seq)] = session.rows("SELECT key, life, seq FROM casts WHERE name = :cast", cast=cast)
            old = "cast_key = :cast AND life = :life AND seq <= :seq AND NOT is_caption"
            session.run(f"DELETE FROM updates WHERE {old}", cast=key, life=life, seq=seq - UPDATES)
            _thin_pictures(session, key)


def _thin_pictures(session: Session, cast: int) -> None:
    spare = session.column(
        """WITH pictured AS (
               SELECT key, person, quality, vector FROM faces
               WHERE pack IS NOT NULL AND person IN (SELECT key FROM people WHERE cast_key = :cast)
               UNION ALL SELECT key, person, quality, vector FROM faces
               WHERE pack IS NOT NULL AND person IS NULL AND strpos(key, :scope) = 1
           ), ranked AS (
               SELECT key, person, row_number() OVER (ORDER BY vector DESC) AS age,
               row_number() OVER (PARTITION BY person ORDER BY quality DESC, vector) AS rank FROM pictured
           ) SELECT key FROM ranked WHERE age > :recent AND (rank > :best OR person IS NULL)""",
        cast=cast,
        scope=scoped(cast, ""),
        recent=RECENT,
        best=BEST,
    )
    faces.mark_stale(session, "key IN :keys", keys=spare)
    session.run("UPDATE faces SET pack = NULL, place = NULL, size = NULL WHERE key IN :keys", keys=spare)
    frames.mark_spare(session, spare)
