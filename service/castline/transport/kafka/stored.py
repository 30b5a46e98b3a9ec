"""What an operator reads from the topics, or deletes from them."""

import json
from collections.abc import AsyncIterator

from aiokafka import ConsumerRecord, TopicPartition

from castline.transport.kafka import log
from castline.transport.kafka.state import StateLog
from castline.transport.kafka.topics import DEAD_LETTERS, STATE, UPDATES, Topics


async def stored_updates(topics: Topics, cast: str | None = None) -> AsyncIterator[bytes]:
    """The committed updates that Kafka still holds, as JSON."""
    async for record in _records(topics, UPDATES, None if cast is None else topics.home(cast)):
        if cast is None or record.key == cast.encode():
            yield record.value


async def dead_letters(topics: Topics) -> AsyncIterator[bytes]:
    """Where each refused message lies in the shots topic, and why it was refused, as JSON."""
    async for record in _records(topics, DEAD_LETTERS, None):
        headers = {name: text.decode() for name, text in record.headers}
        place = {"partition": int(headers["partition"]), "offset": int(headers["offset"])}
        yield json.dumps(place | {"cause": headers["cause"], "reason": headers["reason"]}).encode()


async def reset_cast(topics: Topics, cast: str) -> bool:
    """Delete a cast's state, and say whether it had any. The partition's owner is fenced, and restores the rest."""
    connection, home, state = topics.connection, topics.home(cast), StateLog()
    place = TopicPartition(topics[STATE], home)

    async def read(start: int | None) -> int | None:
        async for records in log.read_all(connection, {place: start}):
            state.read(records)
            start = records[-1].offset + 1 if records else start
        return start

    with connection.explained():
        # The owner takes its partition back within seconds of being fenced, so the bulk is read before that.
        reached = await read(None)
        async with connection.producer(transactional_id=topics.transactional_id(home)) as producer:
            await read(reached)
            if deletion := state.deletion(cast):
                await producer.begin_transaction()
                await log.write(producer, place, deletion)
                await producer.commit_transaction()
    return bool(deletion)


async def _records(topics: Topics, topic: str, partition: int | None) -> AsyncIterator[ConsumerRecord]:
    numbers = range(topics.partitions) if partition is None else [partition]
    with topics.connection.explained():
        async for page in log.read_all(topics.connection, {TopicPartition(topics[topic], n): None for n in numbers}):
            for record in page:
                yield record
