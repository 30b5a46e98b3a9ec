"""The output messages. Folding a cast's updates in order of `seq` gives its whole public state."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from castline.messages.corrections import Origin


class BaseUpdate(BaseModel):
    model_config = ConfigDict(frozen=True)

    v: Literal[1] = 1
    cast: str
    seq: int = Field(description="Counts from 1 in each cast, without gaps.")

    @property
    def subject(self) -> str:
        """An update leaves nothing of an earlier one on the same subject, so a compacted log folds alike."""
        return type(self).__name__

    def to_json(self) -> str:
        return self.model_dump_json()


class Redactable(BaseUpdate):
    """It may hold a person's name, which a later `erased` takes back."""

    @property
    def subject(self) -> str:
        return redactable(self.seq)


class Started(BaseUpdate):
    """The first update of a cast. A reader that knew the cast already drops what it held: the cast was reset."""

    type: Literal["started"] = "started"
    model: str
    epoch: str = Field(description="A digest of the cast's first shot, which tells one life of a cast from another.")


class Watched(BaseUpdate):
    """A shot was handled. It closes that shot's updates; time that no `watched` covers is a gap in the feed."""

    type: Literal["watched"] = "watched"
    stream: str
    start: float
    end: float
    since: float = Field(description="The stream has been watched without a gap from here to `end`.")
    breaks: list[tuple[float, float]] | None = Field(
        default=None,
        description="The advert breaks signalled in the shot. One that was under way is given from its beginning.",
    )

    @property
    def subject(self) -> str:
        # A late shot begins no run, and must not replace one that began at the same time.
        run = f"Watched {self.since} {self.end if self.since == self.start else ''} {self.stream}"
        if not self.breaks:
            return run
        # Only a shot that carries a break on tells all that an earlier one told.
        carries_on = len(self.breaks) == 1 and self.breaks[0][0] < self.start
        return f"Break {self.breaks[0][0] if carries_on else f'#{self.seq}'} {run}"

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)


class Assigned(BaseUpdate):
    """A track belongs to a person, or to nobody if the face is too poor to place. A later one moves it."""

    type: Literal["assigned"] = "assigned"
    track: str
    person: str | None
    stream: str
    start: float
    end: float
    appearance: str = Field(description="The same for all must-linked pieces of one appearance.")
    quality: float | None
    correction: str | None = Field(default=None, description="The id of the correction that moved it, if one did.")
    still: bool = Field(default=False, description="The face is in a photograph, a poster or a graphic.")
    confidence: float | None = Field(
        default=None, description="The chance that its whole appearance shows this person. The latest one counts."
    )

    @property
    def subject(self) -> str:
        return f"Assigned {self.track}"


class AboutPerson(BaseUpdate):
    person: str

    @property
    def subject(self) -> str:
        return f"{type(self).__name__} {self.person}"


class Merged(AboutPerson):
    """All tracks of `person` now belong to `into`. The old id is not used again, and resolves to the new."""

    type: Literal["merged"] = "merged"
    into: str


class Listed(AboutPerson):
    """A person joins or leaves the cast list. People start unlisted, and passers-by and junk stay so."""

    type: Literal["listed"] = "listed"
    listed: bool


class Overridden(BaseUpdate):
    """A link between two tracks no longer holds."""

    type: Literal["overridden"] = "overridden"
    link: Literal["must_link", "cannot_link"]
    tracks: tuple[str, str]
    reason: Literal["different_faces", "same_face", "conflict", "too_late", "analyst"]


class Expired(AboutPerson):
    """A person was away for longer than the retention period, and is forgotten along with their tracks."""

    type: Literal["expired"] = "expired"


class Named(Redactable):
    """A person's name was set, or taken away."""

    type: Literal["named"] = "named"
    person: str
    name: str | None
    correction: str | None = Field(description="The id of the correction behind it. A merge can pass a name on too.")


class Tagged(Redactable):
    """The text that came with a shot."""

    type: Literal["tagged"] = "tagged"
    stream: str
    start: float
    end: float
    tags: list[str]


class Flagged(AboutPerson):
    """What analysts have said of a person. One who is hidden, or not a face, is unlisted too."""

    type: Literal["flagged"] = "flagged"
    hidden: bool
    not_a_face: bool
    watched: bool


class Enrolled(BaseUpdate):
    """An enrolled photo shows this person, or no longer counts for anyone."""

    type: Literal["enrolled"] = "enrolled"
    photo: str
    person: str | None

    @property
    def subject(self) -> str:
        return f"Enrolled {self.photo}"


class Spotted(BaseUpdate):
    """Someone on the watchlist has come on air."""

    type: Literal["spotted"] = "spotted"
    person: str
    track: str
    stream: str
    start: float

    @property
    def subject(self) -> str:
        return f"Spotted {self.track}"


class Erased(BaseUpdate):
    """Delete these tracks' faces, and the names in these earlier updates. An `expired` then removes the person."""

    type: Literal["erased"] = "erased"
    tracks: list[str]
    redacted: list[int] = Field(description="Each is an update's `seq`.")


Refusal = Literal["confirm", "not_found", "impossible"]


class Corrected(BaseUpdate):
    """A correction was handled. It closes that correction's updates, and holds no name."""

    type: Literal["corrected"] = "corrected"
    correction: str
    action: str
    by: str
    at: float
    person: str | None = Field(description="Whom it was about.")
    others: list[str] = Field(description="Who gained the tracks, or is kept apart.")
    on: bool | None = Field(description="Which way a `hide`, a `watch` or a `not_a_face` went.")
    undoes: str | None
    restores: str | None = Field(description="After an undone merge, the merged id, whose person `others` now holds.")
    refused: Refusal | None = Field(description="If set, nothing changed. `confirm` asks for `force`.")
    reason: str | None
    digest: str | None = Field(default=None, description="That of a `reject_name`.")
    unchanged: bool = Field(default=False, description="What it asked for was so already. It is no step of its own.")
    repeats: str | None = Field(
        default=None, description="If `unchanged`, the correction that had made it so. An undo of either undoes that."
    )
    lapsed: list[str] = Field(
        default=[], description="The corrections that went with a person whom this undo removed. They no longer stand."
    )
    founded: list[str] = Field(default=[], description="Those of `others` whom a move brought into being.")
    origins: list[Origin] = Field(default=[], description="Where the appearances that it moved had been.")

    @property
    def subject(self) -> str:
        return f"Corrected {self.correction}"


def redactable(seq: int) -> str:
    """The subject of an update that holds a name."""
    return f"#{seq}"


Update = Annotated[
    Started
    | Watched
    | Assigned
    | Merged
    | Listed
    | Overridden
    | Expired
    | Named
    | Tagged
    | Flagged
    | Enrolled
    | Spotted
    | Erased
    | Corrected,
    Field(discriminator="type"),
]
UPDATE: TypeAdapter[Update] = TypeAdapter(Update)


def parse_update(line: bytes | str) -> Update:
    return UPDATE.validate_json(line)


def redacted(line: str) -> str:
    """An update's JSON, with any name taken out."""
    update = parse_update(line)
    blanks: dict[type, dict[str, object]] = {Named: {"name": None}, Tagged: {"tags": []}}
    return update.model_copy(update=blanks.get(type(update))).to_json()
