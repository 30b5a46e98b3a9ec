"""Requests to a gateway, and the one error that they raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any

import httpx2
from pydantic import ValidationError

from castline.errors import CastlineError
from castline.messages.api import Problem

PATIENCE_SECONDS = 60.0


class ApiError(CastlineError):
    """`code` is the gateway's word for the fault, or `unreachable`."""

    def __init__(self, code: str, message: str, body: bytes = b"") -> None:
        super().__init__(message)
        self.code, self.body = code, body


class Http:
    def __init__(self, url: str, token: str | None) -> None:
        self._url = url = url if "://" in url else f"http://{url}"
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        with self._explained():
            self._session = httpx2.Client(base_url=url, headers=headers, timeout=PATIENCE_SECONDS)
        self.close = self._session.close

    def get(self, path: str, **query: Any) -> httpx2.Response:
        return self.request("GET", path, params=_parameters(query))

    def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        with self._explained():
            return self._checked(self._session.request(method, path, **options))

    def correct(self, path: str, request: dict[str, Any]) -> bytes:
        response = self.request("POST", path, json=request)
        if response.status_code == 202:
            raise ApiError("pending", f"correction {response.json()['id']} is stored, and will be completed by itself")
        return response.content

    def chunks(self, path: str, **query: Any) -> Iterator[bytes]:
        with self._streamed(path, query) as response:
            yield from response.iter_bytes()

    def lines(self, path: str, **query: Any) -> Iterator[str]:
        with self._streamed(path, query) as response:
            rest = ""
            for text in response.iter_text():  # Its own `iter_lines` also breaks at separators that a name may hold.
                *lines, rest = (rest + text).split("\n")
                yield from lines

    @contextmanager
    def _streamed(self, path: str, query: dict[str, Any]) -> Iterator[httpx2.Response]:
        with self._explained(), self._session.stream("GET", path, params=_parameters(query)) as response:
            self._checked(response)
            try:
                yield response
            except httpx2.TransportError as error:
                message = f"the answer of {self._url} broke off ({type(error).__name__}); see its log, and ask again"
                raise ApiError("unreachable", message) from error

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        if response.is_success:
            return response
        try:
            error = Problem.model_validate_json(response.read()).error
        except ValidationError:
            message = f"{self._url} answered {response.status_code}, not as Castline does; check the address"
            raise ApiError("unreachable", message) from None
        raise ApiError(error.code, error.message, response.content)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.TransportError, httpx2.InvalidURL) as error:
            message = f"cannot reach Castline at {self._url} ({type(error).__name__}); see that it serves there"
            raise ApiError("unreachable", message) from error


def _parameters(query: dict[str, Any]) -> dict[str, Any]:
    has_zone = query.get("zone") is not None
    return {name: _parameter(value, has_zone) for name, value in query.items() if value is not None}


def _parameter(value: Any, has_zone: bool) -> Any:
    """A time with no zone of its own is in the query's, or else in local time, as elsewhere in Python."""
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment.isoformat() if has_zone and moment.tzinfo is None else datetime.timestamp(moment)
    return sorted(value) if isinstance(value, set | frozenset) else value
