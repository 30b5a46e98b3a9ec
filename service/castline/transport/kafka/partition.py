"""One partition of the shots topic: restores its casts, then clusters and commits, exactly once."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Executor
from contextlib import asynccontextmanager, closing
from typing import Literal, NamedTuple

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.errors import IllegalOperation, KafkaError

from castline import metrics
from castline.clusterer import Clusterer
from castline.settings import Settings
from castline.transport.checkpoints import CheckpointError, verified
from castline.transport.kafka import formats, log
from castline.transport.kafka.group import Group
from castline.transport.kafka.log import Record
from castline.transport.kafka.outcome import Outcome, PoisonError
from castline.transport.kafka.state import StateLog
from castline.transport.kafka.topics import FACES, HISTORY, SHOTS, STATE, Topics

Status = Literal["restoring", "serving", "failed"]

BATCH_MESSAGES = 500
TRANSACTION_SECONDS = 60
"""A dead clusterer's open transaction holds readers up until its successor starts, or at most so long."""
TICK_SECONDS = 600.0
INTERRUPTED_SECONDS = 2.0
REREAD_MESSAGES = 1000
"""After Kafka has lost the end of a partition, new messages may lie where those were. Repeats change nothing."""
FAILED_SECONDS, FAILED_SHARE = 3.0, 0.05
"""A failed partition looks for a repair after at least so long, and spends at most this share of its time on that."""

_log = logging.getLogger(__name__)


class Shared(NamedTuple):
    """What all partitions of a member use."""

    topics: Topics
    settings: Settings
    group: Group
    settled: asyncio.Event
    """Clear during a rebalance, so that a partition's next owner seldom finds a batch half done."""
    thread: Executor


