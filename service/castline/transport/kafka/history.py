"""Reads a cast's whole past, which the updates topic keeps only for a week."""

from collections.abc import AsyncIterator

from aiokafka import TopicPartition

from castline.transport.kafka import log
from castline.transport.kafka.topics import HISTORY, Topics


async def compacted_updates(topics: Topics, cast: str | None = None) -> AsyncIterator[bytes]:
    """The committed history as JSON. It folds to the same state as all the updates would."""
    numbers = range(topics.partitions) if cast is None else [topics.home(cast)]
    prefix = b"" if cast is None else f"{cast}\0".encode()
    with topics.connection.explained():
        async for page in log.read_all(topics.connection, {TopicPartition(topics[HISTORY], n): None for n in numbers}):
            for record in page:
                if record.value and (record.key or b"").startswith(prefix):
                    yield record.value
