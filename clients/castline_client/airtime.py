"""A gateway's airtime report, the appearances behind it, and both as files."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from castline.messages.airtime import AirtimeChoices, AirtimeReport, AirtimeRow, CountedAppearance
from castline_client.files import write_whole
from castline_client.http import Http

REPORT_FORMATS = "csv", "xlsx"
APPEARANCE_FORMATS = "csv", "parquet", "jsonl", "otio"


class AirtimeRequests:
    """A `query` is the route's own parameters, such as `start`, `end`, `zone`, `by`, `channel` or `adverts`."""

    _http: Http

    def airtime(self, **query: Any) -> AirtimeReport:
        return AirtimeReport.model_validate_json(self._http.get("/v1/airtime", **_asked(query)).content)

    def airtime_choices(self) -> AirtimeChoices:
        """The channels, attributes and programmes that a query can name."""
        return AirtimeChoices.model_validate_json(self._http.get("/v1/airtime/choices").content)

    def appearances(self, behind: AirtimeRow | None = None, **query: Any) -> Iterator[CountedAppearance]:
        """Those that a query counts, or those behind one row of a report. They are read as they are asked for."""
        query = parse_qs(behind.behind, keep_blank_values=True) | query if behind else query
        lines = self._http.lines("/v1/airtime/appearances.jsonl", **_asked(query))
        return map(CountedAppearance.model_validate_json, lines)

    def export_airtime(self, form: str, **query: Any) -> Iterator[bytes]:
        """The report as `csv` or `xlsx`, in parts."""
        return self._http.chunks(f"/v1/airtime.{_one_of(REPORT_FORMATS, form)}", **_asked(query))

    def export_appearances(self, form: str, **query: Any) -> Iterator[bytes]:
        """The appearances as `csv`, `parquet`, `jsonl` or `otio`, in parts."""
        return self._http.chunks(f"/v1/airtime/appearances.{_one_of(APPEARANCE_FORMATS, form)}", **_asked(query))

    def save_airtime(self, path: str | PathLike[str], **query: Any) -> None:
        """In the format of the path's suffix. The file appears only once it is whole."""
        write_whole(Path(path), self.export_airtime(Path(path).suffix[1:], **query))

    def save_appearances(self, path: str | PathLike[str], **query: Any) -> None:
        """In the format of the path's suffix. The file appears only once it is whole."""
        write_whole(Path(path), self.export_appearances(Path(path).suffix[1:], **query))


def _asked(query: dict[str, Any]) -> dict[str, Any]:
    if isinstance(attributes := query.get("attribute"), Mapping):
        query = query | {"attribute": [f"{key}={value}" for key, value in attributes.items()]}
    return query | {"by": ""} if query.get("by") in ([], ()) else query  # An empty list would not be sent.


def _one_of(formats: Sequence[str], form: str) -> str:
    if form.lower() not in formats:
        raise ValueError(f"this cannot be had as {form!r}; choose a format or a suffix from {', '.join(formats)}")
    return form.lower()
