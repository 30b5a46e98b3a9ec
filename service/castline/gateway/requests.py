"""What an analyst asks for, and the corrections that it comes to once the archive has added what they need."""

import uuid
from collections.abc import Callable, Collection, Iterable
from itertools import zip_longest
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from castline.archive.queries import casts, correction_tracks, printed, rejections, trail
from castline.archive.queries.misnamed import Misnamed, misnamed, names_of
from castline.archive.queries.reading import Reading
from castline.errors import NotFoundError
from castline.gateway.expecting import check_people
from castline.messages import Correction, Erase, Kept
from castline.messages.corrections import CORRECTION, NO_PERSON, PersonName
from castline.messages.shots import Name

ERASED_AT_ONCE, ERASED_BYTES_AT_ONCE = 5000, 2**20
MAX_EXPECTED = 1000

T = TypeVar("T")
Chosen = Annotated[list[Name], Field(min_length=1, max_length=correction_tracks.MAX_APPEARANCES)]


class Signed(BaseModel, extra="forbid"):
    id: Name = Field(default_factory=lambda: uuid.uuid4().hex, description="Choose it yourself to retry safely.")
    by: Name | None = Field(default=None, description="For the trail. A token's name takes its place.")


class Expecting(Signed):
    expect: dict[Name, Annotated[str, Field(max_length=200)]] = Field(
        default={},
        max_length=MAX_EXPECTED,
        description="The `version` of each id, as you last saw it. If one has changed, the answer is `stale`.",
    )


class NameRequest(Expecting):
    action: Literal["name"]
    person: Name
    name: PersonName | None = Field(description="Null takes the name away.")


class RejectNameRequest(Expecting):
    action: Literal["reject_name"]
    person: Name
    name: PersonName = Field(description="It is not suggested for them again, however it is spelt.")


class MergeRequest(Expecting):
    action: Literal["merge"]
    person: Name
    into: Name
    force: bool = Field(default=False, description="Confirms a merge that was refused with the code `confirm`.")


class DistinctRequest(Expecting):
    action: Literal["distinct"]
    person: Name
    other: Name


class MoveRequest(Expecting):
    action: Literal["split", "not_this_person"]
    person: Name
    appearances: Chosen
    to: Name | None = Field(default=None, description="With `not_this_person`, who gets them. Else whoever they fit.")

    @model_validator(mode="after")
    def _splits_to_someone_new(self) -> Self:
        if self.to and self.action == "split":
            raise ValueError("a `split` makes a new person; to choose who gets the appearances, use `not_this_person`")
        return self


class NotAFaceRequest(Expecting):
    action: Literal["not_a_face"]
    person: Name
    appearances: Chosen | None = Field(default=None, description="Without this field, the whole person.")
    not_a_face: bool = Field(default=True, description="False makes the whole person a face again.")

    @model_validator(mode="after")
    def _restores_a_whole_person(self) -> Self:
        if self.appearances and not self.not_a_face:
            raise ValueError("only a whole person can be made a face again; leave `appearances` out, or move them")
        return self


class HideRequest(Expecting):
    action: Literal["hide"]
    person: Name
    hidden: bool = True


class WatchRequest(Expecting):
    action: Literal["watch"]
    person: Name
    watched: bool = True


class EraseRequest(Expecting):
    action: Literal["erase"]
    person: Name


class UndoRequest(Expecting):
    action: Literal["undo"]
    correction: Name


Request = (
    NameRequest
    | RejectNameRequest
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


def corrections_for(reading: Reading, request: Request, by: str, as_of: int | None = None) -> list[Correction]:
    """The last of them has the request's id. `as_of` is the `seq` at which the caller has checked who is who."""
    check_people(reading, request.expect, to_erase=request.action == "erase")
    fields: dict[str, Any] = request.model_dump(exclude_none=True) | {"cast": reading.name, "by": by, "at": reading.now}
    fields["as_of"] = reading.head.seq if request.expect else as_of
    # The engine forgets a merged id in time, and the archive never does.
    for role in fields.keys() & {"person", "into", "other", "to"}:
        fields[role] = (person := casts.person(reading, fields[role])).id
        if person.former and request.action != "erase":
            raise NotFoundError(f"{person.id} has expired, or is from before a reset; they can only be erased")
    match request:
        case NameRequest() if request.name:
            fields["role"] = printed.role_of(reading, reading.key_of(request.person), request.name)
        case RejectNameRequest():
            fields["digest"] = rejections.digest_of(fields.pop("name"))
        case MoveRequest() | NotAFaceRequest() if request.appearances:
            fields |= correction_tracks.chosen(reading, request.person, request.appearances)
        case UndoRequest():
            if (done := trail.entry(reading, request.correction)) is None:
                raise NotFoundError(f"there is no correction {request.correction!r}; take an id from the trail")
            done = trail.entry(reading, done.repeats or "") or done
            fields["correction"] = done.id
            fields |= {} if done.refused or done.undone else correction_tracks.to_undo(reading, done)
        case EraseRequest():
            key = reading.key_of(fields["person"])
            # The name captions of an earlier life went with its faces.
            strays = Misnamed() if "~" in fields["person"] else misnamed(reading, names_of(reading, key), [key])
            return _erasures(reading, fields, *correction_tracks.traces(reading, fields["person"]), strays)
    return [CORRECTION.validate_python(fields)]


def erasures_of_names(reading: Reading, names: Collection[str], bearers: Collection[int], by: str) -> list[Correction]:
    """They take the names of an identity from other people's faces, and erase nobody."""
    if not any(strays := misnamed(reading, names, bearers)):
        return []
    fields = {"cast": reading.name, "id": uuid.uuid4().hex, "by": by, "at": reading.now, "person": NO_PERSON}
    return _erasures(reading, fields, [], {}, strays)


def _erasures(
    reading: Reading, fields: dict[str, Any], tracks: list[str], captions: dict[int, Kept | None], strays: Misnamed
) -> list[Correction]:
    captions |= dict.fromkeys(strays.named)
    seq_shares = _shares(captions, lambda seq: _size(captions[seq]))
    shares = list(zip_longest(_shares(tracks, len), _shares(strays.tracks, len), seq_shares))
    ids = [*(uuid.uuid4().hex for _ in shares[1:]), fields["id"]]
    known = trail.erasures(reading) + ids[:-1] if any(captions.values()) else None
    parts: list[Correction] = []
    for key, (some_tracks, of_others, seqs) in zip(ids, shares, strict=True):
        kept = [rest for seq in seqs or () if (rest := captions[seq])]
        part = {"id": key, "tracks": some_tracks or [], "captions": seqs or [], "kept": kept, "known": known}
        parts.append(Erase.model_validate(fields | part | {"misnamed": of_others or []}))
    return parts


def _size(kept: Kept | None) -> int:
    return len(kept.model_dump_json().encode()) if kept else 0


def _shares(items: Iterable[T], size_of: Callable[[T], int]) -> list[list[T]]:
    """At least one, and each small enough for a message."""
    shares: list[list[T]] = [[]]
    size = 0
    for item in items:
        if len(shares[-1]) == ERASED_AT_ONCE or size > ERASED_BYTES_AT_ONCE:
            shares.append([])
            size = 0
        shares[-1].append(item)
        size += size_of(item)
    return shares
