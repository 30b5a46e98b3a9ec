"""What an analyst asks of the directory, and the messages that it comes to."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from castline.gateway.requests import Expecting
from castline.messages.corrections import PersonName
from castline.messages.directory import Attributes
from castline.messages.shots import Name

MAX_ALSO_ERASED = 500


class ChosenPerson(BaseModel, extra="forbid"):
    cast: Name
    person: Name


class OfIdentity(Expecting):
    identity: Name


class NameIdentityRequest(OfIdentity):
    action: Literal["name"]
    name: PersonName | None = Field(description="Null takes the name away, on every channel.")


class WatchIdentityRequest(OfIdentity):
    action: Literal["watch"]
    watched: bool = True


class AttributesRequest(OfIdentity):
    action: Literal["attributes"]
    attributes: Attributes


class RemovePhotoRequest(OfIdentity):
    action: Literal["remove_photo"]
    photo: Name


class LinkRequest(OfIdentity):
    """Give a `cast` and a `person`, or else an `other` identity, all of which joins this one."""

    action: Literal["link"]
    cast: Name | None = None
    person: Name | None = None
    other: Name | None = None
    force: bool = Field(default=False, description="Confirms a link that was refused with the code `confirm`.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if not (self.cast is None) == (self.person is None) == (self.other is not None):
            raise ValueError("needs either a cast and a person, or an other identity")
        return self


class UnlinkRequest(OfIdentity, ChosenPerson):
    action: Literal["unlink"]


class EraseIdentityRequest(OfIdentity):
    action: Literal["erase"]
    also: list[ChosenPerson] = Field(default=[], max_length=MAX_ALSO_ERASED, description="Look-alikes to erase too.")


class UndoDirectoryRequest(Expecting):
    action: Literal["undo"]
    correction: Name


DirectoryRequest = (
    NameIdentityRequest
    | WatchIdentityRequest
    | AttributesRequest
    | RemovePhotoRequest
    | LinkRequest
    | UnlinkRequest
    | EraseIdentityRequest
    | UndoDirectoryRequest
)
TaggedDirectoryRequest = Annotated[DirectoryRequest, Field(discriminator="action")]


def people_in(request: DirectoryRequest) -> list[tuple[str, str]]:
    """The casts and ids of the people whom it names."""
    if isinstance(request, LinkRequest | UnlinkRequest) and request.cast and request.person:
        return [(request.cast, request.person)]
    return [(each.cast, each.person) for each in request.also] if isinstance(request, EraseIdentityRequest) else []
