"""What an airtime report is asked, and answers with. Times are Unix seconds, or a file's own clock."""

from typing import Annotated, Self
from urllib.parse import quote, urlencode

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from castline.messages.api import Page, Span
from castline.messages.times import Moment, Zone, check_forwards

GROUPINGS = "person", "channel", "programme", "hour", "day"
BY_ATTRIBUTE = "attribute:"
MAX_ROWS = 100_000


def _grouping(text: str) -> str:
    """`party` stands for `attribute:party`, unless a grouping is called so."""
    kind, colon, key = (part.strip() for part in text.partition(":"))
    if kind.lower() + colon == BY_ATTRIBUTE and key:
        return BY_ATTRIBUTE + key
    return kind.lower() if not colon and kind.lower() in (*GROUPINGS, "") else BY_ATTRIBUTE + text.strip()


def _condition(text: str) -> str:
    if not all(part.strip() for part in text.partition("=")):
        raise ValueError(
            f"{text[:40]!r} is not KEY=VALUE; write it as party=Green, or ask for those with no value by no_attribute"
        )
    return text


Grouping = Annotated[str, AfterValidator(_grouping)]


class AirtimeQuery(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """An empty list filters nothing. Time counts if it meets every filter, and any one value of a filter will do."""

    zone: Zone = Field(default="UTC", description="An IANA time zone, for hours, days and times without an offset.")
    start: Moment | None = Field(default=None, description="Seconds, or ISO 8601.")
    end: Moment | None = None
    by: list[Grouping] = Field(
        default=["person"],
        description="Any of `person`, `channel`, `programme`, `hour`, `day` and `[attribute:]KEY`. `by=` is none.",
    )
    cast: list[str] = []
    channel: list[str] = Field(default=[], description="A channel is a stream's name.")
    identity: list[str] = []
    person: list[str] = Field(
        default=[],
        description="Each is a name or `CAST/ID`. It adds their identity to `identity`, or them if they have none.",
    )
    programme: list[str] = []
    no_programme: bool = Field(default=False, description="Adds to `programme` the time that is outside any.")
    attribute: list[Annotated[str, AfterValidator(_condition)]] = Field(
        default=[], description="Each is `KEY=VALUE`. Each key is a filter of its own."
    )
    no_attribute: list[str] = Field(default=[], description="Each is a key, and adds to its filter those without it.")
    adverts: bool = Field(default=True, description="Count advert breaks.")
    stills: bool = Field(default=True, description="Count photographs, posters and graphics.")
    min_confidence: float = Field(default=0, ge=0, le=1)

    @field_validator("by")
    @classmethod
    def _each_once(cls, groupings: list[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, groupings)))

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        check_forwards(self.start, self.end)
        return self

    @property
    def grouped_attributes(self) -> list[str]:
        """The keys of each row's `attributes`."""
        return [each.removeprefix(BY_ATTRIBUTE) for each in self.by if each.startswith(BY_ATTRIBUTE)]

    def query_string(self) -> str:
        """As the routes take it."""
        fields = self.model_dump(exclude_defaults=True) | ({} if self.by else {"by": ""})
        plain = {name: str(value).lower() if isinstance(value, bool) else value for name, value in fields.items()}
        return urlencode(plain, doseq=True, quote_via=quote)


class AirtimeRow(BaseModel, frozen=True):
    """What the report is not grouped by is null."""

    identity: str | None = None
    person: str | None = Field(default=None, description="`CAST/ID`, for someone who has no identity yet.")
    name: str | None = Field(default=None, description="The person's name, or else what the dashboard calls them.")
    attributes: dict[str, str | None] = {}
    channel: str | None = None
    programme: str | None = None
    hour: str | None = Field(
        default=None,
        description="Its start in the zone, such as `2026-10-25T02:00+01:00`, or `2:00:00` on a file's own clock.",
    )
    day: str | None = Field(default=None, description="Such as `2026-10-25`, or `Day 1` on a file's own clock.")
    seconds: float
    appearances: int = Field(description="How many are behind it. One that crosses into another row is in both.")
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
    rows: list[AirtimeRow] = Field(description="By day and hour if it has those, then the longest first.")
    seconds: float = Field(description="The sum of the rows.")
    coverage: list[ChannelCoverage]
    watched_share: float = Field(description="How much of the range was watched, over its channels, from 0 to 1.")
    outside: bool = Field(default=False, description="Nothing of the range was watched.")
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
    seconds: float = Field(description="0 if the same person is counted for all that time elsewhere in the picture.")
    spans: list[Span] = Field(description="The parts of it that count.")
    still: bool
    confidence: float | None
    thumbnail: str | None = None
    frame: str | None = None
    clip: str | None = None


class CountedAppearances(Page, frozen=True):
    appearances: list[CountedAppearance] = Field(description="By channel, then the earliest first.")


class AirtimeChoices(BaseModel, frozen=True):
    """What a query can filter and group by."""

    casts: list[str] = []
    channels: list[str]
    attributes: dict[str, list[str]]
    programmes: list[str]
    start: float | None = Field(description="The start of all that was watched.")
    end: float | None
