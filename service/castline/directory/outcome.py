"""What became of a correction of the directory."""

from dataclasses import dataclass, field
from typing import NamedTuple

from castline.messages import Refusal


class Glimpse(NamedTuple):
    """An identity as the trail shows it."""

    name: str | None
    member: str | None
    """The key of one whose face can stand for it."""


@dataclass
class Outcome:
    identity: str | None = None
    other: str | None = None
    changed: bool = False
    refused: Refusal | None = None
    reason: str | None = None
    """It holds no name, since the trail outlasts an erasure."""
    then: dict[str, Glimpse] = field(default_factory=dict)
    """`identity` and `other` as they were before, or afterwards if they are new."""


class RefusedError(Exception):
    """Raised before anything has changed."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind
