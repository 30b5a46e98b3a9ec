"""One partition of the shots topic: restores its casts, then clusters and commits, exactly once."""

import asyncio
import logging
import time
from concurrent.futures import Executor
from contextlib import closing
from typing import Literal, NamedTuple

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from castline import metrics
from castline.clusterer import Clusterer
from castline.settings import Settings
from castline.transport.checkpoints import CheckpointError, verified
from castline.transport.kafka import log
from castline.transport.kafka.group import Membership
from castline.transport.kafka.outcome import Outcome, PoisonError
from castline.transport.kafka.state import StateLog
from castline.transport.kafka.topics import SHOTS, STATE, Topics

Status = Literal["restoring", "serving", "failed"]

BATCH_MESSAGES = 500
INTERRUPTED_SECONDS = 2.0
FAILED_SECONDS, FAILED_SHARE = 3.0, 0.05
"""A failed partition looks for a repair after at least so long, and spends at most this share of its time on that."""

_log = logging.getLogger(__name__)


class Shared(NamedTuple):
    """What all partitions of a member use."""

    topics: Topics
    settings: Settings
    consumer: AIOKafkaConsumer
    membership: Membership
    thread: Executor


class Partition:
    def __init__(self, number: int, shared: Shared) -> None:
        self._topics, self._settings, self._consumer, self._membership, self._thread = shared
        self.place = TopicPartition(self._topics[SHOTS], number)
        self.status: Status = "restoring"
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
            except (KafkaError, OSError) as error:
                _log.warning("partition interrupted", extra=self._about | {"reason": repr(error)})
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
            await self._membership.until_owned(self.place.partition)

    async def _restore_and_serve(self) -> None:
        # Starting the producer fences every earlier owner and ends its transaction, so it comes before any reading.
        transactional_id = self._topics.transactional_id(self.place.partition)
        async with self._topics.connection.producer(transactional_id=transactional_id) as producer:
            with closing(Clusterer(self._settings)) as clusterer:
                state, position = await self._restore(clusterer), await self._rewind()
                self.status = "serving"
                while True:
                    fetched = await self._consumer.getmany(self.place, timeout_ms=1000, max_records=BATCH_MESSAGES)
                    # A rebalance may rewind the consumer to before a batch that was then being committed.
                    if inputs := [record for record in fetched.get(self.place, ()) if record.offset >= position]:
                        await self._serve(inputs, clusterer, state, producer)
                        position = inputs[-1].offset + 1

    async def _restore(self, clusterer: Clusterer) -> StateLog:
        started, state = time.monotonic(), StateLog()
        place = TopicPartition(self._topics[STATE], self.place.partition)
        async for records in log.read_all(self._topics.connection, {place: None}):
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

    async def _rewind(self) -> int:
        """Go to the offset that was committed with the state."""
        if (position := await self._consumer.committed(self.place)) is None:
            await self._consumer.seek_to_beginning(self.place)
        else:
            self._consumer.seek(self.place, position)
        return int(position or 0)

    async def _serve(
        self, inputs: list[ConsumerRecord], clusterer: Clusterer, state: StateLog, producer: AIOKafkaProducer
    ) -> None:
        async with self.busy:
            self.busy_since = time.monotonic()
            try:
                arguments = self._topics, inputs, clusterer, state, self._poison
                outcome = await asyncio.get_running_loop().run_in_executor(self._thread, Outcome, *arguments)
                with metrics.COMMIT.time(), metrics.COMMIT_FAILURES.count_exceptions():
                    await self._commit(producer, outcome, inputs[-1].offset + 1)
                outcome.report()
            finally:
                self.busy_since = None

    async def _commit(self, producer: AIOKafkaProducer, outcome: Outcome, position: int) -> None:
        """The whole commit order. On any error the transaction stays open, and the next producer to start aborts it."""
        await producer.begin_transaction()
        # 1. Updates, history, faces, state and dead letters. The commit would succeed after a failed send, so wait.
        await asyncio.gather(*(log.write(producer, place, records) for place, records in outcome.records.items()))
        # 2. The input offset.
        await producer.send_offsets_to_transaction({self.place: position}, self._topics.group)
        # 3. Readers now see all of it, having seen none.
        await producer.commit_transaction()
