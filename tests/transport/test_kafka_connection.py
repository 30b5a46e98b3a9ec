import asyncio

import pytest
from aiokafka.conn import AIOKafkaConnection

from castline.transport.kafka.connection import Connection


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
