"""Carries the archive's waiting alerts to the webhooks, at least once each.

One thread runs every request. Reading what is due and storing the outcomes are separate loops, and no transaction spans
a request. So a slow receiver holds up neither the database nor another receiver, and a busy writer holds up no alert.
"""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from castline.archive import Archive, deliveries
from castline.archive.deliveries import Delivery
from castline.archive.queries.alerts import described
from castline.messages.identities import Alert
from castline.runtime.keeping import RETRY_SECONDS, Trouble
from castline.runtime.receiver import BACKLOG_AT_ONCE, NEW_AT_ONCE, Receiver
from castline.runtime.webhooks import Webhooks

LOOK_SECONDS, STORE_SECONDS, MEASURE_SECONDS = 1.0, 0.2, 5.0
NEW_SECONDS = 60.0
"""An alert that has waited longer for its first attempt is part of the backlog."""
LAST_TRY_SECONDS, LAST_STORE_SECONDS = 3.0, 2.0

_log = logging.getLogger(__name__)


@contextmanager
def delivering(
    archive: Archive, webhooks: Webhooks, clock: Callable[[], float] = time.time
) -> Iterator[Callable[[], None]]:
    """Deliver while the block runs. Call what it yields, on any thread, after committing new deliveries."""
    if not webhooks.are_given:  # What waits is left for a command that has the file.
        yield lambda: None
        return
    courier = _Courier(archive, webhooks, clock)
    thread = threading.Thread(target=courier.run, name="castline-courier", daemon=True)
    thread.start()
    try:
        yield courier.wake
    finally:
        courier.stop()
        thread.join(LAST_TRY_SECONDS + LAST_STORE_SECONDS)


class _Wanted(NamedTuple):
    """A receiver's state before a look, for the thread that reads the database."""

    webhook: str
    new: int
    backlog: int
    busy: frozenset[int]


class _Due(NamedTuple):
    new: list[Delivery]
    backlog: list[Delivery]


