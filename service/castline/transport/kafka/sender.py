"""Sends shots and corrections to the clusterers, for the worker and the gateway."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Self

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import BrokerResponseError, KafkaError

from castline.errors import CastlineError
from castline.messages import MAX_MESSAGE_BYTES, TOO_LARGE, Message
from castline.transport.kafka import log
from castline.transport.kafka.topics import SHOTS, Topics

MAX_WAITING_BYTES = 2**27
SEND_SECONDS = 30.0


class Sender:
    def __init__(self, topics: Topics, producer: AIOKafkaProducer) -> None:
        self._topics, self._producer = topics, producer
        self._waiting = 0
        self._broken = False

    @classmethod
    @asynccontextmanager
    async def connected(cls, topics: Topics) -> AsyncIterator[Self]:
        async with topics.connection.producer() as producer:
            yield cls(topics, producer)

    async def submit(self, messages: Sequence[Message], *, patient: bool = False) -> list[str | None]:
        """Return once Kafka has the messages. What their cast refuses later goes to the dead letters.

        A `patient` caller waits out any outage.
        """
        if self._waiting > MAX_WAITING_BYTES:
            raise CastlineError(f"over {MAX_WAITING_BYTES >> 20} MiB of shots wait for Kafka; send these again shortly")
        values = await asyncio.to_thread(lambda: [message.to_json().encode() for message in messages])
        records = defaultdict(list)
        for message, value in zip(messages, values, strict=True):
            if len(value) <= MAX_MESSAGE_BYTES:
                records[self._topics.home(message.cast_name)].append(log.Record(message.cast_name.encode(), value))
        self._waiting += (size := sum(map(len, values)))
        try:
            await self._write(records, None if patient else SEND_SECONDS)
        finally:
            self._waiting -= size
        return [None if len(value) <= MAX_MESSAGE_BYTES else TOO_LARGE for value in values]

    async def _write(self, records: dict[int, list[log.Record]], seconds: float | None) -> None:
        topic, hosts = self._topics[SHOTS], self._topics.connection.hosts
        writes = (log.write(self._producer, TopicPartition(topic, home), share) for home, share in records.items())
        try:
            await asyncio.wait_for(asyncio.gather(*writes), seconds)
        except (TimeoutError, KafkaError) as error:
            # A batch that Kafka rejects leaves a gap in the producer's sequence, which only a new producer mends.
            self._broken |= isinstance(error, BrokerResponseError) and not error.retriable
            cause = repr(error) if isinstance(error, KafkaError) else f"no answer in {SEND_SECONDS:.0f} s"
            raise CastlineError(f"Kafka at {hosts} did not take the shots: {cause}; send them again") from error

    def alive(self) -> bool:
        return not self._broken

    def ready(self) -> bool:
        return True
