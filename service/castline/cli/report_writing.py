"""Asks for a report, writes it, and says if its range was not watched."""

import sys
from collections.abc import Iterable
from pathlib import Path

from castline.cli.outputs import printable, warn
from castline.cli.report_query import checked
from castline.cli.report_range import TypedRange
from castline.cli.report_sources import Source
from castline.errors import CastlineError, InvalidError
from castline.messages.airtime import AirtimeQuery, AirtimeReport
from castline.messages.api import Selection
from castline.messages.times import written, zone_named
from castline.runtime.files import write_text
from castline_client import ApiError
from castline_client.files import write_whole


class Reporter:
    def __init__(self, source: Source, query: AirtimeQuery, out: Path | None) -> None:
        self._source, self._query, self._out = source, query, out

    def narrow(self, start: str | None, end: str | None, *, in_local_time: bool) -> None:
        """Take the range as it was typed."""
        zone = self._query.zone
        typed = TypedRange(start, end, None if in_local_time else zone_named(zone))
        first, last = edges = typed.resolved(self._coverage)
        self._query = checked(AirtimeQuery, **self._query.model_dump() | {"start": first, "end": last})
        if edges != typed.as_written():
            ends = (f"{word} {written(at, zone)}" for word, at in (("from", first), ("up to", last)) if at is not None)
            warn(f"Counting {' '.join(ends)}.")
        if edges != (None, None) and (covered := self._coverage(*edges)) and covered.outside:
            warn(printable(covered.statement[-1]))

    def write_of_cast(self, cast: str, form: str) -> None:
        asked = self._query.model_dump(include={"start", "end", "min_confidence"})
        text = self._source.of_cast(cast, form, Selection(stream=self._query.channel or None, **asked))
        if self._out:
            write_text(self._out, text)
        else:
            sys.stdout.write(text)

    def write_airtime(self, form: str) -> None:
        if form == "json":
            self._write([f"{self._source.airtime(self._query).model_dump_json(indent=2)}\n".encode()])
        elif form == "table":
            from castline.cli.report_table import table_lines

            self._write(f"{line}\n".encode() for line in table_lines(self._source.airtime(self._query)))
        else:
            self._write(self._source.airtime_file(form, self._query))

    def write_appearances(self, form: str, rate: float) -> None:
        self._write(self._source.appearance_file(form, self._query, rate))

    def _write(self, parts: Iterable[bytes]) -> None:
        if self._out:
            write_whole(self._out, parts)
        else:
            sys.stdout.buffer.writelines(parts)
            sys.stdout.buffer.flush()

    def _coverage(self, start: float | None, end: float | None) -> AirtimeReport | None:
        """None if it is refused. The report itself then says why, unless the gateway is of an earlier release."""
        asked = self._query.model_dump(include={"zone", "cast", "channel"})
        try:
            return self._source.airtime(checked(AirtimeQuery, by=[], start=start, end=end, **asked))
        except CastlineError as error:
            if isinstance(error, InvalidError) or (
                isinstance(error, ApiError) and error.code in ("invalid", "not_found")
            ):
                return None
            raise
