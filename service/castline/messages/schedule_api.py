"""What the API says of schedules. Times are Unix seconds, or a file's own clock."""

from pydantic import BaseModel, Field

from castline.messages.api import Page, Span
from castline.messages.schedule import Kind


class TakenChannel(BaseModel, frozen=True):
    channel: str
    given_as: str = Field(description="Its id or its name in the file.")
    has_stream: bool = Field(description="If not, its schedule waits for a stream of this name.")
    aliases: list[str] = Field(description="Other names that such a stream may have.")
    programmes: int
    breaks: int
    covers: list[Span] = Field(description="The stretches in which it replaces what was known.")


class LeftOutRow(BaseModel, frozen=True):
    line: int
    reason: str


class ScheduleReceipt(BaseModel, frozen=True):
    channels: list[TakenChannel]
    left_out: list[LeftOutRow] = Field(description="The first 1,000 of them.")
    left_out_total: int
    notes: list[str] = Field(description="What was assumed, or looks like a mistake.")
    pending: bool = Field(default=False, description="It is stored, and the archive has yet to read it.")


class ScheduleRemoval(BaseModel, frozen=True):
    entries: int = Field(description="How many lay at least partly in the stretch.")
    pending: bool = False


class ScheduleEntry(BaseModel, frozen=True):
    channel: str
    kind: Kind
    title: str | None = Field(description="A break has none.")
    start: float
    end: float
    signalled: bool = Field(description="The stream itself marked this break.")


class ScheduleEntries(Page, frozen=True):
    entries: list[ScheduleEntry]
