"""The airtime report and its appearances as files."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from castline.archive import Archive
from castline.gateway.downloads import FRAME_RATE, Download, Downloads
from castline.gateway.web.access import Reader
from castline.messages.airtime import AirtimeQuery


class TimelineQuery(AirtimeQuery, frozen=True):
    rate: float = Field(default=FRAME_RATE, ge=1, le=240, description="Frames a second.")


class Attachment(StreamingResponse):
    """It is sent in chunks, so a client can tell one that broke off from one that is whole."""

    def __init__(self, download: Download, status_code: int = 200) -> None:
        super().__init__(
            download.parts, status_code, {"Content-Disposition": f'attachment; filename="{download.name}"'}
        )


class Csv(Attachment):
    media_type = "text/csv"


class Xlsx(Attachment):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Parquet(Attachment):
    media_type = "application/vnd.apache.parquet"


class JsonLines(Attachment):
    media_type = "application/x-ndjson"


class Otio(Attachment):
    media_type = "application/vnd.pixar.opentimelineio"


def download_routes(archive: Archive) -> APIRouter:
    router = APIRouter(tags=["reports"])

    def downloads(caller: Reader, request: Request) -> Downloads:
        return Downloads(archive, caller.casts, str(request.base_url))

    allowed = Depends(downloads)

    @router.get("/airtime.csv", response_class=Csv)
    def get_airtime_as_csv(query: Annotated[AirtimeQuery, Query()], files: Annotated[Downloads, allowed]) -> Csv:
        """For Excel."""
        return Csv(files.report("csv", query))

    @router.get("/airtime.xlsx", response_class=Xlsx)
    def get_airtime_as_workbook(query: Annotated[AirtimeQuery, Query()], files: Annotated[Downloads, allowed]) -> Xlsx:
        return Xlsx(files.report("xlsx", query))

    @router.get("/airtime/appearances.csv", response_class=Csv)
    def get_appearances_as_csv(query: Annotated[AirtimeQuery, Query()], files: Annotated[Downloads, allowed]) -> Csv:
        return Csv(files.appearances("csv", query))

    @router.get("/airtime/appearances.parquet", response_class=Parquet)
    def get_appearances_as_parquet(
        query: Annotated[AirtimeQuery, Query()], files: Annotated[Downloads, allowed]
    ) -> Parquet:
        return Parquet(files.appearances("parquet", query))

    @router.get("/airtime/appearances.jsonl", response_class=JsonLines)
    def get_appearances_as_lines(
        query: Annotated[AirtimeQuery, Query()], files: Annotated[Downloads, allowed]
    ) -> JsonLines:
        """Each line is one of the `appearances` of /v1/airtime/appearances."""
        return JsonLines(files.appearances("jsonl", query))

    @router.get("/airtime/appearances.otio", response_class=Otio)
    def get_appearances_as_timeline(
        query: Annotated[TimelineQuery, Query()], files: Annotated[Downloads, allowed]
    ) -> Otio:
        """OpenTimelineIO, with a track for each person on each channel."""
        return Otio(files.appearances("otio", AirtimeQuery(**query.model_dump(exclude={"rate"})), query.rate))

    return router
