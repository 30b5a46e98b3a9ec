import asyncio
import signal
from urllib.parse import urlsplit

import httpx2
import pytest

from castline.errors import CastlineError
from castline.gateway import create_app, serving
from tests.gateway.parts import Script


async def test_a_port_that_cannot_be_had_is_named_with_the_remedy(client, archive, intake):
    for port, message in ((client.base_url.port, "is in use"), (70_000, "no port 70000")):
        with pytest.raises(CastlineError, match=f"{message}.*--port"):
            async with serving(create_app(archive, intake), "127.0.0.1", port):
                pass


async def test_stopping_ends_open_streams_cleanly_and_leaves_signals_and_logs_alone(archive, intake, caplog):
    Script().play(archive)
    handler = signal.getsignal(signal.SIGINT)
    async with httpx2.AsyncClient(trust_env=False) as client:
        async with serving(create_app(archive, intake), "127.0.0.1", 0) as url:
            stream = await client.send(client.build_request("GET", f"{url}/v1/casts/news/events"), stream=True)
            assert signal.getsignal(signal.SIGINT) is handler
        assert (await stream.aread()).startswith(b"retry:")
        with pytest.raises(httpx2.ConnectError):
            await client.get(url)
    assert caplog.records == []


async def test_a_client_that_stalls_cannot_keep_the_server_from_stopping(archive, intake, caplog):
    async with serving(create_app(archive, intake), "127.0.0.1", 0) as url:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        writer.write(b"POST /v1/shots HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
        assert b"100 Continue" in await reader.readuntil(b"\r\n\r\n")
    assert await reader.read() == b""
    writer.close()
    assert caplog.records == []


async def test_the_port_is_free_again_at_once(archive, intake):
    async with serving(create_app(archive, intake), "127.0.0.1", 0) as url:
        pass
    async with serving(create_app(archive, intake), "127.0.0.1", urlsplit(url).port) as again:
        assert again == url