class _Courier:
    def __init__(self, archive: Archive, webhooks: Webhooks, clock: Callable[[], float]) -> None:
        self._archive, self._clock = archive, clock
        self._receivers = {webhook.name: Receiver(webhook, clock) for webhook in webhooks}
        self._loop = asyncio.new_event_loop()
        self._woken, self._stopped, self._finished = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._requests: set[asyncio.Task[None]] = set()
        self._outcomes: list[tuple[Delivery, float | None]] = []
        self._has_dropped_removed, self._measured_at = False, -math.inf

    def wake(self) -> None:
        self._signal(self._woken)

    def stop(self) -> None:
        self._signal(self._stopped)

    def run(self) -> None:
        # Host names are looked up on these threads too, and one that hangs must leave some for the rest.
        threads = 2 + len(self._receivers) * (NEW_AT_ONCE + BACKLOG_AT_ONCE)
        self._loop.set_default_executor(ThreadPoolExecutor(threads, "castline-courier"))
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._work())

    def _signal(self, event: asyncio.Event) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(event.set)

    async def _work(self) -> None:
        async with AsyncExitStack() as clients:
            for receiver in self._receivers.values():
                await clients.enter_async_context(receiver.client)
            sending, storing = asyncio.create_task(self._keep_sending()), asyncio.create_task(self._keep_storing())
            await self._stopped.wait()
            self._woken.set()
            await asyncio.wait([sending], timeout=LAST_TRY_SECONDS)
            for task in (unfinished := [sending, *self._requests]):  # Their rows stay due, for the next start.
                task.cancel()
            await asyncio.wait(unfinished)
            self._finished.set()
            await storing

    async def _keep_sending(self) -> None:
        trouble = Trouble("reading the webhooks' alerts")
        while True:
            self._woken.clear()
            is_last = self._stopped.is_set() and not self._requests
            try:
                await self._send_what_is_due()
                trouble.clear()
            except Exception as error:
                trouble.note(error)
            if is_last and not self._requests:
                return
            await _wait(self._woken, LOOK_SECONDS)

    async def _send_what_is_due(self) -> None:
        wanted = [_Wanted(name, *each.room(), frozenset(each.busy)) for name, each in self._receivers.items()]
        found, alerts = await asyncio.to_thread(self._read, wanted)
        for receiver, asked, due in zip(self._receivers.values(), wanted, found, strict=True):
            room_left = asked.new - len(due.new), asked.backlog - len(due.backlog)
            receiver.may_have_more = 0 in room_left
            for sending, batch in (receiver.sending_backlog, due.backlog), (receiver.sending_new, sorted(due.new)):
                for delivery in batch:
                    sending.add(delivery.alert)
                    receiver.busy.add(delivery.alert)
                    request = asyncio.create_task(self._send(receiver, delivery, alerts.get(delivery.alert), sending))
                    self._requests.add(request)
                    request.add_done_callback(partial(self._note_end, receiver))
            if receiver.may_have_more and receiver.room() > room_left:  # Requests have ended during the look.
                self._woken.set()

    def _read(self, wanted: list[_Wanted]) -> tuple[list[_Due], dict[int, Alert]]:
        found = []
        with self._archive.looking() as session:
            now = self._clock()
            for webhook, for_new, for_backlog, busy in wanted:
                new = deliveries.newest_untried(
                    session, webhook, since=now - NEW_SECONDS, now=now, busy=busy, limit=for_new
                )
                busy |= {delivery.alert for delivery in new}
                found.append(_Due(new, deliveries.longest_due(session, webhook, now=now, busy=busy, limit=for_backlog)))
            keys = {delivery.alert for due in found for delivery in (*due.new, *due.backlog)}
            return found, described(session, list(keys)) if keys else {}

    async def _send(self, receiver: Receiver, delivery: Delivery, alert: Alert | None, sending: set[int]) -> None:
        due = await receiver.attempt(delivery, alert)
        self._outcomes.append((delivery, due))
        sending.remove(delivery.alert)

    def _note_end(self, receiver: Receiver, request: asyncio.Task[None]) -> None:
        self._requests.remove(request)
        if receiver.may_have_more or self._stopped.is_set():
            self._woken.set()

    async def _keep_storing(self) -> None:
        """Outcomes are stored in batches, since each commit takes the write lock and a sync."""
        trouble = Trouble("noting what the webhooks took")
        while True:
            is_last, outcomes = self._finished.is_set(), self._outcomes.copy()
            try:
                await self._store(outcomes)
                await self._look_after_the_queue()
                trouble.clear()
            except Exception as error:
                trouble.note(error)
            if is_last:
                return
            await _wait(self._finished, RETRY_SECONDS if trouble.reason else STORE_SECONDS)

    async def _store(self, outcomes: list[tuple[Delivery, float | None]]) -> None:
        def write() -> None:
            with self._archive.writing() as session:
                deliveries.settle(session, outcomes)

        if outcomes:
            await asyncio.to_thread(write)
            del self._outcomes[: len(outcomes)]
            for delivery, _ in outcomes:
                self._receivers[delivery.webhook].busy.remove(delivery.alert)

    async def _look_after_the_queue(self) -> None:
        if time.monotonic() - self._measured_at > MEASURE_SECONDS:
            await asyncio.to_thread(self._measure)
            self._measured_at = time.monotonic()
        if not self._has_dropped_removed:
            await asyncio.to_thread(self._drop_removed)
            self._has_dropped_removed = True

    def _measure(self) -> None:
        with self._archive.looking() as session:
            for name, receiver in self._receivers.items():
                receiver.measure(deliveries.waiting(session, name))

    def _drop_removed(self) -> None:
        with self._archive.writing() as session:
            dropped = deliveries.keep_only(session, self._receivers)
        if dropped:
            _log.warning("%d alerts waited for webhooks that are no longer in the file, and were dropped", dropped)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
