"""The routes that list alerts, and acknowledge them."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from castline.archive import Archive
from castline.archive.queries import alerts
from castline.errors import AwayError
from castline.gateway.requests import Signed
from castline.gateway.web.access import Reader, Writer
from castline.gateway.web.casts import Paging
from castline.gateway.web.desk import Desk, signature, until
from castline.messages.directory import MAX_ACKNOWLEDGED, Acknowledge
from castline.messages.identities import Acknowledged, Alerts, AlertSelection
from castline.messages.shots import Name


class AlertsQuery(AlertSelection, Paging, frozen=True):
    pass


class AcknowledgeRequest(Signed):
    alerts: list[Name] = Field(min_length=1, max_length=MAX_ACKNOWLEDGED)


def alert_routes(archive: Archive, desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/alerts", tags=["alerts"])

    @router.get("")
    def list_alerts(query: Annotated[AlertsQuery, Query()], caller: Reader) -> Alerts:
        with archive.network(caller.casts) as network:
            return alerts.alerts(network, query, query.offset, query.limit)

    @router.post("/acknowledge")
    async def acknowledge(request: AcknowledgeRequest, caller: Writer) -> Acknowledged:
        """It holds for everyone. Those that are unknown, or acknowledged already, are passed over."""

        def unread() -> list[str]:
            with archive.network(caller.casts) as network:
                return alerts.unread(network, request.alerts)

        if ids := await asyncio.to_thread(unread):
            by = signature(caller, request.by)
            await desk.submit([Acknowledge(id=request.id, by=by, at=time.time(), alerts=ids)])
            if not await until(lambda: not unread()):
                raise AwayError("the acknowledgement is stored, and the directory has yet to read it; see that it runs")
        return Acknowledged(acknowledged=len(ids))

    return router
