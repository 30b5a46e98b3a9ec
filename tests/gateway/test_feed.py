import asyncio
import json
from contextlib import aclosing, asynccontextmanager

import pytest
from prometheus_client import REGISTRY

from castline.messages import parse_update
from tests.gateway.parts import Script


@asynccontextmanager
async def following(client, query="", **headers):
    """Yields a function that reads the next event with data, as a dictionary of its fields."""
    async with (
        client.stream("GET", f"/v1/casts/news/events?{query}", headers=headers) as response,
        aclosing(response.aiter_lines()) as lines,
    ):
        assert response.headers["content-type"].startswith("text/event-stream")

        async def read():
            fields = {}
            async for line in lines:
                if not line and "data" in fields:
                    return fields
                fields = fields | dict([line.split(": ", 1)]) if line else {}
            return None

        yield read


async def test_a_reader_gets_the_backlog_then_live_updates_without_a_gap(client, archive):
    script = Script()
    for second in range(400):
        script.show("p1", second, second + 1)
    expected = script.updates[5:]
    script.play(archive)
    async with following(client, "after=5&epoch=first") as read:
        assert [parse_update((await read())["data"]) for _ in expected] == expected
        Script("sport").show("p1", 0, 1).play(archive)
        await asyncio.to_thread(script.watch(400, 401).play, archive)
        assert (await read())["id"] == "first:1202"


async def test_without_a_place_a_reader_starts_now_and_last_event_id_outranks_the_query(client, archive):
    script = Script().show("p1", 0, 1).play(archive)
    async with following(client) as new, following(client, "after=0", **{"Last-Event-ID": "first:2"}) as resumed:
        script.watch(1, 2).play(archive)
        assert ((await new())["id"], (await resumed())["id"]) == ("first:5", "first:3")


@pytest.mark.parametrize(
    ("query", "reason"), [("after=1", "behind"), ("after=4&epoch=a%0Adata:%20b", "reset"), ("after=99", "reset")]
)
async def test_a_reader_that_cannot_go_on_is_told_to_resync(client, archive, query, reason):
    script = Script().show("p1", 0, 1)
    archive.apply([script.updates[0], *script.updates[2:]])
    async with following(client, query) as read:
        event = await read()
        assert (event["event"], json.loads(event["data"])) == ("resync", {"reason": reason, "epoch": "first", "seq": 4})
        assert await read() is None


async def test_a_reset_reaches_a_reader_that_is_following(client, archive):
    Script().play(archive)
    async with following(client) as read:
        Script(epoch="second").show("p1", 0, 1).play(archive)
        assert json.loads((await read())["data"]) == {"reason": "reset", "epoch": "second", "seq": 4}


async def test_a_reader_that_leaves_is_let_go(client, archive):
    Script().play(archive)
    async with following(client, "after=0") as read:
        await read()
        assert REGISTRY.get_sample_value("castline_gateway_readers") == 1
    await asyncio.sleep(0.5)
    assert REGISTRY.get_sample_value("castline_gateway_readers") == 0
