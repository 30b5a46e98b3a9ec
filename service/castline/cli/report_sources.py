"""Where `castline report` gets its answers: from a running gateway, or from an archive itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from castline.cli import gateways
from castline.errors import CastlineError
from castline.messages.airtime import AirtimeQuery, AirtimeReport
from castline.messages.api import Selection

if TYPE_CHECKING:
    from castline.archive import Archive
    from castline_client import Client


class FromGateway:
    def __init__(self, client: "Client") -> None:
        self._client = client

    def of_cast(self, cast: str, form: str, selection: Selection) -> str:
        asked, reports = selection.model_dump(exclude_defaults=True), self._client.cast(cast)
        if form == "json":
            return reports.report(**asked).model_dump_json(indent=2) + "\n"
        return reports.captions(**asked) if form == "vtt" else reports.report_csv(**asked)

    def airtime(self, query: AirtimeQuery) -> AirtimeReport:
        return self._client.airtime(**query.model_dump())

    def airtime_file(self, form: str, query: AirtimeQuery) -> Iterator[bytes]:
        return self._client.export_airtime(form, **query.model_dump())

    def appearance_file(self, form: str, query: AirtimeQuery, rate: float) -> Iterator[bytes]:
        return self._client.export_appearances(form, rate=rate if form == "otio" else None, **query.model_dump())


class FromArchive:
    """It imports the gateway's writers only for a file, since they bring the whole web framework with them."""

    def __init__(self, archive: "Archive") -> None:
        self._archive = archive

    def of_cast(self, cast: str, form: str, selection: Selection) -> str:
        from castline.archive.queries import reports

        with self._archive.reading(cast) as reading:
            if form == "vtt":
                return reports.captions(reading, selection)
            found = reports.report(reading, selection)
        return reports.as_csv(found) if form == "csv" else found.model_dump_json(indent=2) + "\n"

    def airtime(self, query: AirtimeQuery) -> AirtimeReport:
        from castline.archive import reports

        with self._archive.network() as network:
            return reports.report(network, query)

    def airtime_file(self, form: str, query: AirtimeQuery) -> Iterator[bytes]:
        from castline.gateway.downloads import Downloads

        return Downloads(self._archive, None, gateways.DEFAULT_URL).report(form, query).parts

    def appearance_file(self, form: str, query: AirtimeQuery, rate: float) -> Iterator[bytes]:
        from castline.gateway.downloads import Downloads

        return Downloads(self._archive, None, gateways.DEFAULT_URL).appearances(form, query, rate).parts


Source = FromGateway | FromArchive


@contextmanager
def opened(
    cast: str | None, url: str | None, data: Path | None, database: str | None, media: str | None
) -> Iterator[Source]:
    if not (data or database):
        with gateways.connected(url) as client:
            yield FromGateway(client)
        return
    from castline.runtime.keeping import Keeping
    from castline.runtime.local import stored_archive

    with stored_archive(data, cast, Keeping(database=database, media=media)) as archive:
        if cast is not None and cast not in archive.heads():
            place = data or "the database"
            raise CastlineError(f"{place}: holds no cast {cast!r}; `castline events` shows what it holds")
        yield FromArchive(archive)
