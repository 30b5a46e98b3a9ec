"""How to reach the brokers, and the clients that do."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from aiokafka import AIOKafkaClient, AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    IllegalOperation,
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    TopicAuthorizationFailedError,
    TransactionalIdAuthorizationFailed,
)
from aiokafka.helpers import create_ssl_context

from castline.errors import CastlineError
from castline.transport.kafka import mends

MAX_RECORD_BYTES = 8 * 2**20
"""With its key and framing, after compression. Hosted Kafka allows no more."""
BATCH_BYTES = 2**19
SASL_MECHANISMS = "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"
FETCH_WAIT_MS = 50
"""A broker holds one fetch for all of a client's partitions, so a drained partition may wait this long for the next."""
START_GRACE_SECONDS = 1
CLOSE_SECONDS = 5
REQUEST_SECONDS = 20
"""A broker that hangs holds a client up for so long. It must outlast a rebalance."""
DENIED = TopicAuthorizationFailedError, GroupAuthorizationFailedError, TransactionalIdAuthorizationFailed

mends.apply()


@dataclass(frozen=True, kw_only=True)
class Connection:
    hosts: str
    """`host:port`, or several with commas between."""
    prefix: str = "castline"
    """Starts the name of every topic, group and transaction."""
    tls: bool = False
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    sasl: str | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?", host) for host in self._servers):
            raise CastlineError("--kafka takes HOST:PORT, or several with commas between, with no scheme or password")
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,200}", self.prefix):
            raise CastlineError(f"{self.prefix!r} cannot start a topic's name; use letters, digits, '.', '_' and '-'")
        if self.sasl and self.sasl.upper() not in SASL_MECHANISMS:
            raise CastlineError(f"there is no SASL mechanism {self.sasl!r}; choose from {', '.join(SASL_MECHANISMS)}")
        if len({bool(self.sasl), bool(self.user), bool(self.password)}) > 1:
            raise CastlineError("SASL needs --kafka-sasl, --kafka-user and CASTLINE_KAFKA_PASSWORD; set all three")

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        client = AIOKafkaAdminClient(**self._options)
        async with _running(client.start, client.close, client._client):
            yield client

    @asynccontextmanager
    async def producer(self, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
        client = AIOKafkaProducer(
            enable_idempotence=True,
            max_batch_size=BATCH_BYTES,
            **self._options | options,
        )
        async with _running(client.start, client.stop, client.client):
            yield client

    @asynccontextmanager
    async def consumer(self, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
        defaults = {"auto_offset_reset": "earliest", "fetch_max_wait_ms": FETCH_WAIT_MS}
        client = AIOKafkaConsumer(
            isolation_level="read_committed", enable_auto_commit=False, **self._options | defaults | options
        )
        async with _running(client.start, client.stop, client._client):
            yield client

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the client's errors into ones that name a remedy."""
        try:
            yield
        except KafkaError as error:
            raise CastlineError(self.explanation(error)) from error

    def explanation(self, error: BaseException) -> str:
        if type(error) is KafkaError and error.__cause__:  # A producer hides the cause behind "Unexpected error".
            error = error.__cause__
        if isinstance(error, KafkaConnectionError):
            return f"cannot reach Kafka at {self.hosts}; see that it runs, and that the TLS and SASL settings fit it"
        if isinstance(error, TimeoutError | KafkaTimeoutError):
            return f"Kafka at {self.hosts} does not answer; see that it runs"
        if isinstance(error, IllegalOperation):  # What a producer says if it has failed between two calls.
            return f"Kafka at {self.hosts} ended the transaction, as it does when another clusterer takes over"
        if isinstance(error, DENIED):
            user = f"user {self.user!r}" if self.user else "this client"
            remedy = "grant its role's ACLs from docs/operations/kafka.md"
            return f"Kafka at {self.hosts} denies {user} a right: {error}; {remedy}"
        return f"Kafka at {self.hosts}: {error}; see the brokers' logs"

    @property
    def _servers(self) -> list[str]:
        return [host.strip() for host in self.hosts.split(",")]

    @cached_property
    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"bootstrap_servers": self._servers, "client_id": "castline"}
        options["request_timeout_ms"] = 1000 * REQUEST_SECONDS
        if self.tls or self.ca or self.cert or self.key:
            options |= {"security_protocol": "SSL", "ssl_context": self._tls_context()}
        if self.sasl:
            options |= {
                "security_protocol": "SASL_SSL" if "ssl_context" in options else "SASL_PLAINTEXT",
                "sasl_mechanism": self.sasl.upper(),
                "sasl_plain_username": self.user,
                "sasl_plain_password": self.password,
            }
        return options

    def _tls_context(self) -> ssl.SSLContext:
        try:
            context: ssl.SSLContext = create_ssl_context(cafile=self.ca, certfile=self.cert, keyfile=self.key)
        except OSError as error:
            files = ", ".join(str(path) for path in (self.ca, self.cert, self.key) if path)
            raise CastlineError(f"{files}: {error.strerror}; give readable files in PEM format") from error
        return context


@asynccontextmanager
async def _running(
    start: Callable[[], Awaitable[None]], stop: Callable[[], Awaitable[None]], network: AIOKafkaClient
) -> AsyncIterator[None]:
    starting = asyncio.ensure_future(start())
    try:
        await asyncio.shield(starting)
        yield
    finally:
        try:
            # A client cancelled while it starts leaves a connection open, so it gets a moment to finish.
            with suppress(Exception):
                async with asyncio.timeout(START_GRACE_SECONDS):
                    await starting
            # A client waits for ever to flush to a broker that is gone, and raises again what ended it.
            with suppress(TimeoutError, KafkaError):
                await asyncio.wait_for(stop(), CLOSE_SECONDS)
        finally:
            # Closing its connections is a client's last step, which a stop that is cut short never reaches.
            await asyncio.wait([asyncio.create_task(network.close())], timeout=CLOSE_SECONDS)
