"""The routes that read identities, and correct them."""

from typing import Annotated

from fastapi import APIRouter, Query

from castline.archive import Archive
from castline.archive.directory.replica import Replica
from castline.archive.queries import directory_trail, identities, identity_airtime, links
from castline.gateway.directory_requests import TaggedDirectoryRequest
from castline.gateway.web.access import NetworkReader, NetworkWriter, Reader
from castline.gateway.web.casts import Limit, Paging
from castline.gateway.web.desk import Answer, answered_with, signature
from castline.gateway.web.directory_desk import DirectoryDesk
from castline.gateway.web.evidence import with_clip
from castline.gateway.web.names import PathName
from castline.messages.identities import (
    CastAppearances,
    DirectoryEntry,
    DirectoryTrail,
    Doubts,
    Identities,
    Identity,
    IdentityLookAlikes,
    IdentityRange,
    IdentitySelection,
    IdentityTimeline,
)


class IdentitiesQuery(IdentitySelection, Paging, frozen=True):
    pass


class IdentityAppearancesQuery(IdentityRange, Paging, frozen=True):
    pass


def identity_routes(archive: Archive, desk: DirectoryDesk, replica: Replica) -> APIRouter:
    router = APIRouter(tags=["identities"])

    @router.get("/identities")
    def list_identities(query: Annotated[IdentitiesQuery, Query()], caller: Reader) -> Identities:
        """Everyone who has a name, or is listed in a cast."""
        with archive.network(caller.casts) as network:
            return identities.identities(network, query, query.offset, query.limit)

    @router.get("/identities/{identity}")
    def get_identity(identity: PathName, caller: Reader) -> Identity:
        """A merged id gives its successor."""
        with archive.network(caller.casts) as network:
            return identities.identity(network, identity)

    @router.get("/identities/{identity}/appearances")
    def list_identity_appearances(
        identity: PathName, query: Annotated[IdentityAppearancesQuery, Query()], caller: Reader
    ) -> CastAppearances:
        with archive.network(caller.casts) as network:
            page = identity_airtime.appearances(network, identity, query, query.offset, query.limit)
        with_clips = [with_clip(archive, each.cast, each) for each in page.appearances]
        return page.model_copy(update={"appearances": with_clips})

    @router.get("/identities/{identity}/timeline")
    def get_identity_timeline(
        identity: PathName, query: Annotated[IdentityRange, Query()], caller: Reader
    ) -> IdentityTimeline:
        """By default, of the 24 hours up to their latest appearance."""
        with archive.network(caller.casts) as network:
            return identity_airtime.timeline(network, identity, query)

    @router.get("/identities/{identity}/doubts")
    def list_doubts(identity: PathName, caller: Reader) -> Doubts:
        with archive.network(caller.casts) as network:
            return Doubts(doubts=links.doubts(network, identity))

    @router.get("/identities/{identity}/look-alikes")
    def list_identity_look_alikes(identity: PathName, caller: Reader, limit: Limit = 20) -> IdentityLookAlikes:
        """Those who may be other parts of them, to erase with them."""
        with archive.network(caller.casts) as network:
            identity, people = network.resolve(identity), links.look_alikes(network, identity, limit)
        if caller.casts is not None:
            return IdentityLookAlikes(look_alikes=people, in_gallery=[])
        with replica.current() as directory:
            alike = directory.enrolled_look_alikes(identity, limit)
        with archive.network() as network:
            return IdentityLookAlikes(look_alikes=people, in_gallery=[*identities.described(network, alike).values()])

    @router.post("/corrections", **answered_with(DirectoryEntry))
    async def correct_directory(request: TaggedDirectoryRequest, caller: NetworkWriter) -> Answer:
        """Answers once this gateway shows the result. A link that needs `force` is a 409 with the code `confirm`."""
        return await desk.correct(request, signature(caller, request.by))

    @router.get("/corrections")
    def get_directory_trail(paging: Annotated[Paging, Query()], _: NetworkReader) -> DirectoryTrail:
        with archive.network() as network:
            return directory_trail.trail(network, paging.offset, paging.limit)

    return router
