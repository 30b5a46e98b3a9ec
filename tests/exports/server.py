import asyncio
import threading
from contextlib import contextmanager

from castline.gateway import create_app, serving
from tests.gateway.parts import MemoryIntake


@contextmanager
def served(archive, **options):
    """A real server on loopback, in a thread of its own."""
    loop = asyncio.new_event_loop()
    server = serving(create_app(archive, MemoryIntake(), **options), "127.0.0.1", 0)
    (thread := threading.Thread(target=loop.run_forever)).start()
    try:
        yield asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(server.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
