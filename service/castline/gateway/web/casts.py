"""The routes that read casts and their people. They run on threads, since the database is asked."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from castline.archive import Archive
from castline.archive.queries import airtime, casts
from castline.gateway.web.access import Reader
from castline.gateway.web.evidence import Jpeg, with_clip, with_pictures
from castline.gateway.web.names import PathName
from castline.messages.api import (
    MAX_PAGE,
    Appearances,
    Cast,
    Casts,
    Companions,
    People,
    Person,
    Range,
    Selection,
    Timeline,
)

MAX_TIMELINES = 200


class Paging(BaseModel, frozen=True):
    offset: int = Field(default=0, ge=0, lt=2**31)
    limit: int = Field(default=500, ge=1, le=MAX_PAGE)


class PeopleQuery(Selection, Paging, frozen=True):
    pass


class AppearancesQuery(Range, Paging, frozen=True):
    confidence_below: float | None = Field(
        default=None, ge=0, le=1, description="Keep only those with less confidence than this."
    )
    still: bool | None = Field(default=None, description="Keep only the stills, or only the others.")


class TimelineQuery(Range, frozen=True):
    person: list[str] = Field(default=[], max_length=MAX_TIMELINES, description="Repeat it for each person.")


Limit = Annotated[int, Query(ge=1, le=100)]


def cast_routes(archive: Archive, *, simulated: bool) -> APIRouter:
    router = APIRouter(prefix="/casts", tags=["casts"])

    @router.get("")
    def list_casts(caller: Reader) -> Casts:
        readable = [with_pictures(archive, cast) for cast in archive.casts() if caller.may_read(cast.name)]
        return Casts(casts=readable, simulated=simulated)

    @router.get("/{cast}")
    def get_cast(cast: PathName) -> Cast:
        return with_pictures(archive, archive.cast(cast))

    @router.get("/{cast}/people")
    def list_people(cast: PathName, query: Annotated[PeopleQuery, Query()]) -> People:
        """With a range, a stream or a least confidence, the figures are of the appearances that meet it."""
        with archive.reading(cast) as reading:
            return casts.people(reading, query, query.offset, query.limit)

    @router.get("/{cast}/people/{person}")
    def get_person(cast: PathName, person: PathName) -> Person:
        """A merged id gives its successor."""
        return archive.person(cast, person)

    @router.get("/{cast}/people/{person}/appearances")
    def list_appearances(cast: PathName, person: PathName, query: Annotated[AppearancesQuery, Query()]) -> Appearances:
        with archive.reading(cast) as reading:
            page = airtime.appearances(
                reading,
                person,
                query,
                query.offset,
                query.limit,
                confidence_below=query.confidence_below,
                still=query.still,
            )
        return page.model_copy(update={"appearances": [with_clip(archive, cast, each) for each in page.appearances]})

    @router.get("/{cast}/people/{person}/companions")
    def list_companions(cast: PathName, person: PathName, limit: Limit = 12) -> Companions:
        """Who shares the screen with them longest."""
        with archive.reading(cast) as reading:
            return Companions(companions=airtime.companions(reading, person, limit))

    @router.get("/{cast}/timeline")
    def get_timeline(cast: PathName, query: Annotated[TimelineQuery, Query()]) -> Timeline:
        """By default, of the latest three hours."""
        with archive.reading(cast) as reading:
            return airtime.timeline(reading, query.person, query)

    @router.get("/{cast}/thumbnail", response_class=Jpeg)
    def get_thumbnail(cast: PathName, track: str) -> Jpeg:
        return Jpeg(archive.thumbnail(cast, track))

    return router
