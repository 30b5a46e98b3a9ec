"""TLS and SASL/PLAIN in front of the test broker, which has neither."""

import asyncio
import struct
from contextlib import asynccontextmanager, suppress

API_VERSIONS, SASL_HANDSHAKE, SASL_AUTHENTICATE = 18, 17, 36
AUTHENTICATION_FAILED = 58


async def _frame(reader):
    return await reader.readexactly(int.from_bytes(await reader.readexactly(4)))


def _send(writer, frame):
    writer.write(len(frame).to_bytes(4) + frame)


def _with_sasl(versions):
    """An ApiVersions answer of version 0 that offers the two SASL requests."""
    known = {key: (low, high) for key, low, high in struct.iter_unpack(">hhh", versions[10:])}
    known |= {SASL_HANDSHAKE: (0, 1), SASL_AUTHENTICATE: (0, 0)}
    return versions[:6] + len(known).to_bytes(4) + b"".join(struct.pack(">hhh", key, *known[key]) for key in known)


async def _admit(client, to_client, broker, to_broker, credentials):
    while True:
        request = await _frame(client)
        kind, correlation = int.from_bytes(request[:2]), request[4:8]
        if kind == API_VERSIONS:
            _send(to_broker, request)
            _send(to_client, _with_sasl(await _frame(broker)))
        elif kind == SASL_HANDSHAKE:
            _send(to_client, correlation + struct.pack(">hih5s", 0, 1, 5, b"PLAIN"))
        else:
            admitted = kind == SASL_AUTHENTICATE and request.endswith(credentials)
            _send(to_client, correlation + struct.pack(">hhi", 0 if admitted else AUTHENTICATION_FAILED, -1, 0))
            return admitted


@asynccontextmanager
async def gatekeeper(broker_port, context, user, password):
    """Yield the port. The broker's answers name it too, or clients would go round it."""
    connections = set()

    async def relay(reader, writer):
        inner, outer = (b"127.0.0.1" + number.to_bytes(4) for number in (broker_port, port))
        try:
            while True:
                _send(writer, (await _frame(reader)).replace(inner, outer))
        finally:
            writer.close()

    async def serve(client, to_client):
        connections.add(asyncio.current_task())
        broker, to_broker = await asyncio.open_connection("127.0.0.1", broker_port)
        with suppress(EOFError, OSError):
            if await _admit(client, to_client, broker, to_broker, f"\0{user}\0{password}".encode()):
                await asyncio.gather(relay(client, to_broker), relay(broker, to_client), return_exceptions=True)
        for writer in to_client, to_broker:
            writer.close()
            with suppress(OSError):
                await writer.wait_closed()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as server:
        port = server.sockets[0].getsockname()[1]
        yield port
        await asyncio.gather(*connections)