class Partition:
    def __init__(self, number: int, shared: Shared) -> None:
        self._topics, self._settings, self._group, self._settled, self._thread = shared
        self.place = TopicPartition(self._topics[SHOTS], number)
        self.status: Status = "restoring"
        self.position: int | None = None
        """The offset of the next message to read, once it is known."""
        self.busy = asyncio.Lock()
        """Held from reading a batch to its commit."""
        self.busy_since: float | None = None
        self._poison: set[int] = set()
        self._about = {"partition": number}

    async def run(self) -> None:
        """After any failure the engines may be ahead of the last commit, so it starts again from that."""
        while True:
            started = time.monotonic()
            try:
                await self._restore_and_serve()
            except PoisonError as error:
                _log.exception("a message made the engine fail, and goes to the dead letters", extra=self._about)
                self._poison.add(error.offset)
                self.status, pause = "restoring", 0.0
            except (KafkaError, IllegalOperation, OSError) as error:
                reason = self._topics.connection.explanation(error)
                _log.warning("partition interrupted", extra=self._about | {"reason": reason})
                self.status, pause = "restoring", INTERRUPTED_SECONDS
            except Exception as error:
                unforeseen = not isinstance(error, CheckpointError)
                _log.critical("partition stopped", extra=self._about | {"reason": str(error)}, exc_info=unforeseen)
                self.status, pause = (
                    "failed",
                    min(max(FAILED_SECONDS, (time.monotonic() - started) / FAILED_SHARE), 300),
                )
            await asyncio.sleep(pause)
            # A zombie that started its producer again would fence the rightful owner.
            await self._group.until_owned(self.place.partition)

    async def _restore_and_serve(self) -> None:
        connection = self._topics.connection
        transactional_id = self._topics.transactional_id(self.place.partition)
        # Starting the producer fences every earlier owner and ends its transaction, so it comes before any reading.
        async with (
            connection.producer(
                transactional_id=transactional_id, transaction_timeout_ms=1000 * TRANSACTION_SECONDS
            ) as producer,
            connection.consumer(auto_offset_reset="none", fetch_max_wait_ms=500) as consumer,
        ):
            with closing(Clusterer(self._settings)) as clusterer:
                await self._rewind(consumer)
                state = await self._restore(clusterer, end=await self._tick(producer))
                self.status, ticked_at = "serving", time.monotonic()
                while True:
                    fetched = await consumer.getmany(timeout_ms=1000, max_records=BATCH_MESSAGES)
                    await self._settled.wait()
                    self.position = await consumer.position(self.place)
                    if inputs := fetched.get(self.place):
                        await self._serve(inputs, clusterer, state, producer)
                    if time.monotonic() - ticked_at > TICK_SECONDS:
                        await self._tick(producer)
                        ticked_at = time.monotonic()

    async def _rewind(self, consumer: AIOKafkaConsumer) -> None:
        """Go to the offset that was committed with the state, or say what Kafka no longer has."""
        consumer.assign([self.place])
        committed = await self._group.committed(self.place)
        [first] = (await consumer.beginning_offsets([self.place])).values()
        [end] = (await consumer.end_offsets([self.place])).values()
        self.position = first if committed is None else committed
        if self.position < first:
            metrics.LOST.inc(lost := first - self.position)
            _log.error("messages expired before they were read", extra=self._about | {"messages": lost})
            self.position = first
        elif self.position > end:
            metrics.LOST.inc(lost := self.position - end)
            _log.error("Kafka has lost messages that it had taken", extra=self._about | {"messages": lost})
            self.position = max(first, end - REREAD_MESSAGES)
        consumer.seek(self.place, self.position)

    async def _tick(self, producer: AIOKafkaProducer) -> int:
        """Write to each compacted topic, and return where the state then ends.

        A broker cleans only closed segments, and closes one only on a write. So without this, what was erased from a
        quiet partition would stay. And the end comes from the true leader, where a question might reach a deposed one.
        """
        places = [TopicPartition(self._topics[topic], self.place.partition) for topic in (STATE, HISTORY, FACES)]
        async with self._working():
            end, *_ = await self._commit(producer, {place: [formats.TICK] for place in places})
        return end

    async def _restore(self, clusterer: Clusterer, end: int) -> StateLog:
        started, state = time.monotonic(), StateLog()
        place = TopicPartition(self._topics[STATE], self.place.partition)
        async for records in log.read_all(self._topics.connection, {place: None}, {place: end}):
            state.read(records)
        casts = await asyncio.to_thread(self._load, clusterer, state)
        metrics.RESTORE.observe(seconds := time.monotonic() - started)
        _log.info("partition restored", extra=self._about | {"casts": casts, "seconds": round(seconds, 2)})
        return state

    def _load(self, clusterer: Clusterer, state: StateLog) -> int:
        casts = state.take_casts()
        for cast, sealed in casts.items():
            records = verified(cast, sealed)
            if self._topics.home(cast) != self.place.partition:
                raise CheckpointError(
                    f"cast {cast!r} is stored in a partition that is no longer its own, so the partition count was "
                    "changed; restore the topics from a backup, or start again under another --topic-prefix"
                )
            clusterer.restore(cast, records)
        return len(casts)

    async def _serve(
        self, inputs: list[ConsumerRecord], clusterer: Clusterer, state: StateLog, producer: AIOKafkaProducer
    ) -> None:
        async with self._working():
            arguments = self._topics, inputs, clusterer, state, self._poison
            outcome = await asyncio.get_running_loop().run_in_executor(self._thread, Outcome, *arguments)
            await self._commit(producer, outcome.records)
            outcome.report()

    @asynccontextmanager
    async def _working(self) -> AsyncIterator[None]:
        async with self.busy:
            self.busy_since = time.monotonic()
            try:
                yield
            finally:
                self.busy_since = None

    async def _commit(self, producer: AIOKafkaProducer, records: Mapping[TopicPartition, list[Record]]) -> list[int]:
        """The whole commit order. On any error the transaction stays open, and the next producer to start aborts it."""
        with metrics.COMMIT.time(), metrics.COMMIT_FAILURES.count_exceptions():
            await producer.begin_transaction()
            # 1. Updates, history, faces, state and dead letters. The commit would succeed after a failed send, so wait.
            ends = await log.write_all(producer, records)
            # 2. The input offset.
            await producer.send_offsets_to_transaction({self.place: self.position}, self._topics.group)
            # 3. Readers now see all of it, having seen none.
            await producer.commit_transaction()
        return ends
