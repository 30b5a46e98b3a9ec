"""The routes of the gallery: enrolling, attributes, its photos, the export, and embedding anew."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from castline.archive import Archive
from castline.archive.directory.replica import Replica
from castline.archive.queries import identities, models
from castline.errors import NotFoundError
from castline.gateway import attribute_table
from castline.gateway.gallery_export import exported
from castline.gateway.web import enrolling
from castline.gateway.web.access import NetworkReader, NetworkWriter, Reader
from castline.gateway.web.desk import signature
from castline.gateway.web.directory_desk import DirectoryDesk
from castline.gateway.web.embedder import Embedder
from castline.gateway.web.enrolling import GalleryEntry, Plan
from castline.gateway.web.evidence import Jpeg
from castline.messages.identities import MAX_ENTRIES, Enrolment, Enrolments, Reembedded
from castline.messages.shots import Name

REEMBEDDED_AT_ONCE = 20

_TABLE = {"required": True, "content": {"text/csv": {"schema": {"type": "string"}}}}


class GalleryRequest(BaseModel, extra="forbid"):
    entries: list[GalleryEntry] = Field(min_length=1, max_length=MAX_ENTRIES)
    by: Name | None = Field(default=None, description="For the trail. A token's name takes its place.")


class ReembedRequest(BaseModel, extra="forbid"):
    after: Name | None = Field(default=None, description="The `next_after` of the page before.")
    by: Name | None = None


class Zip(StreamingResponse):
    media_type = "application/zip"


def enrolling_routes(archive: Archive, desk: DirectoryDesk, embedder: Embedder) -> APIRouter:
    router = APIRouter(tags=["gallery"])

    async def carried_out(plans: Sequence[Plan]) -> list[Enrolment]:
        answers = await desk.hand_in([each for plan in plans for each in plan.instructions])
        return [plan.outcome(answers) for plan in plans]

    @router.post("/gallery")
    async def enrol_in_gallery(request: GalleryRequest, caller: NetworkWriter) -> Enrolments:
        """Each entry and each face counts by itself. Sending the same again changes nothing."""

        def plans() -> list[Plan]:
            with archive.network() as network:
                in_use, by = models.in_use(network), signature(caller, request.by)
            return [enrolling.enrolment(entry, by, embedder, in_use) for entry in request.entries]

        return Enrolments(entries=await carried_out(await asyncio.to_thread(plans)))

    @router.post("/gallery/attributes", openapi_extra={"requestBody": _TABLE})
    async def import_attributes(
        request: Request, caller: NetworkWriter, by: Annotated[Name | None, Query()] = None
    ) -> Enrolments:
        """A table with a `name` column. Its other columns become attributes, and an empty cell takes one away."""

        def plans(content: bytes) -> list[Plan]:
            rows = attribute_table.read(content)
            with archive.network() as network:
                return list(enrolling.of_table(network, rows, signature(caller, by)))

        return Enrolments(entries=await carried_out(await asyncio.to_thread(plans, await request.body())))

    @router.post("/gallery/reembed")
    async def reembed(request: ReembedRequest, caller: NetworkWriter) -> Reembedded:
        """Embed the kept pictures of some more named identities with this gateway's model."""

        def plans() -> tuple[str, list[Plan], str | None]:
            with archive.network() as network:
                page = identities.to_know_again(network, request.after or "", REEMBEDDED_AT_ONCE)
            found = [enrolling.reembedding(archive, *each, signature(caller, request.by), embedder) for each in page]
            return embedder.model, found, page[-1][0] if len(page) == REEMBEDDED_AT_ONCE else None

        model, planned, last = await asyncio.to_thread(plans)
        return Reembedded(model=model, entries=await carried_out(planned), next_after=last)

    return router


def gallery_routes(archive: Archive, replica: Replica) -> APIRouter:
    router = APIRouter(tags=["gallery"])

    @router.get("/gallery/photo", response_class=Jpeg)
    def get_gallery_photo(photo: Annotated[str, Query(alias="id")], caller: Reader) -> Jpeg:
        with archive.network(caller.casts) as network:
            is_shown = identities.shows_photo(network, photo)
        if is_shown and (jpeg := archive.gallery_picture(photo)):
            return Jpeg(jpeg)
        raise NotFoundError(f"the gallery has no photo {photo!r}; take the URL from the identity again")

    @router.get("/gallery.zip", response_class=Zip)
    def export_gallery(_: NetworkReader) -> Zip:
        """Unpacked, it is a folder that `castline enrol` takes."""
        archive.heads()  # Once the answer has begun, it could not say that the archive is away.
        return Zip(exported(archive, replica), headers={"Content-Disposition": 'attachment; filename="gallery.zip"'})

    return router
