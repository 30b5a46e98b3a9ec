"""The routes that read casts and their people. They run on threads, since the view may be busy with a batch."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from castline.gateway.models import Appearances, Cast, Companion, People, Person, Timeline
from castline.gateway.view import View, airtime, queries
from castline.gateway.view.queries import Selection
from castline.gateway.view.spans import Range
from castline.gateway.web.access import Reader
from castline.gateway.web.names import PathName

MAX_PAGE = 5000
MAX_TIMELINES = 200


class Paging(BaseModel, frozen=True):
    offset: int = Field(default=0, ge=0, lt=2**31)
    limit: int = Field(default=500, ge=1, le=MAX_PAGE)


class PeopleQuery(Selection, Paging, frozen=True):
    pass


class AppearancesQuery(Range, Paging, frozen=True):
    pass


class TimelineQuery(Range, frozen=True):
    person: list[str] = Field(default=[], max_length=MAX_TIMELINES, description="Repeat it for each person.")


Limit = Annotated[int, Query(ge=1, le=100)]


class Casts(BaseModel):
    casts: list[Cast]
    simulated: bool = Field(description="True in the demo, whose people are made up.")


class Companions(BaseModel):
    companions: list[Companion]


class Jpeg(Response):
    media_type = "image/jpeg"


def cast_routes(view: View, *, simulated: bool) -> APIRouter:
    router = APIRouter(prefix="/casts", tags=["casts"])

    @router.get("")
    def list_casts(caller: Reader) -> Casts:
        return Casts(casts=[cast for cast in view.casts() if caller.may_read(cast.name)], simulated=simulated)

    @router.get("/{cast}")
    def get_cast(cast: PathName) -> Cast:
        return view.cast(cast)

    @router.get("/{cast}/people")
    def list_people(cast: PathName, query: Annotated[PeopleQuery, Query()]) -> People:
        """With a range or a stream, the figures are those within it."""
        with view.reading(cast) as reading:
            return queries.people(reading, query, query.offset, query.limit)

    @router.get("/{cast}/people/{person}")
    def get_person(cast: PathName, person: PathName) -> Person:
        """A merged id gives its successor."""
        return view.person(cast, person)

    @router.get("/{cast}/people/{person}/appearances")
    def list_appearances(cast: PathName, person: PathName, query: Annotated[AppearancesQuery, Query()]) -> Appearances:
        with view.reading(cast) as reading:
            return airtime.appearances(reading, person, query, query.offset, query.limit)

    @router.get("/{cast}/people/{person}/companions")
    def list_companions(cast: PathName, person: PathName, limit: Limit = 12) -> Companions:
        """Who shares the screen with them longest."""
        with view.reading(cast) as reading:
            return Companions(companions=airtime.companions(reading, person, limit))

    @router.get("/{cast}/timeline")
    def get_timeline(cast: PathName, query: Annotated[TimelineQuery, Query()]) -> Timeline:
        """By default, of the latest three hours."""
        with view.reading(cast) as reading:
            return airtime.timeline(reading, query.person, query)

    @router.get("/{cast}/thumbnail", response_class=Jpeg)
    def get_thumbnail(cast: PathName, track: str) -> Jpeg:
        return Jpeg(view.thumbnail(cast, track))

    return router
