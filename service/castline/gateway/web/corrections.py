"""The routes that correct a cast, and those that offer corrections for review."""

from typing import Annotated

from fastapi import APIRouter, Query

from castline.archive import Archive
from castline.archive.queries import likeness, trail
from castline.archive.queries.suggestions import suggestions
from castline.gateway.requests import TaggedRequest
from castline.gateway.web.access import Writer
from castline.gateway.web.casts import Limit, Paging
from castline.gateway.web.desk import Answer, Desk, answered_with, signature
from castline.gateway.web.names import PathName
from castline.messages.api import Duplicates, Suggestions, Trail, TrailEntry
from castline.messages.identities import LookAlikes


def correction_routes(archive: Archive, desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/casts/{cast}", tags=["corrections"])

    @router.post("/corrections", **answered_with(TrailEntry))
    async def correct(cast: PathName, request: TaggedRequest, caller: Writer) -> Answer:
        """Answers once this gateway shows the result. A merge that needs `force` is a 409 with the code `confirm`."""
        return await desk.correct(cast, request, signature(caller, request.by))

    @router.get("/corrections")
    def get_trail(cast: PathName, paging: Annotated[Paging, Query()]) -> Trail:
        with archive.reading(cast) as reading:
            return trail.trail(reading, paging.offset, paging.limit)

    @router.get("/duplicates")
    def list_duplicates(cast: PathName, limit: Limit = 20) -> Duplicates:
        """Pairs that may be one person. `distinct` takes one off this list for good."""
        with archive.reading(cast) as reading:
            return Duplicates(duplicates=likeness.duplicates(reading, limit))

    @router.get("/people/{person}/look-alikes")
    def list_look_alikes(cast: PathName, person: PathName, limit: Limit = 20) -> LookAlikes:
        """Those who may be other parts of a person, to erase with them."""
        with archive.reading(cast) as reading:
            return LookAlikes(look_alikes=likeness.look_alikes(reading, [reading.key_of(person)], limit))

    @router.get("/suggestions")
    def list_suggestions(cast: PathName) -> Suggestions:
        """Names from the screen and the shots' tags, for people who have none. The correction `name` accepts one."""
        with archive.reading(cast) as reading:
            return Suggestions(suggestions=suggestions(reading))

    return router
