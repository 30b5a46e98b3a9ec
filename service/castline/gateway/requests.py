"""What an analyst asks for, and the corrections that it comes to once the cold store has added what they need."""

import uuid
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from castline.gateway.models import NotFoundError
from castline.gateway.view import carrying, queries, trail
from castline.gateway.view.reading import Reading
from castline.gateway.view.suggestions import suggestions
from castline.messages import Correction, Erase
from castline.messages.corrections import CORRECTION, PersonName
from castline.messages.shots import Name

ERASED_AT_ONCE = 5000

Chosen = Annotated[list[Name], Field(min_length=1, max_length=carrying.MAX_APPEARANCES)]


class Signed(BaseModel, extra="forbid"):
    id: Name = Field(default_factory=lambda: uuid.uuid4().hex, description="Choose it yourself to retry safely.")
    by: Name | None = Field(default=None, description="For the trail. A token's name takes its place.")


class NameRequest(Signed):
    action: Literal["name"]
    person: Name
    name: PersonName | None = Field(description="Null takes the name away.")


class MergeRequest(Signed):
    action: Literal["merge"]
    person: Name
    into: Name
    force: bool = Field(default=False, description="Confirms a merge that was refused with the code `confirm`.")


class DistinctRequest(Signed):
    action: Literal["distinct"]
    person: Name
    other: Name


class MoveRequest(Signed):
    action: Literal["split", "not_this_person"]
    person: Name
    appearances: Chosen


class NotAFaceRequest(Signed):
    action: Literal["not_a_face"]
    person: Name
    appearances: Chosen | None = Field(default=None, description="Without this field, the whole person.")


class HideRequest(Signed):
    action: Literal["hide"]
    person: Name
    hidden: bool = True


class WatchRequest(Signed):
    action: Literal["watch"]
    person: Name
    watched: bool = True


class EraseRequest(Signed):
    action: Literal["erase"]
    person: Name


class UndoRequest(Signed):
    action: Literal["undo"]
    correction: Name


Request = (
    NameRequest
    | MergeRequest
    | DistinctRequest
    | MoveRequest
    | NotAFaceRequest
    | HideRequest
    | WatchRequest
    | EraseRequest
    | UndoRequest
)
TaggedRequest = Annotated[Request, Field(discriminator="action")]


def corrections_for(reading: Reading, request: Request, by: str) -> list[Correction]:
    """The last of them has the request's id."""
    fields: dict[str, Any] = request.model_dump() | {"cast": reading.name, "by": by, "at": reading.now}
    # The engine forgets a merged id in time, and the view never does.
    fields |= {role: queries.person(reading, fields[role]).id for role in ("person", "into", "other") if role in fields}
    match request:
        case MoveRequest() | NotAFaceRequest() if request.appearances:
            fields |= carrying.chosen(reading, request.person, request.appearances)
        case UndoRequest():
            if (done := trail.entry(reading, request.correction)) is None:
                raise NotFoundError(f"there is no correction {request.correction!r}; take an id from the trail")
            fields |= {} if done.refused or done.undone else carrying.to_undo(reading, done)
        case EraseRequest():
            return _erasures(reading, fields)
    return [CORRECTION.validate_python(fields)]


def _erasures(reading: Reading, fields: dict[str, Any]) -> list[Correction]:
    person = queries.person(reading, fields["person"])
    names = (
        [person.name] if person.name else [each.name for each in suggestions(reading) if each.person.id == person.id]
    )
    tracks, captions = carrying.traces(reading, person.id, names)
    parts: list[Correction] = []
    for first in range(0, max(len(tracks), len(captions), 1), ERASED_AT_ONCE):
        share = slice(first, first + ERASED_AT_ONCE)
        part = {"id": uuid.uuid4().hex, "tracks": tracks[share], "captions": captions[share]}
        parts.append(Erase.model_validate(fields | part))
    return [*parts[:-1], parts[-1].model_copy(update={"id": fields["id"]})]
