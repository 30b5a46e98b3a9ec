"""`castline report`: screen time or name captions, from a running gateway or an archive."""

import sys
from datetime import datetime
from enum import StrEnum
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

import typer

from castline.cli import gateways, options
from castline.errors import CastlineError
from castline.runtime.files import write_text


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    VTT = "vtt"


def _moment(text: str) -> float:
    try:
        return reduce(lambda minutes, seconds: 60 * minutes + seconds, map(float, text.split(":")))
    except ValueError:
        try:
            return datetime.fromisoformat(text).timestamp()
        except ValueError:
            raise typer.BadParameter(
                "give seconds, a position such as 12:30, or a time such as 2026-03-01T18:00Z"
            ) from None


def _moment_option(name: str, text: str) -> Any:
    return typer.Option(envvar=f"CASTLINE_{name}", parser=_moment, metavar="TIME", help=text)


def report(
    cast: Annotated[str, typer.Argument(help="The cast's name.")],
    form: Annotated[
        Format | None,
        typer.Option(
            "--format", envvar="CASTLINE_FORMAT", case_sensitive=False, help="By default that of --out, or csv."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(envvar="CASTLINE_OUT", metavar="FILE", help="Write it here.")] = None,
    start: Annotated[float | None, _moment_option("START", "Seconds, 12:30, or an ISO time.")] = None,
    end: Annotated[float | None, _moment_option("END", "Likewise.")] = None,
    stream: Annotated[str | None, typer.Option(envvar="CASTLINE_STREAM", help="Count only this stream.")] = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(
            envvar="CASTLINE_MIN_CONFIDENCE", min=0, max=1, help="Count only appearances with at least this confidence."
        ),
    ] = None,
    url: gateways.Url = None,
    data: options.StoredData = None,
    database: options.Database = None,
) -> None:
    """Print screen time and feed gaps as CSV or JSON, or name captions as WebVTT."""
    suffix = out.suffix.lower()[1:] if out else ""
    form = form or (Format(suffix) if suffix in list(Format) else Format.CSV)
    asked = {"start": start, "end": end, "stream": stream}
    asked |= {"min_confidence": min_confidence} if min_confidence else {}
    text = (
        _from_archive(data, database, cast, form, asked) if data or database else _from_gateway(url, cast, form, asked)
    )
    if out:
        write_text(out, text)
    else:
        sys.stdout.write(text)


def _from_gateway(url: str | None, cast: str, form: Format, asked: dict[str, Any]) -> str:
    with gateways.connected(url) as client:
        if form is Format.JSON:
            return client.cast(cast).report(**asked).model_dump_json(indent=2) + "\n"
        return client.cast(cast).captions(**asked) if form is Format.VTT else client.cast(cast).report_csv(**asked)


def _from_archive(data: Path | None, database: str | None, cast: str, form: Format, asked: dict[str, Any]) -> str:
    from pydantic import ValidationError

    from castline.archive.queries import reports
    from castline.messages.api import Selection
    from castline.runtime.keeping import Keeping
    from castline.runtime.local import stored_archive

    try:
        selection = Selection(**asked)
    except ValidationError as error:
        raise CastlineError(
            f"{error.errors()[0]['msg'].removeprefix('Value error, ')}; correct --start, --end or --min-confidence"
        ) from None
    with stored_archive(data, cast, Keeping(database=database)) as archive:
        if cast not in archive.heads():
            place = data or "the database"
            raise CastlineError(f"{place}: holds no cast {cast!r}; `castline events` shows what it holds")
        with archive.reading(cast) as reading:
            if form is Format.VTT:
                return reports.captions(reading, selection)
            found = reports.report(reading, selection)
    return reports.as_csv(found) if form is Format.CSV else found.model_dump_json(indent=2) + "\n"
