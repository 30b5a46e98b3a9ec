"""What the API answers about identities, the gallery and alerts. Times are seconds on a stream's own clock."""

from typing import Literal

from pydantic import BaseModel, Field

from castline.messages.api import Appearance, Page, Person, Range, Span, Then, Version
from castline.messages.updates import Refusal

IdentityOrder = Literal["screen_time", "name"]
CROP = "crop-"
"""So begins the id of a picture that was kept from the broadcast."""
MAX_ENTRIES = 200
"""Of one request to the gallery."""
EXPORTED_EMBEDDINGS, EXPORTED_ATTRIBUTES = "gallery.jsonl", "attributes.csv"


def label_of_identity(identity: str) -> str:
    return f"Unnamed {identity[1:7]}"


class IdentitySelection(BaseModel, frozen=True):
    q: str = Field(default="", max_length=200, description="Keep those whose name holds this, in any letter case.")
    gallery: bool = Field(default=False, description="Keep only those who have a name, whether or not they have aired.")
    watched: bool = Field(default=False, description="Keep only those who are watched.")
    unlisted: bool = Field(default=False, description="Add unnamed identities none of whose people is listed.")
    order: IdentityOrder = Field(default="screen_time", description="The longest on screen first, or by name.")


class IdentityRange(Range, frozen=True):
    cast: str | None = Field(default=None, description="Count only this cast.")


class AlertSelection(BaseModel, frozen=True):
    unread: bool = Field(default=False, description="Keep only those that nobody has acknowledged.")
    identity: str | None = None
    cast: str | None = None


class Member(BaseModel, frozen=True):
    """A person of one cast, as part of an identity."""

    cast: str
    person: Person
    confidence: float = Field(description="The chance that the link is right.")
    confirmed: bool = Field(description="An analyst made or confirmed the link, so it holds.")


class GalleryPhoto(BaseModel, frozen=True):
    id: str
    url: str | None = Field(description="From the server's root. Null if only an embedding was enrolled.")
    from_video: bool = Field(description="Castline kept it from the broadcast, to embed anew under another model.")


class Identity(BaseModel, frozen=True):
    """One human across casts. The people and the figures are of those casts that the caller may read."""

    id: str
    name: str | None
    attributes: dict[str, str]
    watched: bool
    screen_time: float = Field(description="Summed over their people.")
    appearances: int
    first_seen: float | None
    last_seen: float | None
    on_air: bool
    thumbnail: str | None
    people: list[Member] = Field(description="The longest on screen first.")
    photos: list[GalleryPhoto]
    version: Version = ""

    @property
    def label(self) -> str:
        """Their name, or else what the dashboard calls them."""
        return self.name or label_of_identity(self.id)


class Identities(Page, frozen=True):
    identities: list[Identity]


class CastAppearance(Appearance, frozen=True):
    cast: str
    person: str


class CastAppearances(Page, frozen=True):
    appearances: list[CastAppearance] = Field(description="The latest first.")


class Channel(BaseModel, frozen=True):
    cast: str
    stream: str
    spans: list[Span] = Field(description="When they were on screen. Gaps too short to draw are closed.")
    stills: list[Span] = Field(description="The parts of `spans` in which they were only a still.")
    screen_time: float = Field(description="Within the timeline.")


class IdentityTimeline(BaseModel, frozen=True):
    start: float
    end: float
    channels: list[Channel] = Field(description="Each stream on which they have ever been seen.")


class Doubt(BaseModel, frozen=True):
    """A link for an analyst to judge. `link` confirms it, and `unlink` rules it out."""

    cast: str
    person: Person
    linked: bool = Field(description="Whether the person is part of the identity now.")
    confidence: float


class Doubts(BaseModel):
    doubts: list[Doubt] = Field(description="The likeliest first.")


class LookAlike(BaseModel, frozen=True):
    cast: str
    person: Person
    accepted: bool = Field(description="Whether the face is a match, and not only a near miss.")


class LookAlikes(BaseModel):
    look_alikes: list[LookAlike] = Field(description="Matches first. Unlisted people are among them.")


