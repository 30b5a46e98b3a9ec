"""The whole service in this process: the real engine, an archive and a server on loopback."""

import asyncio
from contextlib import asynccontextmanager
from itertools import islice
from types import SimpleNamespace

from castline.gateway import create_app, serving
from castline.runtime.directory import directing
from castline.runtime.local import one_process
from castline.settings import Settings
from castline.simulator import Broadcast


def broadcast(count=80, stream="news", **options):
    return list(islice(Broadcast(stream, seed=1, **options), count))


@asynccontextmanager
async def service(shots=(), **options):
    with one_process(None, Settings()) as (transport, archive), directing(archive) as director:
        await asyncio.to_thread(transport.accept, shots)
        async with serving(create_app(archive, transport, probed=[transport], **options), "127.0.0.1", 0) as url:
            yield SimpleNamespace(url=url, archive=archive, send=transport.submit, director=director)
