"""The routes that are given a face, as a photo or an embedding: search, and the watchlist."""

import asyncio
import math
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Protocol, Self

from fastapi import APIRouter, Query
from pydantic import Base64Bytes, BaseModel, Field, model_validator

from castline.archive import Archive
from castline.archive.queries import airtime, likeness
from castline.errors import CastlineError, InvalidError, NotFoundError
from castline.gateway.requests import Signed
from castline.gateway.web.access import Writer
from castline.gateway.web.casts import Paging
from castline.gateway.web.corrections import ANSWERED, Answer, Desk, signature
from castline.gateway.web.names import PathName
from castline.messages import Enrol, Photo, Track
from castline.messages.api import Matches, Sightings
from castline.messages.corrections import MAX_PHOTOS, PersonName
from castline.messages.shots import Embedding, Name

MAX_PHOTO_BYTES = 16 * 2**20
WAIT_SECONDS = 10.0
BYSTANDER = 0.5
"""A second face of over this share of the largest one's area leaves it open whom a photo shows."""


class PhotoReader(Protocol):
    model: str

    def faces_in(self, image_bytes: bytes) -> list[Track]:
        """The largest first. Raise `CastlineError` if the bytes are no image."""


class GivenFace(BaseModel, extra="forbid", allow_inf_nan=False):
    """One of the two."""

    photo: Base64Bytes | None = Field(default=None, repr=False, description="A JPEG, PNG or WebP image, in base64.")
    embedding: Embedding | None = Field(default=None, repr=False, description="From the cast's own model.")

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if (self.photo is None) == (self.embedding is None):
            raise ValueError("needs either a photo or an embedding")
        if len(self.photo or b"") > MAX_PHOTO_BYTES:
            raise ValueError(f"has a photo of over {MAX_PHOTO_BYTES >> 20} MiB")
        return self


class SearchRequest(GivenFace):
    limit: int = Field(default=10, ge=1, le=100)


class EnrolRequest(Signed):
    name: PersonName
    faces: list[GivenFace] = Field(min_length=1, max_length=MAX_PHOTOS)
    model: Name | None = Field(default=None, description="Needed with embeddings, if the cast has had no shot yet.")
    force: bool = Field(default=False, description="Go by the name, even if the face plainly disagrees with it.")
    person: Name | None = Field(default=None, description="The faces show this person, who keeps any name they have.")


class Embedder:
    """Reads one photo at a time, since each may take much memory."""

    def __init__(self, reader: Callable[[], PhotoReader] | None) -> None:
        self._reader, self._turn = reader, threading.Lock()

    def embed(self, face: GivenFace, model: str | None, *, alone: bool) -> tuple[Photo, str | None]:
        """Also returns the model, which a photo settles if the cast has none yet."""
        name = f"photo-{uuid.uuid4().hex}"
        if face.embedding:
            return Photo(id=name, embedding=face.embedding, quality=1.0), model
        if self._reader is None:
            raise InvalidError("this gateway has no face models, so it cannot read a photo; send an embedding")
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise CastlineError("too many photos are waiting to be read; send this one again shortly")
        try:
            found = _faces_in(face.photo or b"", reader := self._reader(), model)
        finally:
            self._turn.release()
        if not found:
            raise InvalidError("no face was found in the photo; send one that shows the face larger or more clearly")
        areas = [math.prod(track.boxes[0][3:]) for track in found]
        if alone and any(area > BYSTANDER * areas[0] for area in areas[1:]):
            raise InvalidError("the photo shows several people; crop it to the one to enrol")
        return Photo(
            id=name, embedding=found[0].embedding, quality=found[0].quality, thumbnail=found[0].thumbnail
        ), reader.model


def _faces_in(photo: bytes, reader: PhotoReader, model: str | None) -> list[Track]:
    if model not in (None, reader.model):
        raise InvalidError(
            f"the cast's faces come from model {model!r}, and this gateway has {reader.model!r}; "
            "start it with the same --models as the workers, or send an embedding"
        )
    try:
        return reader.faces_in(photo)
    except CastlineError as error:
        raise InvalidError(str(error)) from error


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

    @router.post("/watchlist", **ANSWERED)
    async def enrol(cast: PathName, request: EnrolRequest, caller: Writer) -> Answer:
        """Name and watch whoever the faces show. A `spotted` update then tells when they come on air."""
        if answer := await desk.known(cast, request.id, "enrol"):
            return answer
        return await desk.hand_in([await asyncio.to_thread(enrolment, cast, request, signature(caller, request))])

    @router.get("/sightings")
    def list_sightings(cast: PathName, paging: Annotated[Paging, Query()]) -> Sightings:
        """When those on the watchlist came on air."""
        with archive.reading(cast) as reading:
            return airtime.sightings(reading, paging.offset, paging.limit)

    return router
