"""A gateway's schedule: the programmes and advert breaks by which reports group and filter."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from castline.messages.api import MAX_PAGE
from castline.messages.schedule_api import ScheduleEntries, ScheduleEntry, ScheduleReceipt, ScheduleRemoval
from castline_client.http import Http

PATIENCE_SECONDS = 600.0
"""A large guide takes a while to read and to store."""
PACKED_FROM_BYTES = 2**20

Time = float | str | datetime | None
"""Seconds, or a date and time. Given no offset and no `zone`, a text is in UTC and a `datetime` is local."""


class ScheduleClient:
    def __init__(self, http: Http) -> None:
        self._http = http

    def send(
        self, file: bytes | Path, *, zone: str | None = None, channels: Mapping[str, str] | Sequence[str] = ()
    ) -> ScheduleReceipt:
        """Send XMLTV or CSV. `channels` gives streams' names by the file's ids, or each as `ID=CHANNEL`."""
        content = file if isinstance(file, bytes) else Path(file).read_bytes()
        if len(content) >= PACKED_FROM_BYTES and not content.startswith(b"\x1f\x8b"):
            content = gzip.compress(content, compresslevel=6)
        choices = list(map("=".join, channels.items())) if isinstance(channels, Mapping) else channels
        return ScheduleReceipt.model_validate_json(self._request("POST", choices, content, zone=zone))

    def entries(
        self, channels: Sequence[str] = (), *, start: Time = None, end: Time = None, zone: str | None = None
    ) -> Iterator[ScheduleEntry]:
        """Of these channels or of all, with the breaks that their streams signalled."""
        offset: int | None = 0
        while offset is not None:
            answer = self._request("GET", channels, start=start, end=end, zone=zone, offset=offset, limit=MAX_PAGE)
            yield from (page := ScheduleEntries.model_validate_json(answer)).entries
            offset = page.next_offset

    def remove(
        self,
        channels: Sequence[str],
        *,
        start: Time = None,
        end: Time = None,
        zone: str | None = None,
        kind: str | None = None,
    ) -> ScheduleRemoval:
        """Forget a stretch, or without one, all that schedules said of these channels."""
        answer = self._request("DELETE", channels, start=start, end=end, zone=zone, kind=kind)
        return ScheduleRemoval.model_validate_json(answer)

    def _request(self, method: str, channels: Sequence[str], content: bytes | None = None, **query: Any) -> bytes:
        written = datetime.isoformat if query["zone"] else datetime.timestamp
        query = {name: written(each) if isinstance(each, datetime) else each for name, each in query.items()}
        query = {name: each for name, each in query.items() if each is not None}
        query["channel"] = [channels] if isinstance(channels, str) else list(channels)
        return self._http.request(
            method, "/v1/schedule", params=query, content=content, timeout=PATIENCE_SECONDS
        ).content
