"""Raises one alert for each visit of a watched identity to a stream, and keeps alerts with their identities."""

from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

from castline.archive.database import Session, milliseconds, unscoped
from castline.archive.directory.lookout import LOOK_BACK, Sighting
from castline.archive.queries.network import LINEAGE
from castline.archive.rows import OWNER_OF_TRACK, cast_of
from castline.directory import Identity
from castline.messages.directory import Acknowledge
from castline.tuning import Tuning

OFF_AIR_MS = milliseconds(Tuning().analysts.off_air_seconds)


class Raised(NamedTuple):
    key: int
    cast: str
    late: bool


def raise_for(session: Session, sightings: Iterable[Sighting], now: float) -> list[Raised]:
    """A sighting near an earlier alert lengthens that visit. But a late alert cannot stand for what is live."""
    raised = []
    latest = {each.appearance: each for each in sorted(sightings, key=lambda each: (not each.late, each.stop))}
    for each in sorted(latest.values(), key=lambda each: (each.start, each.appearance)):
        visits = session.rows(
            f"""SELECT alerts.key, confidence, {OWNER_OF_TRACK} FROM alerts JOIN casts ON casts.key = cast_key
               WHERE identity = :identity AND stream = :stream AND stop >= :first AND start <= :last
               AND alerts.life = casts.life AND (:late OR NOT late) ORDER BY stop""",
            first=each.start - OFF_AIR_MS,
            last=each.stop + OFF_AIR_MS,
            **each._asdict(),
        )
        if visits:
            _lengthen(session, each, *next((visit for visit in visits if visit[-1] == each.person), visits[0]))
        elif alert := _raise(session, each, now):
            raised.append(alert)
    return raised


def acknowledge(session: Session, word: Acknowledge) -> None:
    session.run(
        "UPDATE alerts SET acknowledged_by = :by, acknowledged_at = :at WHERE id IN :ids AND acknowledged_by IS NULL",
        by=word.by,
        at=word.at,
        ids=word.alerts,
    )


def follow(session: Session, identities: Mapping[str, Identity | None], erased_members: Collection[str]) -> None:
    """Call it before the projection, which forgets who the erased members were."""
    if erased_members:
        erased = "SELECT person FROM members WHERE key IN :keys"
        session.run(f"DELETE FROM alerts WHERE person IN ({erased})", keys=list(erased_members))
    for key, identity in identities.items():
        heir, last = key, identity
        while last and last.successor:
            heir = last.successor
            last = identities.get(heir, Identity(heir))
        if last is None:
            session.run("DELETE FROM alerts WHERE identity = :id", id=key)
        elif heir != key:
            session.run("UPDATE alerts SET identity = :heir WHERE identity = :id", id=key, heir=heir)
    standing = [key for key, identity in identities.items() if identity and not identity.successor]
    were_merged = "SELECT id FROM identities WHERE id IN :ids AND successor || '' IS NOT NULL"
    for key in session.column(were_merged, ids=standing) if standing else ():
        session.run(
            "UPDATE alerts SET identity = :id WHERE origin IN :ids", id=key, ids=session.column(LINEAGE, id=key)
        )


def narrow(session: Session, people: Collection[int]) -> None:
    """Take from the latest visits of these people's identities the start or the end that was someone else's."""
    for person in people:
        visits = session.rows(
            """SELECT alerts.key, alerts.identity, stream, start, stop, stop + longest
               FROM members JOIN alerts ON alerts.identity = members.identity JOIN casts ON casts.key = alerts.cast_key
               WHERE members.person = :person AND casts.key = members.cast_key AND alerts.life = casts.life
               ORDER BY alerts.key DESC LIMIT :most""",
            person=person,
            most=LOOK_BACK,
        )
        for key, identity, stream, start, stop, beyond in visits:
            [(first, last)] = session.rows(
                """SELECT min(start), max(stop) FROM members JOIN appearances ON appearances.person = members.person
                   WHERE identity = :identity AND stream = :stream AND start < :stop
                   AND stop > :start AND stop <= :beyond""",
                identity=identity,
                stream=stream,
                start=start,
                stop=stop,
                beyond=beyond,
            )
            if first is not None and (first > start or last < stop):
                narrower = "UPDATE alerts SET start = :start, stop = :stop WHERE key = :key"
                session.run(narrower, key=key, start=max(first, start), stop=min(last, stop))


def _raise(session: Session, sighting: Sighting, now: float) -> Raised | None:
    cast = cast_of(sighting.person)
    [(name, epoch, life)] = session.rows("SELECT name, epoch, life FROM casts WHERE key = :key", key=cast)
    origin = "\0".join(map(str, (sighting.identity, name, epoch, life, unscoped(sighting.label), sighting.late)))
    key = session.value(
        """INSERT INTO alerts
           (id, identity, cast_key, life, stream, person, track, start, stop, confidence, still, late, at, origin)
           VALUES (:id, :identity, :cast, :life, :stream, :person, :track, :start, :stop, :confidence, :still, :late,
                   :at, :identity)
           ON CONFLICT (id) DO NOTHING RETURNING key""",
        id="a" + blake2b(origin.encode(), digest_size=12).hexdigest(),
        cast=cast,
        life=life,
        track=_best_track(session, sighting),
        at=now,
        **sighting._asdict(),
    )
    return Raised(key, name, sighting.late) if key else None


def _lengthen(session: Session, sighting: Sighting, key: int, confidence: float, shown: int | None) -> None:
    """The alert keeps to the person whom it has `shown` while they are of its identity, since a link may be undone."""
    session.run(
        """UPDATE alerts SET start = CASE WHEN start < :start THEN start ELSE :start END,
           stop = CASE WHEN stop > :stop THEN stop ELSE :stop END, still = still AND :still WHERE key = :key""",
        key=key,
        **sighting._asdict(),
    )
    is_member = "SELECT 1 FROM members WHERE person = :person AND identity || '' = :identity"
    if shown == sighting.person:
        is_better = sighting.confidence > confidence
    else:
        is_better = not session.value(is_member, person=shown or 0, identity=sighting.identity)
    if is_better:
        surer = "UPDATE alerts SET person = :person, track = :track, confidence = :confidence WHERE key = :key"
        session.run(surer, key=key, track=_best_track(session, sighting), **sighting._asdict())


def _best_track(session: Session, sighting: Sighting) -> str | None:
    query = "SELECT key FROM tracks WHERE appearance = :key ORDER BY quality DESC NULLS LAST, start LIMIT 1"
    track: str | None = session.value(query, key=sighting.appearance)
    return track
