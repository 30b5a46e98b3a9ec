"""A cast's updates as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from prometheus_client import Gauge

from castline.archive import Archive, Cursor
from castline.errors import AwayError
from castline.gateway.web.access import HasEnded
from castline.gateway.web.names import PathName

HEARTBEAT_SECONDS = 10
MAX_READERS = 2000

_READERS = Gauge("castline_gateway_readers", "Open streams of server-sent events.")


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


class Feed:
    """Each reader pulls from the archive's backlog at its own pace, and sleeps when it has caught up."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._alarms: set[asyncio.Event] = set()

    @property
    def is_full(self) -> bool:
        return len(self._alarms) >= MAX_READERS

    def hang_up(self) -> None:
        """End the open streams, which would otherwise keep the server from stopping."""
        while self._alarms:
            self._alarms.pop().set()

    def wake_all(self) -> None:
        """Have each stream see whether its session has ended."""
        for alarm in self._alarms:
            alarm.set()

    async def events(self, cast: str, cursor: Cursor, has_ended: HasEnded) -> AsyncIterator[str]:
        loop, alarm = asyncio.get_running_loop(), asyncio.Event()

        def wake(changed: set[str]) -> None:
            if cast in changed:
                with suppress(RuntimeError):  # The loop may close while a batch is being applied.
                    loop.call_soon_threadsafe(alarm.set)

        self._alarms.add(alarm)
        try:
            with self._archive.listening(wake), _READERS.track_inprogress(), suppress(AwayError):
                yield f"retry: 1000\nid: {cursor.epoch}:{cursor.seq}\n\n"
                while alarm in self._alarms:
                    alarm.clear()
                    head, updates = await asyncio.to_thread(self._archive.backlog, cast, cursor)
                    if has_ended():
                        return
                    if updates is None:
                        yield _resync(head, cursor)
                        return
                    if updates:
                        cursor = Cursor(head.epoch, updates[-1][0])
                        yield "".join(f"id: {head.epoch}:{seq}\ndata: {update}\n\n" for seq, update in updates)
                    if cursor == head and not await _rings(alarm):
                        yield ": alive\n\n"
        finally:
            self._alarms.discard(alarm)


async def _rings(alarm: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            await alarm.wait()
    return alarm.is_set()


def _resync(head: Cursor, cursor: Cursor) -> str:
    reason = "behind" if cursor.epoch == head.epoch and cursor.seq < head.seq else "reset"
    return f"event: resync\ndata: {json.dumps({'reason': reason, **head._asdict()})}\n\n"


def feed_routes(archive: Archive, feed: Feed) -> APIRouter:
    router = APIRouter(tags=["casts"])

    @router.get("/casts/{cast}/events", response_class=EventStream)
    def follow_cast(
        cast: PathName,
        request: Request,
        after: Annotated[int | None, Query(ge=0, lt=2**63, description="A snapshot's `seq`; by default, now.")] = None,
        epoch: Annotated[str | None, Query(description="That snapshot's `epoch`.")] = None,
        last_event_id: Annotated[str | None, Header(pattern=r"^(.*:)?[0-9]{1,18}$")] = None,
    ) -> EventStream:
        """Each update is one message. A `resync` event ends the stream: take a new snapshot and follow from there."""
        if feed.is_full:
            raise HTTPException(503, f"this gateway has {MAX_READERS} live readers; add a gateway, or try again later")
        head = archive.head(cast)
        if last_event_id:
            epoch, _, seq = last_event_id.rpartition(":")
            after = int(seq)
        cursor = Cursor(epoch or head.epoch, head.seq if after is None else after)
        is_current = cursor.epoch == head.epoch
        events = feed.events(cast, cursor, request.state.has_ended) if is_current else [_resync(head, cursor)]
        return EventStream(events, headers={"X-Accel-Buffering": "no"})

    return router
