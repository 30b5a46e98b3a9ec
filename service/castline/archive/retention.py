"""How long the archive keeps each kind of thing, by the wall clock."""

import math
from dataclasses import astuple, dataclass

from castline.errors import CastlineError
from castline.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Retention:
    face_days: float = Settings.retention_days
    """Vectors and thumbnails. An enrolled photo stays for as long as its person."""
    record_days: float = math.inf
    """Who was on air, what was watched, the schedule and the trail."""
    log_days: float = math.inf
    """The updates themselves, and so the captions."""

    def __post_init__(self) -> None:
        for kind, days in zip(("face", "record", "log"), astuple(self), strict=True):
            if not days > 0:
                raise CastlineError(f"--{kind}-days is {days}; choose a value above 0, or leave it out")