class IdentityLookAlikes(LookAlikes):
    in_gallery: list[Identity] = Field(description="Other identities with enrolled photos that may show them.")


class IdentityMatch(BaseModel, frozen=True):
    identity: Identity
    confidence: float = Field(description="The chance that the face is theirs.")


class SearchedFace(BaseModel, frozen=True):
    box: tuple[float, float, float, float] | None = Field(
        description="Left, top, width and height as fractions of the photo. Null for an embedding."
    )
    matches: list[IdentityMatch] = Field(description="The likeliest first. Empty if the face is nobody's here.")
    near_misses: list[IdentityMatch] = Field(description="The closest of the others, if they were asked for.")


class SearchedFaces(BaseModel):
    faces: list[SearchedFace] = Field(description="The largest first.")


class DirectoryEntry(BaseModel, frozen=True):
    """A correction of the directory, and what became of it."""

    id: str
    action: str
    by: str
    at: float = Field(description="Unix time.")
    identity: str | None = Field(description="Whom it was about.")
    other: str | None = Field(description="Who was linked or unlinked, or whom a refusal asks about.")
    labels: dict[str, str] = Field(description="What those of the two who still exist are called now.")
    changed: bool = Field(description="False if all was as it asked already.")
    undoes: str | None
    undone: bool
    refused: Refusal | None
    reason: str | None
    watched: bool | None = Field(default=None, description="What a `watch` asked for.")
    cast: str | None = None
    person: str | None = Field(default=None, description="The person of that cast who was linked or unlinked.")
    name: str | None = Field(default=None, description="The name that it gave, unless that was erased.")
    then: dict[str, Then] = Field(default={}, description="`identity` and `other` by id, unless they were erased.")
    undoable: bool = Field(default=False, description="Whether to offer an undo. What came later may still refuse it.")


class DirectoryTrail(Page, frozen=True):
    corrections: list[DirectoryEntry] = Field(description="The latest first.")


class Enrolment(BaseModel, frozen=True):
    """What became of one entry of an import."""

    name: str
    result: Literal["changed", "unchanged", "confirm", "refused", "pending"] = Field(
        description="`confirm` asks for `identity` or `force`. What is `pending` is stored, and will be completed."
    )
    identity: str | None = Field(default=None, description="Whom it is about, or whom `confirm` asks about.")
    correction: str | None = Field(default=None, description="The id with which to undo it.")
    reason: str | None = None
    bad_faces: dict[int, str] = Field(
        default={}, description="Why some faces were left out, by their place in the entry, from 0."
    )


class Enrolments(BaseModel):
    entries: list[Enrolment] = Field(description="In the order in which they were sent.")


class Reembedded(BaseModel):
    model: str
    entries: list[Enrolment] = Field(description="One for each named identity of this page.")
    next_after: str | None = Field(description="The `after` of the next page, if there is one.")


class Alert(BaseModel, frozen=True):
    """Someone who is watched came on air."""

    id: str = Field(description="It never changes, and is the `webhook-id` too.")
    identity: str
    name: str | None
    cast: str
    stream: str = Field(description="The channel.")
    person: str | None
    start: float = Field(description="When they came on.")
    end: float = Field(description="When they were last seen in this visit.")
    at: float = Field(description="The Unix time at which the alert was raised.")
    confidence: float = Field(description="The chance that it is they.")
    thumbnail: str | None = Field(description="The URL, from the server's root, of their face in that shot.")
    still: bool = Field(description="So far it was only a photograph, a poster or a graphic of them.")
    late: bool = Field(description="It is about old footage, so it rang nobody.")
    retracted: bool = Field(description="The face has since been given to someone else.")
    acknowledged_by: str | None
    acknowledged_at: float | None


class Alerts(Page, frozen=True):
    alerts: list[Alert] = Field(description="The latest to be raised is the first.")
    unread: int = Field(description="How many of the caller's alerts nobody has acknowledged, whatever the filters.")


class Acknowledged(BaseModel):
    acknowledged: int
