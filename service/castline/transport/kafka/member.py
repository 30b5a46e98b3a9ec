"""The clusterer as a member of its consumer group: it runs the partitions that it is given."""

import asyncio
import logging
import socket
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import get_args

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import KafkaError, UnknownMemberIdError

from castline import metrics
from castline.settings import Settings
from castline.transport.kafka.group import ASK_SECONDS, Group
from castline.transport.kafka.partition import Partition, Shared, Status
from castline.transport.kafka.topics import SHOTS, Topics

SESSION_SECONDS = 15
"""The broker drops a member that is silent for so long. A rebalance takes no longer."""
LAG_SECONDS = REJOIN_SECONDS = 2.0
PATIENCE_SECONDS = 300.0
"""A member that is out of its group for so long, or stuck on one batch, needs a restart."""
DRAIN_SECONDS = 15.0

_log = logging.getLogger(__name__)


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    """aiokafka swallows a listener's errors, so this one only passes the news on.

    Every rebalance revokes all partitions, and most come straight back. They keep their engines and their producers:
    had another member owned one meanwhile, its producer would be fenced.
    """

    def __init__(self, consumer: AIOKafkaConsumer, shared: Shared, name: str | None) -> None:
        self._consumer, self._shared, self._name = consumer, shared, name
        self.assignments: asyncio.Queue[set[int]] = asyncio.Queue()
        self.is_replaced = False

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        """This precedes every join. Joining under a name that has passed to another would take it back from them."""
        self._shared.settled.clear()
        while self._name and await self._shared.group.is_replaced(self._name):
            if not self.is_replaced:
                _log.error("another clusterer has taken this one's --member name; stop one, or give each its own")
                self.assignments.put_nowait(set())
            self.is_replaced = True
            await asyncio.sleep(ASK_SECONDS)
        self.is_replaced = False

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self._consumer.pause(*assigned)  # Each partition reads for itself, so that no rebalance moves its position.
        self._shared.group.member_id = self._consumer._coordinator.member_id
        self.assignments.put_nowait({place.partition for place in assigned})


class Member:
    def __init__(self, topics: Topics, settings: Settings, name: str | None = None) -> None:
        """A member with a `name` is static: its replacement takes its partitions over with no rebalance."""
        self._topics, self._settings, self._name = topics, settings, name
        self._group: Group | None = None
        self._partitions: dict[Partition, asyncio.Task[None]] = {}
        self._joined = False
        for status in get_args(Status):
            metrics.PARTITIONS.labels(status).set_function(partial(self._count, status))

    def alive(self) -> bool:
        waiting_since = [partition.busy_since for partition in self._partitions if partition.busy_since]
        return not self._group or time.monotonic() - min([self._group.confirmed_at, *waiting_since]) < PATIENCE_SECONDS

    def ready(self) -> bool:
        return self._joined and self._count("serving") == len(self._partitions)

    @property
    def obstacle(self) -> str:
        if self._joined:
            return "a partition is being restored, or cannot be"
        return "this clusterer has not joined its group, or another has taken its --member name"

    async def run(self) -> None:
        """Serve until cancelled, then commit the batches in hand and leave the group."""
        connection = self._topics.connection
        # One thread clusters for all partitions, and leaves the event loop to the heartbeats and the probes.
        with ThreadPoolExecutor(1, "castline-clusterer") as thread, connection.explained():
            async with connection.admin() as admin:
                self._group = Group(self._topics.group, admin)
                shared = Shared(self._topics, self._settings, self._group, asyncio.Event(), thread)
                while True:
                    try:
                        await self._take_part(shared)
                    except* (KafkaError, OSError) as errors:
                        # After some errors a consumer never joins again, so a new one does.
                        reason = connection.explanation(errors.exceptions[0])
                        _log.warning("out of the consumer group", extra={"reason": reason})
                    await asyncio.sleep(REJOIN_SECONDS)

    async def _take_part(self, shared: Shared) -> None:
        options = {
            "group_id": self._topics.group,
            "group_instance_id": self._name,
            "client_id": self._name or f"castline-{socket.gethostname()}",
            "heartbeat_interval_ms": 1000,
            "session_timeout_ms": 1000 * SESSION_SECONDS,
            "max_poll_interval_ms": 2**31 - 1,  # Liveness watches progress instead.
        }
        async with self._topics.connection.consumer(**options) as consumer:
            consumer.subscribe([self._topics[SHOTS]], listener=(listener := _Listener(consumer, shared, self._name)))
            try:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._take_assignments(listener, shared))
                    tasks.create_task(self._watch_standing(listener, shared.group))
                    tasks.create_task(self._measure_lag(consumer))
                    while True:
                        await consumer.getmany(timeout_ms=1000)  # All is paused, so this only raises its errors.
            finally:
                self._joined = False
                await self._release(list(self._partitions))

    async def _take_assignments(self, listener: _Listener, shared: Shared) -> None:
        while True:
            numbers = await listener.assignments.get()
            _log.info("partitions assigned", extra={"partitions": sorted(numbers)})
            await self._release([held for held in self._partitions if held.place.partition not in numbers])
            for number in numbers - {held.place.partition for held in self._partitions}:
                partition = Partition(number, shared)
                self._partitions[partition] = asyncio.create_task(partition.run())
            self._joined = not listener.is_replaced
            shared.settled.set()

    async def _watch_standing(self, listener: _Listener, group: Group) -> None:
        """Raise once the broker has left this member out for longer than joining takes."""
        absences = 0
        while absences * ASK_SECONDS < 2 * SESSION_SECONDS:
            is_listed = group.member_id in (await group.roll()).partitions
            absences = 0 if is_listed or listener.is_replaced else absences + 1
            await asyncio.sleep(ASK_SECONDS)
        raise UnknownMemberIdError

    async def _measure_lag(self, consumer: AIOKafkaConsumer) -> None:
        while True:
            await asyncio.sleep(LAG_SECONDS)
            with suppress(KafkaError):
                ends = await consumer.end_offsets([held.place for held in self._partitions])
                metrics.LAG.clear()
                for held in self._partitions:
                    if held.place in ends and held.position is not None:
                        metrics.LAG.labels(held.place.partition).set(max(0, ends[held.place] - held.position))

    async def _release(self, partitions: list[Partition]) -> None:
        async def drain(partition: Partition) -> None:
            with suppress(TimeoutError):
                await asyncio.wait_for(partition.busy.acquire(), DRAIN_SECONDS)
            task = self._partitions.pop(partition)
            task.cancel()
            await asyncio.wait([task])

        await asyncio.gather(*map(drain, partitions))

    def _count(self, status: Status) -> int:
        return sum(partition.status == status for partition in list(self._partitions))
