"""The routes of the airtime report."""

from typing import Annotated

from fastapi import APIRouter, Query

from castline.archive import Archive, reports
from castline.gateway.web.access import Reader
from castline.gateway.web.casts import Paging
from castline.gateway.web.evidence import clip_url
from castline.messages.airtime import AirtimeChoices, AirtimeQuery, AirtimeReport, CountedAppearances


class CountedQuery(AirtimeQuery, Paging, frozen=True):
    pass


def airtime_routes(archive: Archive) -> APIRouter:
    router = APIRouter(prefix="/airtime", tags=["reports"])

    @router.get("")
    def get_airtime(query: Annotated[AirtimeQuery, Query()], caller: Reader) -> AirtimeReport:
        """How long identities were on screen, over the casts that the caller may read."""
        with archive.network(caller.casts) as network:
            return reports.report(network, query)

    @router.get("/appearances")
    def list_counted_appearances(query: Annotated[CountedQuery, Query()], caller: Reader) -> CountedAppearances:
        """Those that a query counts. A row's `behind` is the query for that row."""
        with archive.network(caller.casts) as network:
            page = reports.counted_page(network, query, query.offset, query.limit)
        with_clips = [
            each.model_copy(update={"clip": clip_url(archive, each.cast, each.channel, each.start, each.end)})
            for each in page.appearances
        ]
        return page.model_copy(update={"appearances": with_clips})

    @router.get("/choices")
    def get_airtime_choices(caller: Reader) -> AirtimeChoices:
        with archive.network(caller.casts) as network:
            return reports.choices(network)

    return router
