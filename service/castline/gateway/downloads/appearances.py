"""Every appearance as a table for pandas, written a batch at a time."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from castline.gateway.downloads.cells import BOM, attribute_titles, dated
from castline.gateway.downloads.outbox import Outbox
from castline.messages import plain_name, spreadsheet_text
from castline.messages.airtime import CountedAppearance

TEXT_BATCH, PARQUET_BATCH = 2000, 20_000

_KINDS = {
    "id": "text",
    "identity": "text",
    "name": "text",
    "cast": "text",
    "person": "text",
    "channel": "text",
    "programme": "text",
    "start": "time",
    "end": "time",
    "seconds": "number",
    "still": "flag",
    "confidence": "number",
    "local_start": "wall clock",
    "stream_start": "number",
    "stream_end": "number",
    "frame": "text",
    "clip": "text",
}


class AppearanceTable:
    """The fixed columns, and then one for each attribute. They are settled before the first appearance is read."""

    def __init__(self, appearances: Iterable[CountedAppearance], attributes: Iterable[str], zone: ZoneInfo) -> None:
        self._appearances, self._zone = iter(appearances), zone
        self._attributes = attribute_titles(attributes, _KINDS)
        self._kinds = _KINDS | dict.fromkeys(self._attributes.values(), "text")

    def as_csv(self) -> Iterator[bytes]:
        """`start` and `end` are in UTC, since pandas does not parse a column whose offset changes."""
        head = BOM + _csv_lines([list(self._kinds)])
        for rows in self._batches(TEXT_BATCH):
            yield (head + _csv_lines(rows)).encode(errors="replace")
            head = ""
        if head:
            yield head.encode(errors="replace")

    def as_parquet(self, about: dict[str, str]) -> Iterator[bytes]:
        """The footer, without which no reader opens the file, is given out only if all went well."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        types = {
            "text": pa.string(),
            "number": pa.float64(),
            "flag": pa.bool_(),
            "time": pa.timestamp("ms", self._zone.key),
            "wall clock": pa.timestamp("ms"),
        }
        schema = pa.schema({title: types[kind] for title, kind in self._kinds.items()}, about)
        with pq.ParquetWriter(outbox := Outbox(), schema) as writer:
            for rows in self._batches(PARQUET_BATCH):
                writer.write_batch(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
                yield outbox.taken()
        yield outbox.taken()

    def _batches(self, size: int) -> Iterator[list[list[Any]]]:
        while rows := list(map(self._row, islice(self._appearances, size))):
            yield rows

    def _row(self, each: CountedAppearance) -> list[Any]:
        start = dated(each.start, UTC)
        cells = vars(each) | {
            "start": start,
            "end": start and dated(each.end, UTC),
            "local_start": start and start.astimezone(self._zone).replace(tzinfo=None),
            "stream_start": each.start,
            "stream_end": each.end,
        }
        attributes = {plain_name(key): value for key, value in each.attributes.items()}
        return [*(cells[title] for title in _KINDS), *map(attributes.get, self._attributes)]


def json_lines(appearances: Iterator[CountedAppearance]) -> Iterator[bytes]:
    while lines := [f"{each.model_dump_json()}\n" for each in islice(appearances, TEXT_BATCH)]:
        yield "".join(lines).encode()


def _csv_lines(rows: Iterable[Sequence[Any]]) -> str:
    csv.writer(text := io.StringIO()).writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(cell: Any) -> Any:
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "milliseconds")
    return spreadsheet_text(cell) if isinstance(cell, str) else cell
