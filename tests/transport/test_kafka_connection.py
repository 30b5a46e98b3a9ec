import asyncio
import uuid

import pytest
from aiokafka import AIOKafkaClient
from aiokafka.conn import AIOKafkaConnection

from castline.transport.kafka import Connection, checked_topics, create_topics


@pytest.fixture
def made(monkeypatch):
    """Every connection that a client opens."""
    made, connect = [], AIOKafkaConnection.connect
    monkeypatch.setattr(AIOKafkaConnection, "connect", lambda self: made.append(self) or connect(self))
    return made


@pytest.mark.parametrize("kind", ["admin", "producer", "consumer"])
async def test_a_client_cancelled_while_it_starts_leaves_no_connection_open(hosts, made, kind):
    async def use():
        async with getattr(Connection(hosts=hosts), kind)():
            await asyncio.Future()

    for turns in range(1, 30):
        task = asyncio.create_task(use())
        for _ in range(turns):
            await asyncio.sleep(0.0001)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert not any(each.connected() for each in made), f"cancelled after {turns} turns"
    assert made


async def test_a_client_cancelled_while_it_stops_leaves_no_connection_open(hosts, made):
    async def use():
        async with Connection(hosts=hosts).consumer() as consumer:
            await consumer.topics()
            asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(use())
    assert made
    assert not any(each.connected() for each in made)


async def test_a_role_starts_though_the_broker_that_it_asks_first_has_just_died(hosts, monkeypatch):
    connection = Connection(hosts=hosts, prefix=f"test-{uuid.uuid4().hex[:8]}")
    await create_topics(connection, 2)
    pick, dead = AIOKafkaClient.get_random_node, [99, 99]
    monkeypatch.setattr(AIOKafkaClient, "get_random_node", lambda client: dead.pop() if dead else pick(client))
    assert (await checked_topics(connection)).partitions == 2
    assert not dead
