"""Who is told of alerts: the operator's file of webhooks."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx2

from castline.errors import CastlineError
from castline.toml_tables import casts_of, is_name, keyed, read_tables

SECRET_PREFIX = "whsec_"
MIN_KEY_BYTES, MAX_KEY_BYTES = 24, 64
"""As Standard Webhooks sets them."""

_KEYS = {"name", "url", "secret", "casts"}


@dataclass(frozen=True)
class Webhook:
    name: str
    url: str = field(repr=False)
    """Any part of it may be a credential."""
    key: bytes = field(repr=False)
    casts: frozenset[str] | None = None
    """None stands for all of them."""

    def wants(self, cast: str) -> bool:
        return self.casts is None or cast in self.casts


class Webhooks:
    def __init__(self, webhooks: Iterable[Webhook] | None = None) -> None:
        self.are_given = webhooks is not None
        """False for a command that was given no file, which says nothing about the webhooks that a site has."""
        self._webhooks = list(webhooks or ())

    @classmethod
    def read(cls, path: Path) -> "Webhooks":
        """A folder stands for the webhooks.toml in it. An empty one is how Kubernetes mounts an absent Secret."""
        with suppress(OSError):  # It is no folder. Any other fault is explained when the file is read.
            if all(entry.name.startswith(".") for entry in path.iterdir()):
                return cls()
            path /= "webhooks.toml"
        tables = read_tables(path, "webhook", "a name, a url and a secret", may_be_empty=True)
        repeat = "repeats an earlier name; give each webhook its own"
        return cls(keyed(tables, _by_name, f"{path}: webhook", repeat=repeat).values())

    def __iter__(self) -> Iterator[Webhook]:
        return iter(self._webhooks)

    def names_for(self, cast: str) -> list[str]:
        return [webhook.name for webhook in self if webhook.wants(cast)]


def _by_name(table: dict[str, Any]) -> tuple[str, Webhook]:
    webhook = _webhook(table)
    return webhook.name, webhook


def _webhook(table: dict[str, Any]) -> Webhook:
    if table.keys() - _KEYS:  # A misspelt `casts` would send it every cast's alerts.
        raise CastlineError("has an unknown key; use only name, url, secret and casts, in lower case")
    if not is_name(name := table.get("name")):
        raise CastlineError("needs a name of 1 to 200 characters; its waiting alerts and its metrics go by that")
    if not _is_url(url := table.get("url", "")):
        raise CastlineError('needs a url such as "https://desk.example.org/alerts"; percent-encode a password in it')
    if not MIN_KEY_BYTES <= len(key := _key(table.get("secret"))) <= MAX_KEY_BYTES:
        raise CastlineError(
            f"needs a secret of {SECRET_PREFIX} and then {MIN_KEY_BYTES} to {MAX_KEY_BYTES} bytes in base64; "
            f"make one with `echo {SECRET_PREFIX}$(openssl rand -base64 32)`"
        )
    return Webhook(name, url, key, casts_of(table))


def _is_url(text: object) -> bool:
    if not isinstance(text, str) or any(character.isspace() for character in text):
        return False
    try:
        url = httpx2.URL(text)
        return url.scheme in ("http", "https") and bool(url.host) and (url.port is None or 0 < url.port < 2**16)
    except (httpx2.InvalidURL, ValueError):
        return False


def _key(secret: object) -> bytes:
    """Empty if the secret is malformed."""
    if not (isinstance(secret, str) and secret.startswith(SECRET_PREFIX)):
        return b""
    digits = secret.removeprefix(SECRET_PREFIX)
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        return b""
