"""Runs the app on a socket, as one task among others in the caller's event loop."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn
from fastapi import FastAPI

from castline.errors import CastlineError

GRACE_SECONDS = 2


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Leave the signals to the caller, who has more than a web server to stop."""
        return nullcontext()


@asynccontextmanager
async def serving(app: FastAPI, host: str, port: int) -> AsyncIterator[str]:
    """Serve an app of this package while the block runs, and yield its base URL. Port 0 picks a free port."""
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=2 * GRACE_SECONDS,
    )
    server = _Server(config)
    with _listen(host, port) as listener:
        async with app.router.lifespan_context(app):
            running = asyncio.create_task(server.serve([listener]))
            try:
                yield _url(listener)
            finally:
                server.should_exit = True
                await _drain(app, server, running)


async def _drain(app: FastAPI, server: _Server, running: asyncio.Task[None]) -> None:
    """Let the requests in flight finish, then cut off clients that have stopped reading or writing."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + GRACE_SECONDS
    while not running.done() and loop.time() < deadline:
        app.state.hang_up()  # Again and again, since a reader may connect until uvicorn next looks at its flag.
        await asyncio.wait([running], timeout=0.1)
    for connection in list(server.server_state.connections):
        connection.transport.abort()
    await running


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise CastlineError(f"there is no port {port}; give --port a number up to 65535, or 0 for any free one")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CastlineError(
                f"port {port} on {host} is in use; stop the program that holds it, or choose another with --port"
            ) from error
        raise CastlineError(
            f"cannot listen on port {port} of {host}: {error.strerror}; "
            "give an address of this machine, such as 127.0.0.1, and a port from 1024 up"
        ) from error
    # Connections inherit this. asyncio sets it only on sockets of its own making, and without it answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
