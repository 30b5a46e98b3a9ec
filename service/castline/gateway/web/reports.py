"""The routes that give files to hand in."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from castline.archive import Archive
from castline.archive.queries import reports
from castline.gateway.web.names import PathName
from castline.messages.api import Report, Selection


class ReportQuery(Selection, frozen=True, extra="forbid"):
    """A mistyped range must not pass for a report on all time."""


class Csv(Response):
    media_type = "text/csv"


class WebVtt(Response):
    media_type = "text/vtt"


def report_routes(archive: Archive) -> APIRouter:
    router = APIRouter(prefix="/casts/{cast}", tags=["reports"])

    @router.get("/report")
    def get_report(cast: PathName, selection: Annotated[ReportQuery, Query()]) -> Report:
        with archive.reading(cast) as reading:
            return reports.report(reading, selection)

    @router.get("/report.csv", response_class=Csv)
    def get_report_as_csv(cast: PathName, selection: Annotated[ReportQuery, Query()]) -> Csv:
        return Csv(reports.as_csv(get_report(cast, selection)))

    @router.get("/captions.vtt", response_class=WebVtt)
    def get_captions(cast: PathName, selection: Annotated[ReportQuery, Query()]) -> WebVtt:
        """Names whoever is on screen in one stream."""
        with archive.reading(cast) as reading:
            return WebVtt(reports.captions(reading, selection))

    return router
