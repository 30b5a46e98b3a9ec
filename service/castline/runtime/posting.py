"""One attempt to hand an alert to a webhook, as Standard Webhooks describes it."""

import asyncio
import base64
import hmac
import json
import os
import socket
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx2

from castline.messages.identities import Alert
from castline.runtime.webhooks import Webhook

ANSWER_SECONDS = 15.0
BODY_SECONDS, BODY_BYTES = 0.5, 2**16
IDLE_SECONDS = 4.0
"""Many servers close a connection after 5 idle seconds, and a request that crossed that would fail."""


class Failure(NamedTuple):
    reason: str
    """Fit for a log: it quotes neither the URL nor the receiver."""
    retry_after: float = 0.0
    """How many seconds the receiver asked us to wait."""


def new_client() -> httpx2.AsyncClient:
    # `post` bounds the whole exchange. A limit on each read would let a receiver trickle for ever.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=IDLE_SECONDS)
    return httpx2.AsyncClient(timeout=None, limits=limits, follow_redirects=False, headers={"user-agent": "Castline"})


async def post(client: httpx2.AsyncClient, webhook: Webhook, alert: Alert) -> Failure | None:
    """None if the receiver took it."""
    body, response = _body(alert), None
    try:
        async with (
            asyncio.timeout(ANSWER_SECONDS) as limit,
            client.stream("POST", webhook.url, content=body, headers=_headers(webhook, alert, body)) as response,
        ):
            limit.reschedule(asyncio.get_running_loop().time() + BODY_SECONDS)
            async for _ in response.aiter_raw():  # It means nothing, but only then can the connection be used again.
                if response.num_bytes_downloaded > BODY_BYTES:
                    break
    except Exception as error:  # Whatever a receiver provokes, it must not end the other deliveries.
        if response is None:
            return Failure(_reason(error))
    if response.is_success:
        return None
    remedy = "; redirects are not followed, so give the final URL" if response.is_redirect else ""
    return Failure(f"it answered {response.status_code}{remedy}", _seconds(response.headers.get("retry-after", "")))


def _body(alert: Alert) -> bytes:
    raised_at = datetime.fromtimestamp(alert.at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    event = {"type": "alert.raised", "timestamp": raised_at, "data": alert.model_dump(mode="json")}
    return json.dumps(event, separators=(",", ":")).encode()


def _headers(webhook: Webhook, alert: Alert, body: bytes) -> dict[str, str]:
    sent_at = str(int(time.time()))
    signature = hmac.digest(webhook.key, f"{alert.id}.{sent_at}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": alert.id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _seconds(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError, OverflowError):
        return float(int(retry_after))
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0.0


def _reason(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return f"it did not answer within {ANSWER_SECONDS:g} s"
    cause: BaseException | None = error
    while cause:
        match cause:
            case ssl.SSLCertVerificationError():
                return "its certificate is not trusted; name the authority's file in SSL_CERT_FILE"
            case ssl.SSLError():
                return "TLS failed"
            case socket.gaierror():
                return "its host name was not found"
            case OSError(errno=int(number)):
                return os.strerror(number).lower()
            case BaseExceptionGroup(exceptions=[first, *_]):  # One for each of the host's addresses.
                cause = first
            case _:
                cause = cause.__cause__ or cause.__context__
    return f"the exchange broke off ({type(error).__name__})"
