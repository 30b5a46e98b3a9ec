"""What an analyst tells the directory. Like a cast's corrections, these travel with the shots."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, TypeAdapter, model_validator

from castline.messages.corrections import MAX_PHOTOS, Model, PersonName, Photo
from castline.messages.shots import Name, Seconds

DIRECTORY = "\x01directory"
"""It stands in for a cast's name in the logs. No cast's name can hold a control character."""
MAX_ATTRIBUTES = 50
MAX_ACKNOWLEDGED = 5000
MAX_ERASED_LETTERS = 10_000

_PLAIN = r"^[^\x00-\x1f]*$"
AttributeName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=_PLAIN)]
AttributeValue = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^[^\x00]*$")]
Attributes = Annotated[
    dict[AttributeName, AttributeValue | None],
    Field(max_length=MAX_ATTRIBUTES, description="A null or empty value takes one away. Others stay as they are."),
]


class PersonOfCast(Model):
    cast: Name
    life: int = Field(ge=1, lt=2**31, description="Counts the cast's resets, from 1.")
    person: Name


class Instruction(Model):
    v: Literal[1] = 1
    type: Literal["directory"] = "directory"
    id: Name = Field(description="One that is sent again changes nothing.")
    by: Name
    at: Seconds = Field(description="Unix time.")
    as_of: dict[Name, int] = Field(
        default={}, description="The revisions of some identities. It is refused if one was merged or corrected since."
    )

    @property
    def cast_name(self) -> str:
        return DIRECTORY

    def to_json(self) -> str:
        return self.model_dump_json()


class OfIdentity(Instruction):
    identity: Name


class EnrolIdentity(Instruction):
    """Put someone in the gallery, or add to their entry. The name finds the entry, unless `identity` does."""

    action: Literal["enrol"] = "enrol"
    name: PersonName
    identity: Name | None = None
    model: Name | None = None
    photos: list[Photo] = Field(default=[], max_length=MAX_PHOTOS)
    attributes: Attributes = Field(default={})
    watch: bool = False
    force: bool = Field(default=False, description="Go by the name, whatever the faces say.")

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if self.photos and (not self.model or len({len(photo.embedding) for photo in self.photos}) > 1):
            raise ValueError("needs the model of its photos, and embeddings of one length")
        return self


class NameIdentity(OfIdentity):
    action: Literal["name"] = "name"
    name: PersonName | None


class WatchIdentity(OfIdentity):
    action: Literal["watch"] = "watch"
    watched: bool = True


class SetAttributes(OfIdentity):
    action: Literal["attributes"] = "attributes"
    attributes: Attributes


class RemovePhoto(OfIdentity):
    action: Literal["remove_photo"] = "remove_photo"
    photo: Name


class Link(OfIdentity):
    """The person, or all of the `other` identity, is this human."""

    action: Literal["link"] = "link"
    person: PersonOfCast | None = None
    other: Name | None = None
    force: bool = False


class Unlink(OfIdentity):
    """The person is not this human, and is never linked to them again by itself."""

    action: Literal["unlink"] = "unlink"
    person: PersonOfCast


class EraseIdentity(OfIdentity):
    action: Literal["erase"] = "erase"
    letters: list[Name] = Field(
        default=[], max_length=MAX_ERASED_LETTERS, description="The ids of the instructions that told of them."
    )


class UndoInstruction(Instruction):
    action: Literal["undo"] = "undo"
    correction: Name


class Acknowledge(Instruction):
    action: Literal["acknowledge"] = "acknowledge"
    alerts: list[Name] = Field(max_length=MAX_ACKNOWLEDGED)


DirectoryCorrection = (
    EnrolIdentity
    | NameIdentity
    | WatchIdentity
    | SetAttributes
    | RemovePhoto
    | Link
    | Unlink
    | EraseIdentity
    | UndoInstruction
)
AnyInstruction = DirectoryCorrection | Acknowledge
INSTRUCTION: TypeAdapter[AnyInstruction] = TypeAdapter(Annotated[AnyInstruction, Field(discriminator="action")])
