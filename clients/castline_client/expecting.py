"""Lets a correction insist that its people are still as the caller saw them."""

from collections.abc import Iterable, Mapping
from typing import Any

from castline.messages.api import Person
from castline.messages.identities import Identity

Seen = Iterable[Person | Identity] | Mapping[str, str]
"""People or identities as they were read, or their versions by id. If one has changed, the error's code is `stale`."""


def expecting(seen: Seen) -> dict[str, Any]:
    """The field of the request. It is left out when empty, since the gateway of an earlier release would refuse it."""
    versions = dict(seen) if isinstance(seen, Mapping) else {each.id: each.version for each in seen}
    return {"expect": versions} if versions else {}
