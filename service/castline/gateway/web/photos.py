"""The routes of one cast that are given a face: its search, and its watchlist."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from castline.archive import Archive
from castline.archive.queries import airtime, likeness
from castline.errors import InvalidError, NotFoundError
from castline.gateway.requests import Signed
from castline.gateway.web.access import Writer
from castline.gateway.web.casts import Paging
from castline.gateway.web.desk import Answer, Desk, answered_with, signature
from castline.gateway.web.embedder import Embedder, GivenFace
from castline.gateway.web.names import PathName
from castline.messages import Enrol
from castline.messages.api import Matches, Sightings, TrailEntry
from castline.messages.corrections import MAX_PHOTOS, PersonName
from castline.messages.shots import Name


class SearchRequest(GivenFace):
    limit: int = Field(default=10, ge=1, le=100)


class EnrolRequest(Signed):
    name: PersonName
    faces: list[GivenFace] = Field(min_length=1, max_length=MAX_PHOTOS)
    model: Name | None = Field(default=None, description="Needed with embeddings, if the cast has had no shot yet.")
    force: bool = Field(default=False, description="Go by the name, even if the face plainly disagrees with it.")
    person: Name | None = Field(default=None, description="The faces show this person, who keeps any name they have.")


def photo_routes(archive: Archive, desk: Desk, embedder: Embedder) -> APIRouter:
    router = APIRouter(prefix="/casts/{cast}", tags=["find and watch"])

    @router.post("/search")
    def search(cast: PathName, request: SearchRequest) -> Matches:
        """Of a photo, the largest face counts. Nothing of the request is stored."""
        photo, _ = embedder.embed(request, archive.cast(cast).model, alone=False)
        with archive.reading(cast) as reading:
            return Matches(matches=likeness.search(reading, photo.embedding, request.limit))

    def enrolment(cast: str, request: EnrolRequest, by: str) -> Enrol:
        model, photos = request.model, []
        with suppress(NotFoundError):
            model = archive.cast(cast).model
        if request.model not in (None, model):
            raise InvalidError(f"the cast's faces come from model {model!r}; embed with that one")
        for face in request.faces:
            photo, model = embedder.embed(face, model, alone=True)
            photos.append(photo)
        if model is None:
            raise InvalidError(f"cast {cast!r} has had no shot yet; say which `model` the embeddings come from")
        with suppress(NotFoundError), archive.reading(cast) as reading:
            likeness.check_dimension(reading, photos[0].embedding)
        asked = request.model_dump(include={"id", "name", "force", "person"})
        return Enrol(cast=cast, by=by, at=time.time(), model=model, photos=photos, **asked)

    @router.post("/watchlist", **answered_with(TrailEntry))
    async def enrol(cast: PathName, request: EnrolRequest, caller: Writer) -> Answer:
        """Name and watch whoever the faces show. A `spotted` update then tells when they come on air."""
        if answer := await desk.known(cast, request.id, "enrol"):
            return answer
        return await desk.hand_in([await asyncio.to_thread(enrolment, cast, request, signature(caller, request.by))])

    @router.get("/sightings")
    def list_sightings(cast: PathName, paging: Annotated[Paging, Query()]) -> Sightings:
        """When those on the watchlist came on air."""
        with archive.reading(cast) as reading:
            return airtime.sightings(reading, paging.offset, paging.limit)

    return router
