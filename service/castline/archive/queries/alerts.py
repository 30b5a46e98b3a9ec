"""Answers which alerts there are, and who has seen them."""

from collections.abc import Sequence
from urllib.parse import quote

from castline.archive.database import Session, unscoped
from castline.archive.queries.network import Network
from castline.archive.queries.reading import paging
from castline.messages.identities import Alert, Alerts, AlertSelection

_ALERTS = """SELECT alerts.key, alerts.id, alerts.identity, nullif(trim(names.name), ''), casts.name, streams.name,
    people.id, alerts.start, alerts.stop, alerts.at, alerts.confidence, alerts.still, late, acknowledged_by,
    acknowledged_at, (SELECT key FROM faces WHERE key = track AND size > 0 AND alerts.life = casts.life),
    alerts.life = casts.life AND EXISTS (
        SELECT 1 FROM tracks JOIN appearances ON appearances.key = appearance WHERE tracks.key = track AND NOT EXISTS (
            SELECT 1 FROM members WHERE person = appearances.person AND identity || '' = alerts.identity))
    FROM alerts JOIN casts ON casts.key = alerts.cast_key JOIN streams ON streams.key = alerts.stream
    LEFT JOIN people ON people.key = alerts.person LEFT JOIN identities ON identities.id = alerts.identity
    LEFT JOIN names ON names.key = identities.name WHERE alerts.key IN :keys"""


def alerts(network: Network, selection: AlertSelection, offset: int, limit: int) -> Alerts:
    readable = "true" if network.is_whole else "cast_key IN :casts"
    conditions = [readable, *["acknowledged_at IS NULL"] * selection.unread]
    values = {"identity": selection.identity and network.resolve(selection.identity), "cast": selection.cast}
    conditions += ["identity = :identity"] if selection.identity else []
    conditions += ["cast_key = (SELECT key FROM casts WHERE name = :cast)"] if selection.cast else []
    chosen = f"FROM alerts WHERE {' AND '.join(conditions)}"
    latest = f"SELECT key {chosen} ORDER BY key DESC LIMIT :limit OFFSET :offset"
    keys = network.column(latest, limit=limit, offset=offset, **values)
    [total] = network.column(f"SELECT count(*) {chosen}", **values)
    [count] = network.column(f"SELECT count(*) FROM alerts WHERE {readable} AND acknowledged_at IS NULL")
    page = list(described(network.session, keys).values())
    return Alerts(alerts=page, unread=count, **paging(total, offset, len(keys)))


def unread(network: Network, ids: Sequence[str]) -> list[str]:
    """Those of these alerts that the caller may read, and that nobody has acknowledged."""
    readable = "true" if network.is_whole else "cast_key + 0 IN :casts"
    query = f"SELECT id FROM alerts WHERE id IN :ids AND acknowledged_by IS NULL AND {readable}"
    return network.column(query, ids=list(ids))


def described(session: Session, keys: Sequence[int]) -> dict[int, Alert]:
    """In the order of the keys. One that was erased is left out."""
    found = {}
    for key, alert, identity, name, cast, stream, person, start, stop, *rest in session.rows(_ALERTS, keys=list(keys)):
        at, confidence, still, late, by, acknowledged_at, face, retracted = rest
        found[key] = Alert(
            id=alert,
            identity=identity,
            name=name,
            cast=cast,
            stream=stream,
            person=person,
            start=start / 1000,
            end=stop / 1000,
            at=at,
            confidence=round(confidence, 3),
            thumbnail=face and f"/v1/casts/{quote(cast, safe='')}/thumbnail?track={quote(unscoped(face), safe='')}",
            still=still,
            late=late,
            retracted=retracted,
            acknowledged_by=by,
            acknowledged_at=acknowledged_at,
        )
    return {key: found[key] for key in keys if key in found}
