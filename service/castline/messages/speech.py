"""Who speaks when, and how that becomes a shot's tags."""

from collections.abc import Iterable
from typing import NamedTuple

from castline.messages import Shot, plain_name

MAX_TAGS = 1000
"""A shot holds no more."""


class Speech(NamedTuple):
    """Someone speaks over `[start, end)`, in seconds on the stream's clock."""

    start: float
    end: float
    speaker: str


def tagged(shot: Shot, speakers: Iterable[str]) -> Shot:
    """The shot with each of these names once, after its own tags."""
    new: dict[str, str] = {}
    for speaker in speakers:
        new.setdefault(plain_name(speaker), speaker)
    for tag in shot.tags:
        new.pop(plain_name(tag), None)
    return shot.model_copy(update={"tags": [*shot.tags, *new.values()][:MAX_TAGS]}) if new else shot
