import asyncio

import pytest
from aiokafka.conn import AIOKafkaConnection

from castline.transport.kafka.connection import Connection


@pytest.mark.parametrize("kind", ["admin", "producer", "consumer"])
async def test_a_client_cancelled_at_any_moment_leaves_no_connection_open(broker, kind, monkeypatch):
    made, connect = [], AIOKafkaConnection.connect
    monkeypatch.setattr(AIOKafkaConnection, "connect", lambda self: made.append(self) or connect(self))

    async def use():
        async with getattr(Connection(hosts=broker.hosts), kind)():
            await asyncio.Future()

    for turns in range(1, 80):
        task = asyncio.create_task(use())
        for _ in range(turns):
            await asyncio.sleep(0.0001)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert not any(each.connected() for each in made), f"cancelled after {turns} turns"
    assert made
