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

from castline.errors import CastlineError
from castline.messages import parse_update
from castline.transport.kafka import formats, log
from castline.transport.kafka.topics import FACES, HISTORY, Topics
from castline.transport.sink import Sink

T = TypeVar("T")

PATIENCE_SECONDS = 300.0
CHECK_SECONDS = CATCH_UP_SECONDS = 5.0

_LAG = Gauge("castline_gateway_lag_messages", "Records of the history and the faces that the gateway has yet to read.")
_log = logging.getLogger(__name__)


class Follower:
    def __init__(self, topics: Topics, sink: Sink, cast: str | None = None) -> None:
        """With a `cast`, it reads only that cast's updates, and no faces."""
        self._topics, self._sink, self._cast = topics, sink, cast
        self._followed = [HISTORY, FACES] if cast is None else [HISTORY]
        self._applied: dict[TopicPartition, int] = {}
        self._progress = asyncio.Condition()
        self._asker: AIOKafkaConsumer | None = None
        """Asks where the topics end, once all that was there at the start has been read."""
        self._turned_at = time.monotonic()

    def alive(self) -> bool:
        return time.monotonic() - self._turned_at < PATIENCE_SECONDS

    def ready(self) -> bool:
        return self._asker is not None

    async def run(self) -> None:
        """Read the history before the faces, since it tells the view which of them are worth keeping."""
        connection = self._topics.connection
        with connection.explained():
            try:
                async with connection.consumer() as asker, asyncio.TaskGroup() as tasks:
                    for topic in self._followed:
                        tasks.create_task(self._follow(places := self._places(topic, self._cast)))
                        await self._reach(await self._ends(asker, places), _LAG.set)
                    self._asker = asker
                    _log.info("history and faces read")
                    await self._measure_lag(asker)
            except* (KafkaError, CastlineError) as errors:
                raise errors.exceptions[0] from None

    async def catch_up(self, cast: str) -> None:
        """Return once the sink has all of the cast that is committed by now."""
        places = [place for topic in self._followed for place in self._places(topic, cast)]
        with suppress(TimeoutError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                if self._asker:
                    return await self._reach(await self._ends(self._asker, places))
        raise CastlineError("this gateway has not read all of the cast and its faces from Kafka; ask again shortly")

    def _places(self, topic: str, cast: str | None) -> list[TopicPartition]:
        numbers = range(self._topics.partitions) if cast is None else [self._topics.home(cast)]
        return [TopicPartition(self._topics[topic], number) for number in numbers]

    async def _ends(self, asker: AIOKafkaConsumer, places: list[TopicPartition]) -> dict[TopicPartition, int]:
        while True:
            with suppress(KafkaError):
                return dict(await asker.end_offsets(places))
            await asyncio.sleep(1)

    def _behind(self, ends: dict[TopicPartition, int]) -> int:
        return sum(max(0, end - self._applied.get(place, 0)) for place, end in ends.items())

    async def _reach(self, ends: dict[TopicPartition, int], report: Callable[[int], object] = int) -> None:
        async with self._progress:
            while lag := self._behind(ends):
                report(lag)
                await self._progress.wait()

    async def _follow(self, places: list[TopicPartition]) -> None:
        async with self._topics.connection.consumer() as consumer:
            consumer.assign(places)
            while True:
                if records := await log.next_page(consumer):
                    await asyncio.to_thread(self._apply, records)
                self._applied |= {place: await consumer.position(place) for place in places}
                self._turned_at = time.monotonic()
                async with self._progress:
                    self._progress.notify_all()

    def _apply(self, records: Sequence[ConsumerRecord]) -> None:
        if records[0].topic == self._topics[FACES]:
            kept = [record for record in records if record.key != formats.TICK.key]
            self._sink([], [face for face, _ in _parsed(kept, formats.parse_face)], [])
        else:
            # A tombstone only repeats its `erased` update.
            prefix = b"" if self._cast is None else f"{self._cast}\0".encode()
            kept = [record for record in records if record.value and (record.key or b"").startswith(prefix)]
            updates = list(_parsed(kept, lambda record: parse_update(record.value or b"")))
            self._sink([update for update, _ in updates], [], [at for _, at in updates])

    async def _measure_lag(self, asker: AIOKafkaConsumer) -> None:
        while True:
            _LAG.set(self._behind(await self._ends(asker, list(self._applied))))
            await asyncio.sleep(CHECK_SECONDS)


def _parsed(records: Sequence[ConsumerRecord], parse: Callable[[ConsumerRecord], T]) -> Iterator[tuple[T, float]]:
    """Each record with its Unix time. One that a later release or a stranger wrote is skipped."""
    for record in records:
        try:
            yield parse(record), record.timestamp / 1000
        except ValueError:
            place = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
            _log.warning("skipped a record that this release cannot read", extra=place)
