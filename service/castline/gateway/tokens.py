"""Who may use a gateway: the file of tokens, and the callers that they stand for."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from castline.errors import CastlineError
from castline.toml_tables import casts_of, is_name, keyed, read_tables

MIN_SECRET, MAX_SECRET = 16, 512
SESSION_SECONDS = 30 * 86_400

Role = Literal["read", "write"]

_KEYS = {"name", "secret", "role", "casts"}


@dataclass(frozen=True)
class Caller:
    name: str | None
    """The token's name, or None on a gateway without tokens."""
    role: Role
    casts: frozenset[str] | None = None
    """None stands for all of them."""

    def may_read(self, cast: str) -> bool:
        return self.casts is None or cast in self.casts


ANYONE = Caller(None, "write")


class Tokens:
    """Callers by their secrets. It keeps only digests, and tries them all, so the time taken tells nothing."""

    def __init__(self, callers: Mapping[str, Caller]) -> None:
        self._callers = [(_key(secret), caller) for secret, caller in callers.items()]

    @classmethod
    def read(cls, path: Path) -> "Tokens":
        tables = read_tables(path, "token", "a name, a role and a secret")
        return cls(keyed(tables, _token, f"{path}: token", repeat="repeats an earlier secret; give each token its own"))

    def by_secret(self, secret: str) -> Caller | None:
        given = _key(secret)
        matches = [caller for key, caller in self._callers if hmac.compare_digest(key, given)]
        return matches[0] if matches else None

    def by_ticket(self, text: str, now: float) -> Caller | None:
        claim, given = text.rpartition(".")[0], text.encode()
        matches = [caller for key, caller in self._callers if hmac.compare_digest(_signed(key, claim).encode(), given)]
        return matches[0] if matches and now < end_of(text) else None


def ticket(secret: str, until: int) -> str:
    """Stands in for a secret until a Unix time. Every gateway that has the token honours it, with no shared state.

    Each is unique, so that one can be signed out alone. Those that earlier releases made lack the random part.
    """
    return _signed(_key(secret), f"{until}.{secrets.token_hex(16)}")


def end_of(ticket: str) -> int:
    return int(ticket.partition(".")[0])


def _key(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _signed(key: bytes, claim: str) -> str:
    return f"{claim}.{hmac.digest(key, claim.encode(), 'sha256').hex()}"


def _token(table: dict[str, Any]) -> tuple[str, Caller]:
    name, secret, role = (table.get(key) for key in ("name", "secret", "role"))
    if table.keys() - _KEYS:  # A misspelt `casts` would open every cast.
        raise CastlineError("has an unknown key; use only name, secret, role and casts, in lower case")
    if not is_name(name):
        raise CastlineError("needs a name of 1 to 200 characters; it signs the token's corrections")
    if not (
        isinstance(secret, str) and MIN_SECRET <= len(secret) <= MAX_SECRET and all(" " < c <= "~" for c in secret)
    ):
        raise CastlineError(
            f"needs a secret of {MIN_SECRET} to {MAX_SECRET} ASCII characters with no space; "
            "make one with `openssl rand -hex 24`"
        )
    if role not in ("read", "write"):
        raise CastlineError('needs a role; write role = "read" or role = "write"')
    return secret, Caller(name, role, casts_of(table))
