"""Sends shots and corrections to the clusterers, for the worker and the gateway."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, KafkaTimeoutError
from prometheus_client import Counter

from castline.errors import CastlineError
from castline.messages import MAX_MESSAGE_BYTES, TOO_LARGE, Submission
from castline.transport.kafka import log
from castline.transport.kafka.connection import DENIED, REQUEST_SECONDS
from castline.transport.kafka.topics import SHOTS, Topics

MAX_WAITING_BYTES = 2**27
SEND_SECONDS = 30.0
"""How long a caller who is not patient waits."""
SLOW_SECONDS = 3.0
"""After so long without an answer it says that shots wait."""
ATTEMPT_SECONDS, RETRY_SECONDS = REQUEST_SECONDS + 5, 0.5

_FAILURES = Counter("castline_send_failures", "Attempts to hand shots to Kafka that failed, and are made again.")
_log = logging.getLogger(__name__)


class Sender:
    """It sends again after any failure. A message may then arrive twice, which changes nothing."""

    obstacle = "shots wait for Kafka"

    def __init__(self, topics: Topics) -> None:
        self._topics = topics
        self._producer: AIOKafkaProducer | None = None
        self._opened, self._renewal = AsyncExitStack(), asyncio.Lock()
        self._waiting = 0
        self._trouble: str | None = None

    @classmethod
    @asynccontextmanager
    async def connected(cls, topics: Topics) -> AsyncIterator[Self]:
        sender = cls(topics)
        async with sender._opened:
            try:
                yield sender
            finally:
                if sender._trouble:
                    _log.warning("stopped while shots waited for Kafka; send them again, or watch their files again")

    async def submit(self, messages: Sequence[Submission], *, patient: bool = False) -> list[str | None]:
        """Return once Kafka has the messages. What their cast refuses later goes to the dead letters.

        A `patient` caller waits out any outage.
        """
        if self._waiting > MAX_WAITING_BYTES and not patient:
            raise CastlineError(f"over {MAX_WAITING_BYTES >> 20} MiB of shots wait for Kafka; send these again shortly")
        values = await asyncio.to_thread(lambda: [message.to_json().encode() for message in messages])
        records = defaultdict(list)
        for message, value in zip(messages, values, strict=True):
            if len(value) <= MAX_MESSAGE_BYTES:
                place = TopicPartition(self._topics[SHOTS], self._topics.home(message.cast_name))
                records[place].append(log.Record(message.cast_name.encode(), value))
        self._waiting += (size := sum(map(len, values)))
        try:
            async with asyncio.timeout(None if patient else SEND_SECONDS):
                while not await self._attempt(records, patient=patient):  # noqa: ASYNC110
                    await asyncio.sleep(RETRY_SECONDS)
        except TimeoutError:
            raise CastlineError(f"the shots were not stored: {self._trouble}; send them again") from None
        finally:
            self._waiting -= size
        return [None if len(value) <= MAX_MESSAGE_BYTES else TOO_LARGE for value in values]

    def alive(self) -> bool:
        """A restart would do nothing that a new producer does not."""
        return True

    def ready(self) -> bool:
        return self._trouble is None

    async def _attempt(self, records: dict[TopicPartition, list[log.Record]], *, patient: bool) -> bool:
        producer, late = None, self._topics.connection.explanation(TimeoutError())
        alarm = asyncio.get_running_loop().call_later(SLOW_SECONDS, self._note, late)
        try:
            async with asyncio.timeout(ATTEMPT_SECONDS):
                producer = await self._current_producer()
                await log.write_all(producer, records)
        except (KafkaError, OSError) as error:
            # A broker that has lost or refused one of a producer's batches refuses all its later ones.
            if producer is self._producer and not isinstance(error, TimeoutError | KafkaTimeoutError):
                self._producer = None
            _FAILURES.inc()
            self._note(self._topics.connection.explanation(error))
            if isinstance(error, DENIED) and not patient:
                raise CastlineError(f"the shots were not stored: {self._trouble}") from error
            return False
        finally:
            alarm.cancel()
        self._note(None)
        return True

    async def _current_producer(self) -> AIOKafkaProducer:
        async with self._renewal:
            if self._producer is None:
                await self._opened.aclose()
                # Compressed, the largest message fits in the topic's limit with its framing.
                opening = self._topics.connection.producer(compression_type="zstd")
                self._producer = await self._opened.enter_async_context(opening)
            return self._producer

    def _note(self, trouble: str | None) -> None:
        if trouble and trouble != self._trouble:
            _log.warning("shots wait for Kafka", extra={"reason": trouble})
        elif self._trouble and not trouble:
            _log.info("Kafka takes shots again")
        self._trouble = trouble
