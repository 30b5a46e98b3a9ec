"""What the API is asked, and answers with. Times are seconds on a stream's own clock."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, WithJsonSchema, model_validator

from castline.messages.times import Moment, check_forwards
from castline.messages.updates import Refusal

MAX_PAGE = 5000
MAX_CLIP_SECONDS = 60


def _numbers(count: int) -> WithJsonSchema:
    return WithJsonSchema({"type": "array", "items": {"type": "number"}, "minItems": count, "maxItems": count})


Span = Annotated[tuple[float, float], _numbers(2)]
Place = Annotated[tuple[float, float, float, float], _numbers(4)]
TimedPlace = Annotated[tuple[float, float, float, float, float], _numbers(5)]
Order = Literal["screen_time", "in_person"]
Version = Annotated[
    str, Field(description="For a correction's `expect`. It changes with who they are, and not when they merely air.")
]


def label_of(person: str) -> str:
    return f"Person {person.removeprefix('p')}"


class Range(BaseModel, frozen=True, allow_inf_nan=False):
    start: Moment | None = Field(default=None, description="Count only from this time: seconds, or ISO 8601.")
    end: Moment | None = Field(default=None, description="Count only up to this time.")
    stream: list[str] | str | None = Field(default=None, description="Count only this stream. Repeat it for several.")
    min_confidence: float = Field(
        default=0, ge=0, le=1, description="Count only appearances with at least this confidence."
    )

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        check_forwards(self.start, self.end)
        return self

    @property
    def streams(self) -> list[str]:
        """Empty for all of them."""
        return [self.stream] if isinstance(self.stream, str) else self.stream or []

    @property
    def is_everything(self) -> bool:
        return (self.start, self.end, self.streams, self.min_confidence) == (None, None, [], 0)


class Stretch(BaseModel, frozen=True, allow_inf_nan=False):
    """Of one stream, and no longer than a clip may be."""

    stream: str
    start: Moment
    end: Moment

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if not 0 < round(self.end - self.start, 3) <= MAX_CLIP_SECONDS:
            raise ValueError(f"the end must come after the start, and by at most {MAX_CLIP_SECONDS} s")
        return self


class Selection(Range, frozen=True):
    q: str = Field(default="", max_length=200, description="Keep those whose name holds this, in any letter case.")
    unlisted: bool = Field(default=False, description="Add passers-by and others who are not listed.")
    on_air: bool = Field(default=False, description="Keep only those on air.")
    watched: bool = Field(default=False, description="The watchlist, with those who have not been on air.")
    hidden: bool = Field(default=False, description="Those who are hidden, or not a face.")
    former: bool | None = Field(
        default=None, description="Add those who expired, or were in the cast before a reset. Reports do by default."
    )
    order: Order = Field(
        default="screen_time", description="The longest first. `in_person` is `screen_time` less `still_time`."
    )


class Person(BaseModel, frozen=True):
    id: str
    name: str | None
    listed: bool
    hidden: bool
    not_a_face: bool
    watched: bool
    screen_time: float = Field(description="The union of the person's spans in each stream, summed over the streams.")
    appearances: int = Field(description="The must-linked pieces of a long shot count as one.")
    first_seen: float | None = Field(description="Null for someone who is enrolled, and has not been on air.")
    last_seen: float | None
    on_air: bool
    on_air_since: float | None = Field(description="The start of the unbroken time on screen, while on air.")
    thumbnail: str | None = Field(description="The URL, from the server's root, of the best face.")
    former: bool = Field(default=False, description="They expired or the cast was reset, so only their record is left.")
    still_time: float = Field(default=0, description="The part of `screen_time` in which they were only a still.")
    on_air_as_still: bool = Field(default=False, description="They are on air, but only as a still.")
    identity: str | None = Field(default=None, description="Who they are across casts, once they are linked.")
    shared_name: bool = Field(default=False, description="The name is their identity's, and was not given here.")
    version: Version = ""

    @property
    def time_in_person(self) -> float:
        return round(self.screen_time - self.still_time, 3)

    @property
    def label(self) -> str:
        """Their name, or else what the dashboard calls them."""
        return self.name or label_of(self.id)


class Stream(BaseModel, frozen=True):
    name: str
    position: float = Field(description="The end of the latest shot.")
    live: bool = Field(description="False once the stream has ended or stalled.")
    ended: bool = Field(default=False, description="It is not live because it has ended, or its source was removed.")
    heard_at: float = Field(description="The Unix time at which that shot was handled.")
    on_air: list[Person] = Field(description="Up to 12 listed people, the longest on air first.")
    picture: str | None = Field(default=None, description="The URL of a live feed's latest picture.")
    on_air_total: int = Field(default=0, description="How many listed people are on air, those in `on_air` included.")
    unlisted_on_air: int = Field(
        default=0, description="How many others are on screen, apart from those who are hidden or not a face."
    )


class Cast(BaseModel, frozen=True):
    name: str
    model: str
    epoch: str = Field(description="Changes when the cast is reset.")
    seq: int = Field(description="The latest update that is folded in.")
    people: int = Field(description="How many people are listed.")
    streams: list[Stream]


class Page(BaseModel, frozen=True):
    total: int = Field(description="How many there are on all pages.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


class People(Page, frozen=True):
    """One page of a cast's people, in the order asked for, as they stood after update `seq` of `epoch`."""

    cast: str
    epoch: str
    seq: int
    people: list[Person]


