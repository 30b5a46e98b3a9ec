"""The clusterer as a member of its consumer group: it runs the partitions that it is given."""

import asyncio
import logging
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import get_args

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import KafkaError

from castline import metrics
from castline.settings import Settings
from castline.transport.kafka import log
from castline.transport.kafka.group import Membership
from castline.transport.kafka.partition import Partition, Shared, Status
from castline.transport.kafka.topics import SHOTS, Topics

LAG_SECONDS = 2.0
PATIENCE_SECONDS = 300.0
"""A member that is out of its group for so long, or stuck on one batch, needs a restart."""
DRAIN_SECONDS = 15.0

_log = logging.getLogger(__name__)


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    """aiokafka swallows a listener's errors, so this one only passes the news on.

    Every rebalance revokes all partitions, and most come straight back. They keep their engines and their producers:
    had another member owned one meanwhile, its producer would be fenced.
    """

    def __init__(self) -> None:
        self.assignments: asyncio.Queue[set[int]] = asyncio.Queue()

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        pass

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self.assignments.put_nowait({place.partition for place in assigned})


class Member:
    def __init__(self, topics: Topics, settings: Settings, name: str | None = None) -> None:
        """A member with a `name` is static: its replacement takes its partitions over with no rebalance."""
        self._topics, self._settings, self._name = topics, settings, name
        self._membership = Membership(topics.group)
        self._partitions: dict[Partition, asyncio.Task[None]] = {}
        self._joined = False
        for status in get_args(Status):
            metrics.PARTITIONS.labels(status).set_function(partial(self._count, status))

    def alive(self) -> bool:
        waiting_since = [partition.busy_since for partition in self._partitions if partition.busy_since]
        return time.monotonic() - min([self._membership.confirmed_at, *waiting_since]) < PATIENCE_SECONDS

    def ready(self) -> bool:
        return self._joined and self._count("serving") == len(self._partitions)

    async def run(self) -> None:
        """Serve until cancelled, then commit the batches in hand and leave the group."""
        connection, listener = self._topics.connection, _Listener()
        options = {
            "group_id": self._topics.group,
            "group_instance_id": self._name,
            "client_id": self._membership.client_id,
            "heartbeat_interval_ms": 1000,
            "session_timeout_ms": 15_000,
            # A member with no partition to serve does not poll. Liveness watches progress instead.
            "max_poll_interval_ms": 2**31 - 1,
        }
        # One thread clusters for all partitions, and leaves the event loop to the heartbeats and the probes.
        with ThreadPoolExecutor(1, "castline-clusterer") as thread, connection.explained():
            async with connection.admin() as admin, connection.consumer(**options) as consumer:
                consumer.subscribe([self._topics[SHOTS]], listener=listener)
                shared = Shared(self._topics, self._settings, consumer, self._membership, thread)
                try:
                    async with asyncio.TaskGroup() as tasks:
                        tasks.create_task(self._membership.watch(admin))
                        tasks.create_task(self._measure_lag(consumer))
                        tasks.create_task(self._take_assignments(listener, shared))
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
            self._joined = True

    async def _measure_lag(self, consumer: AIOKafkaConsumer) -> None:
        while True:
            await asyncio.sleep(LAG_SECONDS)
            with suppress(KafkaError):
                ends = await consumer.end_offsets([held.place for held in self._partitions])
                lags = {place.partition: await log.behind(consumer, {place: end}) for place, end in ends.items()}
                metrics.LAG.clear()
                for number, lag in lags.items():
                    metrics.LAG.labels(number).set(lag)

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
