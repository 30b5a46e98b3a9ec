"""What became of a correction of the directory."""

from dataclasses import dataclass

from castline.messages import Refusal


@dataclass
class Outcome:
    identity: str | None = None
    other: str | None = None
    changed: bool = False
    refused: Refusal | None = None
    reason: str | None = None
    """It holds no name, since the trail outlasts an erasure."""


class RefusedError(Exception):
    """Raised before anything has changed."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind
