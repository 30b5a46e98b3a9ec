"""The archive's chores: finishing erasures, and letting go of what has aged. Each call does a small share."""

from castline.archive import faces, frames, printed
from castline.archive.database import Session
from castline.archive.directory import inbox
from castline.archive.fold import locked_casts, log
from castline.archive.fold.people import People
from castline.archive.fold.record import Record
from castline.archive.media import Media
from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.rows import CAST_SHIFT, Appearance, cast_of

AT_ONCE = 1000
PACKS_AT_ONCE = 10
_SLACK_MS = 3_600_000
"""An appearance that ends this long after the retention's edge had a wrong clock, and tells nothing of the edge."""


def scrub_packs(session: Session, media: Media) -> bool:
    """Like the others, it returns whether it found anything to do."""
    packs = session.column("SELECT name FROM stale_packs ORDER BY urgent DESC LIMIT :most", most=PACKS_AT_ONCE)
    for pack in packs:
        faces.scrub(session, media, pack)
    return bool(packs)


def purge_erased(session: Session) -> bool:
    if (person := session.value("SELECT person FROM purges LIMIT 1")) is None:
        return False
    if not _delete_appearances(session, cast_of(person), "person = :it ORDER BY stop LIMIT :most", it=person):
        session.run("DELETE FROM purges WHERE person = :it", it=person)
    return True


def age_faces(session: Session, before: float, now: float) -> bool:
    """An enrolled photo stays, so it goes to the back of the queue."""
    keys = session.column("SELECT key FROM vectors WHERE at < :at ORDER BY at LIMIT :most", at=before, most=AT_ONCE)
    if not keys:
        return inbox.age(session, before, AT_ONCE)
    photos = session.rows(
        """SELECT faces.key, vectors.vector FROM vectors JOIN faces ON faces.vector = vectors.key
           WHERE vectors.key IN :keys
           AND EXISTS (SELECT 1 FROM photos WHERE photos.key = faces.key AND photos.person IS NOT NULL)""",
        keys=keys,
    )
    renewed = faces.add_vectors(session, [(vector, now) for _, vector in photos])
    rows = ({"key": key, "vector": vector} for (key, _), vector in zip(photos, renewed, strict=True))
    session.run_each("UPDATE faces SET vector = :vector WHERE key = :key", rows)
    faces.mark_stale(session, "vector IN :keys", keys=keys)
    frames.mark_gone(session, "vector IN :keys", keys=keys)
    printed.drop(session, "vector IN :keys", keys=keys)
    session.run("DELETE FROM faces WHERE vector IN :keys", keys=keys)
    session.run("DELETE FROM vectors WHERE key IN :keys", keys=keys)
    return True


def age_log(session: Session, before: float) -> bool:
    oldest = "SELECT key FROM updates ORDER BY key LIMIT :most"
    return session.run(f"DELETE FROM updates WHERE key IN ({oldest}) AND at < :at", at=before, most=AT_ONCE) > 0


def age_record(session: Session, before: float) -> bool:
    """A cast's keys rise with time, so its oldest appearances come first."""
    of_cast = "key > :first AND key < :beyond ORDER BY key"
    due = session.value(
        f"""SELECT key FROM casts WHERE :at > (SELECT at FROM appearances
            WHERE key > casts.key << {CAST_SHIFT} AND key < (casts.key + 1) << {CAST_SHIFT} ORDER BY key LIMIT 1)""",
        at=before,
    )
    if due is None:
        _age_notes(session, before)
        return False
    oldest = f"key IN (SELECT key FROM appearances WHERE {of_cast} LIMIT :most) AND at < :at"
    gone = _delete_appearances(session, due, oldest, first=due << CAST_SHIFT, beyond=(due + 1) << CAST_SHIFT, at=before)
    live = {each.stream: each.stop for each in sorted(gone, key=lambda each: each.stop) if each.stop >= UNIX_TIME_FROM}
    session.run_each(
        "UPDATE streams SET forgotten_stop = :stop WHERE key = :key AND coalesce(forgotten_stop, 0) < :stop",
        ({"key": stream, "stop": stop} for stream, stop in live.items() if stop < 1000 * before + _SLACK_MS),
    )
    return True


def _age_notes(session: Session, before: float) -> None:
    for table in "coverage", "trail", "trail_names", "sightings", "late_spans", "alerts", "directory_trail":
        session.run(f"DELETE FROM {table} WHERE at < :at", at=before)
    spent = session.column(
        """SELECT people.key FROM names JOIN people ON people.name = names.key
           WHERE at < :at AND former AND appearances = 0""",
        at=before,
    )
    session.run("DELETE FROM ids WHERE person IN :people", people=spent)
    session.run("DELETE FROM people WHERE key IN :people", people=spent)
    unused = "at < :at AND trim(name) <> '' AND key NOT IN (SELECT name FROM people WHERE name IS NOT NULL)"
    log.blank_names(session, unused, at=before)


def _delete_appearances(session: Session, cast: int, condition: str, **values: object) -> list[Appearance]:
    with locked_casts(session, session.column("SELECT name FROM casts WHERE key = :key", key=cast)) as casts:
        by_key = {each.key: each for each in casts.values()}
        record = Record(session, by_key)
        record.delete(gone := record.read(condition, most=AT_ONCE, **values))
        People(session, by_key).save(record.save())
    return gone
