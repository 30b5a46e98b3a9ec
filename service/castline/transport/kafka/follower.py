"""Feeds a gateway's view with every cast's history and faces."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from prometheus_client import Gauge

from castline.messages import parse_update
from castline.transport.kafka import formats, log
from castline.transport.kafka.topics import FACES, HISTORY, Topics
from castline.transport.sink import Sink

T = TypeVar("T")

PATIENCE_SECONDS = 300.0
CHECK_SECONDS = 5.0

_LAG = Gauge("castline_gateway_lag_messages", "Records of the history that the gateway has yet to read.")
_log = logging.getLogger(__name__)


class Follower:
    def __init__(self, topics: Topics, sink: Sink, cast: str | None = None) -> None:
        """With a `cast`, it reads only that cast's updates, and no faces."""
        self._topics, self._sink, self._cast = topics, sink, cast
        self._caught_up = False
        self._turned_at = time.monotonic()

    def alive(self) -> bool:
        return time.monotonic() - self._turned_at < PATIENCE_SECONDS

    def ready(self) -> bool:
        return self._caught_up

    async def run(self) -> None:
        """Read the history first: it decides readiness, and tells the view which faces are worth keeping."""
        connection = self._topics.connection
        with connection.explained():
            async with connection.consumer() as history, connection.consumer() as faces:
                history.assign(self._places(HISTORY))
                ends = await history.end_offsets(self._places(HISTORY))
                while lag := await log.behind(history, ends):
                    _LAG.set(lag)
                    await self._step(history)
                self._caught_up = True
                _log.info("history read")
                if self._cast is not None:
                    await self._follow(history)
                faces.assign(self._places(FACES))
                await asyncio.gather(self._follow(history), self._follow(faces), self._measure_lag(history))

    def _places(self, topic: str) -> list[TopicPartition]:
        numbers = range(self._topics.partitions) if self._cast is None else [self._topics.home(self._cast)]
        return [TopicPartition(self._topics[topic], number) for number in numbers]

    async def _follow(self, consumer: AIOKafkaConsumer) -> None:
        while True:
            await self._step(consumer)

    async def _step(self, consumer: AIOKafkaConsumer) -> None:
        if records := await log.next_page(consumer):
            await asyncio.to_thread(self._apply, records)
        self._turned_at = time.monotonic()

    def _apply(self, records: Sequence[ConsumerRecord]) -> None:
        if records[0].topic == self._topics[FACES]:
            self._sink([], [face for face, _ in _parsed(records, formats.parse_face)], [])
        else:
            # A tombstone only repeats its `erased` update.
            prefix = b"" if self._cast is None else f"{self._cast}\0".encode()
            kept = [record for record in records if record.value and (record.key or b"").startswith(prefix)]
            updates = list(_parsed(kept, lambda record: parse_update(record.value or b"")))
            self._sink([update for update, _ in updates], [], [at for _, at in updates])

    async def _measure_lag(self, history: AIOKafkaConsumer) -> None:
        while True:
            with suppress(KafkaError):
                _LAG.set(await log.behind(history, await history.end_offsets(self._places(HISTORY))))
            await asyncio.sleep(CHECK_SECONDS)


def _parsed(records: Sequence[ConsumerRecord], parse: Callable[[ConsumerRecord], T]) -> Iterator[tuple[T, float]]:
    """Each record with its Unix time. One that a later release or a stranger wrote is skipped."""
    for record in records:
        try:
            yield parse(record), record.timestamp / 1000
        except ValueError:
            place = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
            _log.warning("skipped a record that this release cannot read", extra=place)
