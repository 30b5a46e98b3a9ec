"""What the read model answers with. Times are seconds on a stream's own clock."""

from pydantic import BaseModel, Field

from castline.errors import CastlineError


class NotFoundError(CastlineError):
    """No such cast, person or thumbnail is known."""


class Stream(BaseModel, frozen=True):
    name: str
    position: float = Field(description="The end of the latest shot.")
    live: bool = Field(description="False once the stream has ended or stalled.")


class Cast(BaseModel, frozen=True):
    name: str
    model: str
    epoch: str = Field(description="Changes when the cast is reset.")
    seq: int = Field(description="The latest update that is folded in.")
    people: int = Field(description="How many people are listed.")
    streams: list[Stream]


class Person(BaseModel, frozen=True):
    id: str
    listed: bool
    screen_time: float = Field(description="The union of the person's spans in each stream, summed over the streams.")
    appearances: int = Field(description="The must-linked pieces of a long shot count as one.")
    first_seen: float
    last_seen: float
    on_air: bool
    on_air_since: float | None = Field(description="The start of the unbroken time on screen, while on air.")
    thumbnail: str | None = Field(description="The URL, from the server's root, of the best face.")


class People(BaseModel, frozen=True):
    """One page of a cast's people, longest screen time first, as they stood after update `seq` of `epoch`."""

    cast: str
    epoch: str
    seq: int
    total: int = Field(description="How many people there are on all pages.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")
    people: list[Person]
