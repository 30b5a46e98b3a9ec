"""Fetches what a feed on the web consists of, with its headers, within limits, and again after a passing failure."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import httpx2

from castline.vision.sources.live.address import Address
from castline.vision.sources.live.headers import for_any_host
from castline.vision.sources.live.parts import LostError, refusal

MAX_DOCUMENT_BYTES = 16 * 2**20
MAX_SEGMENT_BYTES = 256 * 2**20
FIRST_PAUSE = 0.25
BRIEFLY = 1
"""Seconds of retrying: enough for three tries."""
PEEK_BYTES = 4096


class PassingError(LostError):
    """The same request may well succeed in a moment."""


class MissingError(LostError):
    """The server has no such thing. In a live feed it may not have it yet."""


@dataclass(frozen=True)
class Fetched:
    url: str
    """After any redirect."""
    content: bytes
    asked: float
    """When the request began, on the monotonic clock."""


class Client:
    """Every failure is a `LostError`, whose text has nothing of a URL or a header."""

    def __init__(self, address: Address, patience: float, stopped: threading.Event) -> None:
        self._address = address
        self._stopped = stopped
        self._http = httpx2.Client(timeout=patience, follow_redirects=True, event_hooks={"request": [self._sign]})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def document(self, url: str) -> Fetched:
        """A playlist, a manifest or an index."""
        return self.fetch(url, limit=MAX_DOCUMENT_BYTES)

    def fetch(
        self,
        url: str,
        span: range | None = None,
        *,
        limit: int = MAX_SEGMENT_BYTES,
        persist: float = BRIEFLY,
        awaited: bool = False,
    ) -> Fetched:
        """Tries for `persist` seconds. What is `awaited` is asked for again even if the server says it has none."""
        deadline, pause = time.monotonic() + persist, FIRST_PAUSE
        while True:
            try:
                return self._once(url, span, limit)
            except (PassingError, MissingError) as error:
                hopeless = isinstance(error, MissingError) and not awaited
                if hopeless or time.monotonic() >= deadline or self._stopped.wait(pause):
                    raise
                pause = max(FIRST_PAUSE, min(2 * pause, deadline - time.monotonic()))

    def peek(self, url: str) -> tuple[str, bytes]:
        """The URL after any redirect, and the first bytes of what may have no end."""
        with self._response(url) as response:
            return str(response.url), next(response.iter_bytes(PEEK_BYTES), b"")

    def headers_for(self, url: str | httpx2.URL) -> dict[str, str]:
        return self._address.headers if self._is_home(httpx2.URL(url)) else for_any_host(self._address.headers)

    def _is_home(self, url: httpx2.URL) -> bool:
        """Whether it has the feed's own origin, or that origin's step up to HTTPS."""
        home = httpx2.URL(self._address.url)
        return (url.host, url.port) == (home.host, home.port) and url.scheme in (home.scheme, "https")

    def _sign(self, request: httpx2.Request) -> None:
        """Runs for each hop of a redirect too, which starts with the headers of the hop before."""
        for name, value in self._address.headers.items():
            if request.headers.get(name) == value:
                del request.headers[name]
        for name, value in self.headers_for(request.url).items():
            if name.lower() == "cookie" and "cookie" in request.headers:
                value = _cookies(given=value, set_by_server=request.headers["cookie"])
            request.headers[name] = value

    def _once(self, url: str, span: range | None, limit: int) -> Fetched:
        asked, content = time.monotonic(), bytearray()
        with self._response(url, span) as response:
            # A server that knows no ranges sends the whole file.
            unwanted = span.start if span and response.status_code != httpx2.codes.PARTIAL_CONTENT else 0
            for chunk in response.iter_bytes():
                content += chunk[unwanted:]
                unwanted = max(0, unwanted - len(chunk))
                if len(content) > limit:
                    raise LostError(f"a playlist, manifest or segment is over its limit of {limit >> 20} MiB")
                if self._stopped.is_set():
                    raise LostError("it was stopped")
                if span and len(content) > span.stop - span.start:
                    del content[len(span) :]
                    break
            return Fetched(str(response.url), bytes(content), asked)

    @contextmanager
    def _response(self, url: str, span: range | None = None) -> Iterator[httpx2.Response]:
        headers = {"Range": f"bytes={span.start}-{span.stop - 1}"} if span else {}
        try:
            with self._http.stream("GET", url, headers=headers) as response:
                if not response.is_success:
                    raise self._failure(response)
                yield response
        except httpx2.ConnectError:
            raise PassingError("no connection to the server; check its host, port and certificate") from None
        except (httpx2.TimeoutException, httpx2.NetworkError, httpx2.RemoteProtocolError) as error:
            raise PassingError(f"the server could not be read: {type(error).__name__}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:  # Their texts may quote the URL.
            raise LostError(f"the server could not be read: {type(error).__name__}") from None

    def _failure(self, response: httpx2.Response) -> LostError:
        status = response.status_code
        if status in (401, 403) and self.headers_for(response.url) != self._address.headers:
            return LostError(
                f"a server on another host answered {status}; of `headers`, it was sent only those that any host "
                "gets, such as Referer. If the feed's URL redirects there, give that URL instead"
            )
        if status in (401, 403):
            return refusal(status)
        kind = PassingError if status >= 500 or status in (408, 429) else MissingError if status == 404 else LostError
        return kind(f"the server answered {status}")


def _cookies(given: str, set_by_server: str) -> str:
    """One Cookie header. Where both have a name, the server's value is the newer."""
    pairs = [pair.strip() for pair in f"{given};{set_by_server}".split(";") if pair.strip()]
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs}.values())
