"""Reads and writes runs of records."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition

from castline.transport.kafka.connection import Connection

PAGE_RECORDS = 5000


class Record(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes]] = ()


async def write(producer: AIOKafkaProducer, place: TopicPartition, records: Iterable[Record]) -> None:
    """Return once the broker has every record. Whole batches cost a tenth of what `send` does for each."""
    deliveries, batch = [], producer.create_batch()
    for key, value, headers in records:
        while not batch.append(key=key, value=value, headers=list(headers), timestamp=None):
            deliveries.append(await producer.send_batch(batch, place.topic, partition=place.partition))
            batch = producer.create_batch()
    if batch.record_count():
        deliveries.append(await producer.send_batch(batch, place.topic, partition=place.partition))
    await asyncio.gather(*deliveries)


async def read_all(
    connection: Connection, starts: Mapping[TopicPartition, int | None]
) -> AsyncIterator[list[ConsumerRecord]]:
    """Yield pages of all that is committed by now, in order within each partition, from an offset or the beginning."""
    async with connection.consumer(max_partition_fetch_bytes=2**23) as consumer:
        consumer.assign(list(starts))
        for place, start in starts.items():
            if start is not None:
                consumer.seek(place, start)
        ends = await consumer.end_offsets(list(starts))
        while await behind(consumer, ends):
            yield await next_page(consumer)


async def next_page(consumer: AIOKafkaConsumer) -> list[ConsumerRecord]:
    pages = await consumer.getmany(timeout_ms=100, max_records=PAGE_RECORDS)
    return [record for page in pages.values() for record in page]


async def behind(consumer: AIOKafkaConsumer, ends: dict[TopicPartition, int]) -> int:
    """Transaction markers take offsets and give no record, so only the position tells."""
    return sum([max(0, end - await consumer.position(place)) for place, end in ends.items()])
