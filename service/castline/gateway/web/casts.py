"""The routes that read casts and their people. They run on threads, since the view may be busy with a batch."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from castline.gateway.models import Cast, People, Person
from castline.gateway.view import View
from castline.gateway.web.names import PathName

MAX_PAGE = 5000


class Casts(BaseModel):
    casts: list[Cast]
    simulated: bool = Field(description="True in the demo, whose people are made up.")


class Jpeg(Response):
    media_type = "image/jpeg"


def cast_routes(view: View, *, simulated: bool) -> APIRouter:
    router = APIRouter(prefix="/casts", tags=["casts"])

    @router.get("")
    def list_casts() -> Casts:
        return Casts(casts=view.casts(), simulated=simulated)

    @router.get("/{cast}")
    def get_cast(cast: PathName) -> Cast:
        return view.cast(cast)

    @router.get("/{cast}/people")
    def list_people(
        cast: PathName,
        unlisted: Annotated[bool, Query(description="Add passers-by and others who are not listed.")] = False,
        on_air: Annotated[bool, Query(description="Keep only those on air.")] = False,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 500,
    ) -> People:
        return view.people(cast, unlisted=unlisted, on_air=on_air, offset=offset, limit=limit)

    @router.get("/{cast}/people/{person}")
    def get_person(cast: PathName, person: PathName) -> Person:
        """A merged id gives its successor."""
        return view.person(cast, person)

    @router.get("/{cast}/thumbnail", response_class=Jpeg)
    def get_thumbnail(cast: PathName, track: str) -> Jpeg:
        return Jpeg(view.thumbnail(cast, track))

    return router
