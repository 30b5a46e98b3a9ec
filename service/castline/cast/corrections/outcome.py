"""What became of a correction: it was refused, or it left enough behind to undo it."""

from dataclasses import dataclass, field, fields
from typing import Any

from castline.cast.state.records import NOBODY, Description, PastCorrection, Separation
from castline.cast.writer.outbox import public_id
from castline.messages import Correction, Erase, Refusal
from castline.messages.corrections import NO_PERSON


class RefusedError(Exception):
    """Its reason is published for good, so it holds ids and no names."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


@dataclass
class Remembered:
    """The fields that are stored as a `PastCorrection`."""

    person: int = NOBODY
    others: list[int] = field(default_factory=list)
    described_before: list[Description] = field(default_factory=list)
    photos: list[str] = field(default_factory=list)
    lifted: Separation | None = None
    founded: list[int] | None = None
    joined: list[int] = field(default_factory=list)
    was_listed: bool = False
    digest: str | None = None
    repeats: str | None = None


@dataclass
class Outcome(Remembered):
    """It is filled in while the correction is carried out."""

    unchanged: bool = False
    restores: int = NOBODY
    lapsed: list[str] = field(default_factory=list)

    def as_past(self, number: int, action: str, *, stands: bool) -> PastCorrection:
        kept = {each.name: getattr(self, each.name) for each in fields(Remembered)}
        return PastCorrection(number, action, **kept, stands=stands)


def report(correction: Correction, outcome: Outcome, refusal: RefusedError | None) -> dict[str, Any]:
    """The fields of its `corrected` update."""
    person = public_id(outcome.person)
    if not (person or refusal) and isinstance(correction, Erase) and correction.person != NO_PERSON:
        person = correction.person  # The archive still has someone whom the engine has forgotten.
    switches = (getattr(correction, flag) for flag in ("hidden", "watched", "not_a_face") if hasattr(correction, flag))
    has_moved = outcome.others and not refusal
    return {
        "person": person,
        "others": list(map(public_id, outcome.others)),
        "on": next(switches, None),
        "restores": public_id(outcome.restores),
        "refused": refusal and refusal.kind,
        "reason": refusal and str(refusal),
        "digest": getattr(correction, "digest", None),
        "unchanged": outcome.unchanged,
        "repeats": outcome.repeats,
        "lapsed": outcome.lapsed,
        "founded": list(map(public_id, outcome.founded or ())),
        "origins": getattr(correction, "origins", []) if has_moved else [],
    }
