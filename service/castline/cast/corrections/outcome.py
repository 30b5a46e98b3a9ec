"""What became of a correction: it was refused, or it left enough behind to undo it."""

from dataclasses import dataclass, field

from castline.cast.state import Cast
from castline.cast.state.records import NOBODY, Description, PastCorrection, Separation
from castline.cast.writer.outbox import private_id
from castline.messages import Refusal, Remainder

DESCRIBES = {
    "name": ["name", "role", "automatic"],
    "hide": ["hidden"],
    "watch": ["watched"],
    "not_a_face": ["not_a_face"],
    "enrol": ["name", "watched"],
}
"""The fields of a description that each action sets, and that its undo sets back."""


class RefusedError(Exception):
    """Its reason is published for good, so it holds ids and no names."""

    def __init__(self, kind: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


@dataclass
class Outcome:
    """It is filled in while the correction is carried out, and then stored as a `PastCorrection`."""

    person: int = NOBODY
    others: list[int] = field(default_factory=list)
    described_before: list[Description] = field(default_factory=list)
    photos: list[str] = field(default_factory=list)
    lifted: Separation | None = None

    def as_past(self, number: int, action: str, *, stands: bool) -> PastCorrection:
        return PastCorrection(number, action, **vars(self), stands=stands)


def remainder_of(cast: Cast, person: int, remainders: list[Remainder]) -> Remainder | None:
    """What the correction says that a person keeps."""
    return next((each for each in remainders if cast.resolve(private_id(each.person)) == person), None)


def is_emptied(cast: Cast, person: int, remainders: list[Remainder]) -> bool:
    remainder, notes = remainder_of(cast, person, remainders), cast.notes.get(person)
    return remainder is not None and not remainder.appearances and not (notes and notes.photos)
