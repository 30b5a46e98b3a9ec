"""The ends of things in a cast: a reset, and the erasure of someone who was in it before one."""

from typing import Any

from castline.archive import faces
from castline.archive.database import Session, scoped
from castline.archive.fold import log
from castline.archive.fold.arrivals import SAME_COMMIT_SECONDS
from castline.archive.queries.captions import naming
from castline.archive.queries.reading import Reading
from castline.archive.rows import Cast
from castline.messages import Started

_OF_CAST = "key > :first AND key < :beyond"


def begin(session: Session, cast: Cast, started: Started, at: float) -> None:
    """After a reset the earlier people stay in the record, under other ids, and all that is biometric goes."""
    keys: dict[str, Any] = {"first": scoped(cast.key, ""), "beyond": f"{cast.key};"}
    if cast.seq:
        mark = f"~{cast.life}"
        session.run(
            """UPDATE people SET id = id || :mark, former = true, watched = false
               WHERE cast_key = :cast AND strpos(id, '~') = 0""",
            cast=cast.key,
            mark=mark,
        )
        session.run(f"UPDATE ids SET key = key || :mark WHERE {_OF_CAST} AND strpos(key, '~') = 0", mark=mark, **keys)
        session.run(
            """UPDATE streams SET position = NULL, heard_at = NULL, last_start = NULL,
               former_stop = (SELECT max(stop) FROM coverage WHERE stream = streams.key) WHERE cast_key = :cast""",
            cast=cast.key,
        )
        session.run("DELETE FROM sightings WHERE cast_key = :cast", cast=cast.key)
        streams = "SELECT key FROM streams WHERE cast_key = :cast"
        session.run(f"DELETE FROM late_spans WHERE stream IN ({streams})", cast=cast.key)
        for table in "tracks", "photos":
            session.run(f"DELETE FROM {table} WHERE {_OF_CAST}", **keys)
        session.run("DELETE FROM rejections WHERE correction > :first AND correction < :beyond", **keys)
        # The new life's first faces may have come ahead of this update.
        older = "EXISTS (SELECT 1 FROM vectors WHERE vectors.key = faces.vector AND at < :at)"
        faces.drop(session, f"{_OF_CAST} AND (person IS NOT NULL OR {older})", at=at - SAME_COMMIT_SECONDS, **keys)
        cast.dimension = 0
    cast.life += 1
    cast.model, cast.epoch, cast.started_at, cast.listed, cast.seq = started.model, started.epoch, at, 0, 0


def erase_names(reading: Reading, person: str) -> None:
    """The engine knows nothing of an earlier life, so no `erased` update says which of its names and captions go."""
    if reading.find(person) is None:
        return
    life = int(person.partition("~")[2])
    captions, names = naming(reading, person, life)
    kept = {seq: rest.tags for seq, rest in captions.items() if rest}
    log.redact(reading.session, reading.cast, life, [*captions, *names], kept)
