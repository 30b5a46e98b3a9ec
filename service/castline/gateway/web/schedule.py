"""The routes of the schedule: sending a file, listing what is known, and removing a stretch."""

import asyncio
import uuid
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from castline.archive import Archive
from castline.archive.database import milliseconds
from castline.archive.queries import schedule, schedule_listing
from castline.archive.queries.reading import FOREVER
from castline.errors import InvalidError
from castline.gateway import schedules
from castline.gateway.web.access import NetworkWriter, Reader
from castline.gateway.web.desk import Desk, until
from castline.gateway.web.intake import body_of
from castline.messages import plain_name
from castline.messages.api import MAX_PAGE
from castline.messages.schedule import KINDS, Change, Kind, Listing
from castline.messages.schedule_api import ScheduleEntries, ScheduleReceipt, ScheduleRemoval
from castline.messages.times import Zone, moment, zone_named

WAIT_SECONDS = 120.0
MAX_CHANNELS = 1000

_FILE = {
    "required": True,
    "description": "XMLTV or CSV, plain or in gzip, of any content type.",
    "content": {kind: {"schema": {"type": "string"}} for kind in ("application/xml", "text/csv")},
}

InZone = Annotated[Zone | None, Query(description="An IANA time zone, for times without an offset.")]
Time = Annotated[str | None, Query(description="Seconds, or ISO 8601.")]


def schedule_routes(archive: Archive, desk: Desk) -> APIRouter:
    router = APIRouter(tags=["schedule"])
    reading = asyncio.Lock()  # A large guide takes hundreds of megabytes to read.

    async def is_pending(change: Change, response: Response) -> bool:
        """Hand a change in, and wait until reports have it."""
        change_id = uuid.uuid4().hex

        def is_made() -> bool:
            with archive.looking() as session:
                return schedule.is_made(session, change_id)

        await desk.submit(await asyncio.to_thread(change.pieces, change_id))
        if not await until(is_made, WAIT_SECONDS):
            response.status_code = 202
        return response.status_code == 202

    @router.post("/schedule", responses={202: {"model": ScheduleReceipt}}, openapi_extra={"requestBody": _FILE})
    async def send_schedule(
        request: Request,
        response: Response,
        _: NetworkWriter,
        zone: InZone = None,
        channel: Annotated[
            list[str],
            Query(max_length=MAX_CHANNELS, description="`ID=CHANNEL`, or the stream's name for a file of one channel."),
        ] = [],  # noqa: B006
    ) -> ScheduleReceipt:
        """Replace what is known of the file's channels, over the stretches that it covers."""

        def plan(content: bytes) -> tuple[Change, ScheduleReceipt]:
            guide = schedules.read(content, zone_named(zone) if zone else None)
            with archive.network() as network:
                known = schedule_listing.known_channels(network)
            change, receipt = schedules.planned(guide, channel, known)
            with archive.looking() as session:
                notes = [*receipt.notes, *schedules.leftover_notes(session, change, zone or "UTC")]
            return change, receipt.model_copy(update={"notes": notes})

        content = await body_of(request)
        async with reading:
            change, receipt = await asyncio.to_thread(plan, content)
        return receipt.model_copy(update={"pending": await is_pending(change, response)})

    @router.get("/schedule")
    def list_schedule(
        caller: Reader,
        channel: Annotated[list[str], Query(max_length=MAX_CHANNELS)] = [],  # noqa: B006
        start: Time = None,
        end: Time = None,
        zone: InZone = None,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1000,
    ) -> ScheduleEntries:
        """The programmes and breaks that lie at least partly in the range, by channel and then by time."""
        with archive.network(caller.casts) as network:
            return schedule_listing.entries(network, channel, _stretch(start, end, zone), offset, limit)

    @router.delete("/schedule", responses={202: {"model": ScheduleRemoval}})
    async def remove_schedule(
        response: Response,
        _: NetworkWriter,
        channel: Annotated[list[str], Query(min_length=1, max_length=MAX_CHANNELS)],
        start: Time = None,
        end: Time = None,
        zone: InZone = None,
        kind: Kind | None = None,
    ) -> ScheduleRemoval:
        """Forget what schedules said of a stretch. The breaks that a stream signalled stay."""
        stretch, names = _stretch(start, end, zone), dict.fromkeys(map(plain_name, channel))
        listings = [Listing(name, each, [stretch]) for name in names for each in KINDS if kind in (None, each)]

        def count() -> int:
            with archive.network() as network:
                schedule_listing.chosen_channels(network, channel)
                found = (schedule.scheduled(network.session, each.channel, each.kind, *stretch) for each in listings)
                return sum(map(len, found))

        entries = await asyncio.to_thread(count)
        return ScheduleRemoval(entries=entries, pending=await is_pending(Change(listings), response))

    return router


def _stretch(start: str | None, end: str | None, zone: str | None) -> tuple[int, int]:
    try:
        first = -FOREVER if start is None else milliseconds(moment(start, zone or "UTC"))
        last = FOREVER if end is None else milliseconds(moment(end, zone or "UTC"))
    except ValueError as error:
        raise InvalidError(str(error)) from None
    if last <= first:
        raise InvalidError("the range does not end after it starts; correct `start` or `end`")
    return first, last
