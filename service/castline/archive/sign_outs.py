"""Keeps the cookies that were signed out, until they would have ended by themselves."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

from castline.archive.database import Session
from castline.messages.letters import Letter
from castline.messages.sign_outs import SignOut

MAX_PER_TOKEN = 1000
"""Past so many, one row ends the oldest of them, and with it every cookie of that token that is as old."""

_ALL = ""
_log = logging.getLogger(__name__)


class SignedOut(NamedTuple):
    latest: int | None
    """It changes with each sign-out."""
    digests: frozenset[str]
    all_until: dict[str, int]
    """By a token's name: its cookies that end by then are all signed out."""

    def covers(self, cookie: SignOut) -> bool:
        return cookie.digest in self.digests or cookie.until <= self.all_until.get(cookie.token, -1)


def read(session: Session, known: SignedOut | None = None) -> SignedOut:
    """Returns `known` itself if nobody has signed out since."""
    latest = session.value("SELECT max(key) FROM sign_outs")
    if known and known.latest == latest:
        return known
    rows = session.rows("SELECT token, digest, until FROM sign_outs")
    all_until = {token: until for token, digest, until in rows if digest == _ALL}
    return SignedOut(latest, frozenset(digest for _, digest, _ in rows), all_until)


def take_in(session: Session, letters: Iterable[Letter]) -> None:
    for letter in letters:
        try:
            sign_out = SignOut.model_validate_json(letter.content or b"")
        except ValueError:
            _log.warning("skipped a sign-out that this release cannot read")
            continue
        _add(session, sign_out.token, sign_out.digest, sign_out.until)
        _keep_within_limit(session, sign_out.token)


def age(session: Session, now: float) -> bool:
    """Returns whether it found anything to do."""
    return session.run("DELETE FROM sign_outs WHERE until < :now", now=int(now)) > 0


def _keep_within_limit(session: Session, token: str) -> None:
    newest_first = "SELECT until FROM sign_outs WHERE token = :token ORDER BY until DESC"
    if (edge := session.value(f"{newest_first} LIMIT 1 OFFSET :kept", token=token, kept=MAX_PER_TOKEN)) is not None:
        session.run("DELETE FROM sign_outs WHERE token = :token AND until <= :edge", token=token, edge=edge)
        _add(session, token, _ALL, edge)


def _add(session: Session, token: str, digest: str, until: int) -> None:
    session.run(
        "INSERT INTO sign_outs (token, digest, until) VALUES (:token, :digest, :until) ON CONFLICT DO NOTHING",
        token=token,
        digest=digest,
        until=until,
    )
