"""One gateway."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Self

from castline.messages import Shot
from castline.messages.api import Cast, Casts, Receipt, RefusedLine
from castline_client.airtime import AirtimeRequests
from castline_client.cast import CastClient
from castline_client.directory import DirectoryClient
from castline_client.http import ApiError, Http
from castline_client.schedule import ScheduleClient

BATCH_BYTES = 2**20


class Client(AirtimeRequests):
    def __init__(self, url: str = "http://127.0.0.1:8080", token: str | None = None) -> None:
        self._http = Http(url, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def send(self, shots: Iterable[Shot | dict[str, Any]]) -> Receipt:
        """Return once the shots are stored. A refusal's `line` counts the shots from 1. Sending again is safe."""
        sent, refused = 0, []
        for lines in _batches(shots):
            try:
                receipt = Receipt.model_validate_json(
                    self._http.request("POST", "/v1/shots", content=b"".join(lines)).content
                )
            except ApiError as error:
                if error.code != "invalid":
                    raise
                receipt = Receipt.model_validate_json(error.body)
            refused += [RefusedLine(line=sent + each.line, reason=each.reason) for each in receipt.refused]
            sent += len(lines)
        return Receipt(accepted=sent - len(refused), refused=refused)

    def casts(self) -> list[Cast]:
        return Casts.model_validate_json(self._http.get("/v1/casts").content).casts

    def download(self, url: str) -> bytes:
        """What a `thumbnail`, `frame`, `clip` or `picture` field points to."""
        if not url.startswith("/v1/"):  # The token must go to no other host.
            raise ValueError("this is no URL of the gateway; take one from a field such as `frame` or `clip`")
        return self._http.request("GET", url).content

    def cast(self, name: str, by: str | None = None) -> CastClient:
        """`by` signs its corrections, on a gateway without tokens."""
        return CastClient(self._http, name, by)

    def directory(self, by: str | None = None) -> DirectoryClient:
        """Identities across casts, the gallery and alerts."""
        return DirectoryClient(self._http, by)

    def schedule(self) -> ScheduleClient:
        """The programmes and advert breaks by which reports group and filter."""
        return ScheduleClient(self._http)


def _batches(shots: Iterable[Shot | dict[str, Any]]) -> Iterator[list[bytes]]:
    lines, size = [], 0
    for shot in shots:
        lines.append(f"{json.dumps(shot) if isinstance(shot, dict) else shot.to_json()}\n".encode())
        size += len(lines[-1])
        if size >= BATCH_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines
