"""What an airtime report is asked, and answers with. Times are Unix seconds, or a file's own clock."""

from typing import Annotated

from pydantic import BaseModel, Field

from castline.messages.api import Page, Span

Grouping = Annotated[str, Field(pattern=r"^(person|channel|programme|hour|day|attribute:.+)$")]


class AirtimeQuery(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """An empty list filters nothing."""

    start: float | None = None
    end: float | None = None
    zone: str = Field(default="UTC", description="An IANA time zone, for hours, days and times without an offset.")
    by: list[Grouping] = ["person"]
    cast: list[str] = []
    channel: list[str] = Field(default=[], description="A channel is a stream's name.")
    identity: list[str] = []
    programme: list[str] = []
    attribute: list[str] = Field(default=[], description="Each is `KEY=VALUE`.")
    adverts: bool = Field(default=True, description="Count advert breaks.")
    stills: bool = Field(default=True, description="Count photographs, posters and graphics.")
    min_confidence: float = Field(default=0, ge=0, le=1)


class AirtimeRow(BaseModel, frozen=True):
    """What the report is not grouped by is null."""

    identity: str | None = None
    name: str | None = Field(default=None, description="The person's name, or else what the dashboard calls them.")
    attributes: dict[str, str | None] = {}
    channel: str | None = None
    programme: str | None = None
    hour: str | None = Field(default=None, description="Its start in the zone, such as `2026-10-25T02:00+01:00`.")
    day: str | None = Field(default=None, description="Such as `2026-10-25`.")
    seconds: float
    appearances: int
    behind: str = Field(description="The query string that gives this row's appearances.")


class ChannelCoverage(BaseModel, frozen=True):
    channel: str
    watched: float = Field(description="Seconds of the range.")
    adverts: float = Field(description="The part of `watched` that is known to be advert breaks.")
    gaps: list[Span] = Field(description="When it was not watched.")


class AirtimeReport(BaseModel, frozen=True):
    query: AirtimeQuery
    start: float | None = Field(description="As asked, or else the start of what was watched.")
    end: float | None
    rows: list[AirtimeRow]
    seconds: float = Field(description="The sum of the rows.")
    coverage: list[ChannelCoverage]
    watched_share: float = Field(description="How much of the range was watched, over its channels, from 0 to 1.")
    statement: list[str] = Field(description="The range, the filters and the coverage, in sentences for a client.")


class CountedAppearance(BaseModel, frozen=True):
    """An appearance, as far as the query counts it."""

    id: str
    identity: str | None
    name: str
    attributes: dict[str, str]
    cast: str
    person: str
    channel: str
    programme: str | None = Field(description="The one in which it began.")
    start: float
    end: float
    seconds: float
    spans: list[Span]
    still: bool
    confidence: float | None
    thumbnail: str | None = None
    frame: str | None = None
    clip: str | None = None


class CountedAppearances(Page, frozen=True):
    appearances: list[CountedAppearance]


class AirtimeChoices(BaseModel, frozen=True):
    """What a query can filter and group by."""

    channels: list[str]
    attributes: dict[str, list[str]]
    programmes: list[str]
    start: float | None = Field(description="The start of all that was watched.")
    end: float | None
