"""`castline report`: the airtime report and its appearances, or one cast's screen time and name captions."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from castline.cli import gateways, options
from castline.cli.suffixes import format_of
from castline.errors import CastlineError


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    VTT = "vtt"
    XLSX = "xlsx"
    TABLE = "table"
    PARQUET = "parquet"
    JSONL = "jsonl"
    OTIO = "otio"


_OF_A_CAST = None, Format.CSV, Format.JSON, Format.VTT
_ONLY_OF_APPEARANCES = Format.PARQUET, Format.JSONL, Format.OTIO


def _is_typed(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def _unsplit(context: typer.Context, option: typer.CallbackParam, values: list[str] | None) -> list[str] | None:
    """A variable holds one value. Typer would take `BBC One` for two."""
    return [os.environ[str(option.envvar)]] if values and not _is_typed(context, str(option.name)) else values


def _airtime_option(name: str, text: str, **more: Any) -> Any:
    return typer.Option(envvar=f"CASTLINE_{name}", help=text, rich_help_panel="Airtime report", **more)


def _list_option(name: str, metavar: str, text: str) -> Any:
    return _airtime_option(name, text, metavar=metavar, callback=_unsplit)


def report(
    context: typer.Context,
    cast: Annotated[str | None, typer.Argument(metavar="[CAST]", help="Count only this cast.")] = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", envvar="CASTLINE_FORMAT", case_sensitive=False, help="By default that of --out."),
    ] = None,
    out: Annotated[Path | None, typer.Option(envvar="CASTLINE_OUT", metavar="FILE", help="Write it here.")] = None,
    start: Annotated[
        str | None,
        typer.Option(
            envvar="CASTLINE_START",
            metavar="TIME",
            help="An ISO time, seconds, or 08:35: a time of day on a live cast, and a position in a file.",
        ),
    ] = None,
    end: Annotated[str | None, typer.Option(envvar="CASTLINE_END", metavar="TIME", help="Likewise.")] = None,
    stream: Annotated[
        list[str] | None,
        typer.Option(
            envvar="CASTLINE_STREAM",
            metavar="NAME",
            callback=_unsplit,
            help="Count only this stream. Repeat it for several.",
        ),
    ] = None,
    min_confidence: Annotated[
        float,
        typer.Option(
            envvar="CASTLINE_MIN_CONFIDENCE", min=0, max=1, help="Count only appearances with at least this confidence."
        ),
    ] = 0,
    by: Annotated[
        list[str] | None,
        _list_option("BY", "LIST", "Any of person, channel, programme, hour, day and attributes, as in party,day."),
    ] = None,
    zone: Annotated[
        str | None, _airtime_option("ZONE", "Such as Europe/Paris. By default this machine's.", metavar="NAME")
    ] = None,
    channel: Annotated[list[str] | None, _list_option("CHANNEL", "NAME", "Count only these channels.")] = None,
    person: Annotated[list[str] | None, _list_option("PERSON", "NAME|ID", "Count only these people.")] = None,
    programme: Annotated[  # CASTLINE_PROGRAMME chooses a programme of a multiplex.
        list[str] | None, _list_option("REPORT_PROGRAMME", "TITLE", "Count only these programmes of the schedule.")
    ] = None,
    attribute: Annotated[
        list[str] | None, _list_option("ATTRIBUTE", "KEY=VALUE", "Count only people with this, as in party=Green.")
    ] = None,
    adverts: Annotated[bool, _airtime_option("ADVERTS", "Count advert breaks.")] = True,
    stills: Annotated[bool, _airtime_option("STILLS", "Count photographs, posters and graphics.")] = True,
    appearances: Annotated[
        bool,
        typer.Option("--appearances", envvar="CASTLINE_APPEARANCES", help="List every appearance, not the totals."),
    ] = False,
    rate: Annotated[float, _airtime_option("RATE", "A timeline's frames a second.", min=1, max=240)] = 25,
    url: gateways.Url = None,
    data: options.StoredData = None,
    database: options.Database = None,
    media: options.Media = None,
) -> None:
    """Report airtime over any channels and range, as a table or a file.

    With a CAST and no option of the airtime report, it gives that cast's screen time and gaps, or its name captions.
    """
    from castline.cli import report_query, report_sources
    from castline.cli.report_writing import Reporter
    from castline.messages.airtime import AirtimeQuery

    chosen = format_of(out, list(Format), form)
    appearances |= chosen in _ONLY_OF_APPEARANCES
    # A zone that is set for every command must not change which report this is.
    asks_for_airtime = any([by, channel, person, programme, attribute, appearances, not adverts, not stills])
    of_cast = cast if chosen in _OF_A_CAST and not asks_for_airtime else None
    if chosen != Format.VTT and _is_typed(context, "zone"):
        of_cast = None
    chosen = _fitting(chosen, out, of_cast=of_cast is not None, of_appearances=appearances)
    query = report_query.checked(
        AirtimeQuery,
        zone=zone or _local_zone(),
        cast=[] if cast is None else [cast],
        channel=[*(stream or ()), *(channel or ())],
        by=[word for each in by or ["person"] for word in each.split(",")],
        person=person or [],
        programme=programme or [],
        attribute=attribute or [],
        adverts=adverts,
        stills=stills,
        min_confidence=min_confidence,
    )
    with report_sources.opened(cast, url, data, database, None if of_cast else media) as source:
        reporter = Reporter(source, query, out)
        reporter.narrow(start, end, in_local_time=not zone)
        if of_cast is not None:
            reporter.write_of_cast(of_cast, chosen)
        elif appearances:
            reporter.write_appearances(chosen, rate)
        else:
            reporter.write_airtime(chosen)


def _fitting(form: str | None, out: Path | None, *, of_cast: bool, of_appearances: bool) -> str:
    """The format to write, which must suit both what is asked for and where it goes."""
    to_terminal = out is None and sys.stdout.isatty()
    if form is None:
        return Format.TABLE if to_terminal and not (of_cast or of_appearances) else Format.CSV
    if of_appearances and form not in (Format.CSV, *_ONLY_OF_APPEARANCES):
        raise CastlineError(f"appearances are not written as {form}; choose csv, parquet, jsonl or otio")
    if form == Format.VTT and not of_cast:
        raise CastlineError("captions are of one cast; name it, and leave out the options of the airtime report")
    if to_terminal and form in (Format.XLSX, Format.PARQUET):
        raise CastlineError(f"a terminal cannot show {form}; give --out FILE.{form}")
    return form


def _local_zone() -> str:
    """UTC if this machine's zone has no name that Castline knows."""
    from tzlocal import get_localzone_name

    from castline.messages.times import zone_named

    try:
        return zone_named(get_localzone_name() or "UTC").key
    except (LookupError, ValueError):
        return "UTC"
