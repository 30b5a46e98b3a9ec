"""The alerts that each webhook has yet to take. A row is written with its alert, so a crash loses neither."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from castline.archive.database import Session

_DUE = "SELECT webhook, alert, attempts FROM deliveries WHERE webhook = :webhook AND due <= :now AND NOT alert IN :busy"
_ONE = "webhook = :webhook AND alert = :alert"


class Delivery(NamedTuple):
    webhook: str
    alert: int
    """The alert's key."""
    attempts: int
    """How many have failed."""


class Waiting(NamedTuple):
    alerts: int
    since: float | None
    """When the oldest was raised."""


def enqueue(session: Session, pairs: Iterable[tuple[str, int]], now: float) -> None:
    """Each pair is a webhook's name and an alert's key."""
    session.run_each(
        "INSERT INTO deliveries VALUES (:webhook, :alert, :now, 0) ON CONFLICT DO NOTHING",
        ({"webhook": webhook, "alert": alert, "now": now} for webhook, alert in pairs),
    )


def newest_untried(
    session: Session, webhook: str, *, since: float, now: float, busy: Collection[int], limit: int
) -> list[Delivery]:
    query = f"{_DUE} AND due > :since AND attempts = 0 ORDER BY due DESC LIMIT :limit"
    found = session.rows(query, webhook=webhook, since=since, now=now, busy=list(busy), limit=limit)
    return [Delivery(*row) for row in found]


def longest_due(session: Session, webhook: str, *, now: float, busy: Collection[int], limit: int) -> list[Delivery]:
    found = session.rows(f"{_DUE} ORDER BY due LIMIT :limit", webhook=webhook, now=now, busy=list(busy), limit=limit)
    return [Delivery(*row) for row in found]


def settle(session: Session, outcomes: Collection[tuple[Delivery, float | None]]) -> None:
    """With each delivery comes the time of its next attempt, or None if it is over."""
    rows = [delivery._asdict() | {"due": due} for delivery, due in outcomes]
    session.run_each(f"DELETE FROM deliveries WHERE {_ONE}", (row for row in rows if row["due"] is None))
    session.run_each(
        f"UPDATE deliveries SET due = :due, attempts = :attempts + 1 WHERE {_ONE}",
        (row for row in rows if row["due"] is not None),
    )


def keep_only(session: Session, webhooks: Collection[str]) -> int:
    """Drop what waits for any other webhook. Returns how many deliveries that was."""
    return session.run("DELETE FROM deliveries WHERE NOT webhook IN :webhooks", webhooks=list(webhooks))


def waiting(session: Session, webhook: str) -> Waiting:
    query = "SELECT count(*), min(alert) FROM deliveries WHERE webhook = :webhook"
    [(count, oldest)] = session.rows(query, webhook=webhook)
    since = session.value("SELECT at FROM alerts WHERE key >= :key ORDER BY key LIMIT 1", key=oldest) if count else None
    return Waiting(count, since)