class Appearance(BaseModel, frozen=True):
    id: str
    stream: str
    start: float
    end: float
    thumbnail: str | None
    confidence: float | None = Field(
        default=None, description="The chance that it shows this person. Null if an earlier release recorded it."
    )
    still: bool = Field(default=False, description="For over half of its time it is a photograph, poster or graphic.")
    frame: str | None = Field(default=None, description="The URL of a full frame as JPEG, with the box drawn on it.")
    frame_time: float | None = None
    box: Place | None = Field(default=None, description="Left, top, width and height, as fractions of that frame.")
    clip: str | None = Field(default=None, description="The URL of its first minute as MP4, where video is at hand.")


class BoxedTrack(BaseModel, frozen=True):
    appearance: str
    start: float
    end: float
    boxes: list[TimedPlace] = Field(description="Each is a time, then left, top, width and height.")


class Boxed(BaseModel, frozen=True):
    person: Person
    tracks: list[BoxedTrack]


class Boxes(BaseModel, frozen=True):
    people: list[Boxed]


class Appearances(Page, frozen=True):
    appearances: list[Appearance] = Field(description="The latest first.")


class Timeline(BaseModel, frozen=True):
    start: float
    end: float
    people: dict[str, list[Span]] = Field(description="When each was on screen. Gaps too short to draw are closed.")
    gaps: list[Span] = Field(description="When no stream was watched.")
    stills: dict[str, list[Span]] = Field(
        default={}, description="The parts of `people` in which each was only a still, for those who have any."
    )


class Companion(BaseModel, frozen=True):
    person: Person
    seconds: float = Field(description="On screen together.")


class Match(BaseModel, frozen=True):
    person: Person
    similarity: float = Field(description="The cosine to the mean of their faces.")
    accepted: bool = Field(False, description="Whether the rule that clusters faces would take it for theirs.")


class Duplicate(BaseModel, frozen=True):
    person: Person
    into: Person = Field(description="The one with the name, or else with more screen time.")
    similarity: float


class Suggestion(BaseModel, frozen=True):
    person: Person
    name: str
    confidence: float
    mentions: int = Field(description="How many captioned shots show the person with this name.")
    captions: int = Field(description="How many captioned shots show the person at all.")
    evidence: list[Appearance] = Field(description="The latest few of the former.")
    source: Literal["tags", "screen"] = Field(default="tags", description="`screen` if the picture printed it.")
    role: str | None = Field(default=None, description="The line that was printed with the name.")


class Sighting(BaseModel, frozen=True):
    seq: int
    person: Person
    stream: str
    start: float
    thumbnail: str | None
    still: bool = Field(default=False, description="It was a photograph, a poster or a graphic of them.")


class Sightings(Page, frozen=True):
    sightings: list[Sighting] = Field(description="The latest first.")


class Then(BaseModel, frozen=True):
    """Someone whom a correction was about, as they were just before it."""

    label: str = Field(description="What they were called, unless that name was erased.")
    thumbnail: str | None = Field(description="The URL, from the server's root, of a face of theirs, while it is kept.")
    hidden: bool = Field(default=False, description="They are hidden today.")
    not_a_face: bool = Field(default=False, description="They are marked as not a face today.")


class TrailEntry(BaseModel, frozen=True):
    """A correction, and what became of it."""

    id: str
    seq: int
    action: str
    by: str
    at: float = Field(description="Unix time.")
    person: str | None
    others: list[str] = Field(description="Who gained the tracks, or is kept apart.")
    name: str | None = Field(description="The name that it gave, unless that was erased.")
    labels: dict[str, str] = Field(description="What those of these people who still exist are called now.")
    on: bool | None = Field(description="Which way a `hide`, a `watch` or a `not_a_face` went.")
    undoes: str | None
    undone: bool
    refused: Refusal | None
    reason: str | None
    automatic: bool = Field(default=False, description="Castline accepted a sure name by itself.")
    then: dict[str, Then] = Field(default={}, description="Each of its people by id, but for those who were erased.")
    undoable: bool = Field(default=False, description="Whether to offer an undo. What came later may still refuse it.")
    unchanged: bool = Field(default=False, description="All was as it asked already, so the trail does not list it.")
    repeats: str | None = Field(default=None, description="The correction that had made it so. They share one undo.")


class Trail(Page, frozen=True):
    corrections: list[TrailEntry] = Field(description="The latest first.")


class Coverage(BaseModel, frozen=True):
    stream: str
    watched: float = Field(description="Seconds.")
    gaps: list[Span] = Field(description="When the feed was down.")


class Report(BaseModel, frozen=True):
    cast: str
    start: float | None
    end: float | None
    people: list[Person]
    streams: list[Coverage]
    min_confidence: float = Field(default=0, description="Appearances with less confidence were left out.")


class Casts(BaseModel):
    casts: list[Cast]
    simulated: bool = Field(description="True in the demo, whose people are made up.")


class Companions(BaseModel):
    companions: list[Companion]


class Duplicates(BaseModel):
    duplicates: list[Duplicate]


class Suggestions(BaseModel):
    suggestions: list[Suggestion]


class Matches(BaseModel):
    matches: list[Match] = Field(description="Those accepted first, then the most alike, however unlike they are.")


class RefusedLine(BaseModel):
    line: int = Field(description="Counts from 1, blank lines included.")
    reason: str


class Receipt(BaseModel):
    accepted: int = Field(description="How many shots are stored.")
    refused: list[RefusedLine]


class Error(BaseModel):
    code: str = Field(description="For programs: a word that stays the same in later releases.")
    message: str = Field(description="For people: the cause and the remedy.")


class Problem(BaseModel):
    error: Error
