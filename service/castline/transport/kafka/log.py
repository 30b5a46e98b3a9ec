"""Reads and writes runs of records."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition

from castline.transport.kafka.connection import DENIED, Connection

PAGE_RECORDS = 5000


class Record(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes]] = ()


async def write(producer: AIOKafkaProducer, place: TopicPartition, records: Iterable[Record]) -> int:
    """Return once the broker has every record, with the offset after the last.

    Each batch waits for the one before it, so that none can overtake one that failed.
    """
    end = 0
    for batch in _batches(producer, records):
        delivery = await producer.send_batch(batch, place.topic, partition=place.partition)
        end = (await delivery).offset + batch.record_count()
    return end


async def write_all(producer: AIOKafkaProducer, records: Mapping[TopicPartition, list[Record]]) -> list[int]:
    """`write` to several partitions at once. A missing right fails a whole transaction, so it is the error to raise."""
    ends = await asyncio.gather(*(write(producer, place, records[place]) for place in records), return_exceptions=True)
    if errors := [end for end in ends if isinstance(end, BaseException)]:
        raise max(errors, key=lambda error: isinstance(error, DENIED))
    return cast(list[int], ends)


def _batches(producer: AIOKafkaProducer, records: Iterable[Record]) -> Iterator[Any]:
    """Whole batches cost a tenth of what `send` does for each record."""
    batch = producer.create_batch()
    for key, value, headers in records:
        while not batch.append(key=key, value=value, headers=list(headers), timestamp=None):
            yield batch
            batch = producer.create_batch()
    if batch.record_count():
        yield batch


async def read_all(
    connection: Connection, starts: Mapping[TopicPartition, int | None], ends: dict[TopicPartition, int] | None = None
) -> AsyncIterator[list[ConsumerRecord]]:
    """Yield pages in order within each partition, from an offset or the beginning, to all that is committed by now.

    Given `ends`, it waits for all before those to be committed.
    """
    async with connection.consumer(max_partition_fetch_bytes=2**23) as consumer:
        consumer.assign(list(starts))
        for place, start in starts.items():
            if start is not None:
                consumer.seek(place, start)
        ends = ends or await consumer.end_offsets(list(starts))
        while await behind(consumer, ends):
            yield await next_page(consumer)


async def next_page(consumer: AIOKafkaConsumer) -> list[ConsumerRecord]:
    pages = await consumer.getmany(timeout_ms=100, max_records=PAGE_RECORDS)
    return [record for page in pages.values() for record in page]


async def behind(consumer: AIOKafkaConsumer, ends: dict[TopicPartition, int]) -> int:
    """Transaction markers take offsets and give no record, so only the position tells."""
    return sum([max(0, end - await consumer.position(place)) for place, end in ends.items()])
