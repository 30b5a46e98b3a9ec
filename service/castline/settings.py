"""What an operator can set. Everything else, the engine learns from the cast."""

from dataclasses import dataclass, field

from castline.errors import CastlineError
from castline.tuning import Tuning

DAY = 86_400.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    strictness: float = 0.5
    """From 0 to 1. Higher splits one person more often; lower merges two people more often."""
    retention_days: float = 30.0
    """People who are away for so long are forgotten. Passers-by go after a third of it."""
    tuning: Tuning = field(default=Tuning(), repr=False)
    """For working on the engine. Its fields are not public, and may change with any release."""

    def __post_init__(self) -> None:
        if not 0 <= self.strictness <= 1:
            raise CastlineError(f"strictness is {self.strictness}; choose a value from 0 to 1")
        if not 0 < self.retention_days <= 36_500:
            raise CastlineError(f"retention is {self.retention_days} days; choose a value above 0, up to 36500")

    @property
    def retention(self) -> float:
        return self.retention_days * DAY
