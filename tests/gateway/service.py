"""The whole service in this process: the real engine, a view and a server on loopback."""

import asyncio
from contextlib import asynccontextmanager
from itertools import islice
from types import SimpleNamespace

from castline.cli.running import one_process
from castline.gateway import create_app, serving
from castline.settings import Settings
from castline.simulator import Broadcast


def broadcast(count=80, stream="news", **options):
    return list(islice(Broadcast(stream, seed=1, **options), count))


@asynccontextmanager
async def service(shots=(), **options):
    with one_process(None, Settings()) as (transport, view):
        await asyncio.to_thread(transport.accept, shots)
        async with serving(create_app(view, transport, probed=[transport], **options), "127.0.0.1", 0) as url:
            yield SimpleNamespace(url=url, view=view, send=transport.submit)
