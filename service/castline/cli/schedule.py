"""`castline schedule`: programmes and advert breaks in, out, or away."""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import gateways, options
from castline.cli.outputs import printable, warn
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.messages.schedule_api import ScheduleEntry, ScheduleReceipt, TakenChannel
    from castline_client.schedule import ScheduleClient

LINES_SHOWN = 25
_PENDING = "The change is stored, and reports will have it once the archive has caught up."

Time = Annotated[str | None, typer.Option(help="With --list or --remove: seconds, or a date and time.")]


def schedule(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="XMLTV, or CSV of channel,start,end,title and kind.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(envvar="CASTLINE_ZONE", help="Of times without an offset, such as Europe/London.")
    ] = None,
    channel: Annotated[
        list[str] | None,
        typer.Option(help="A stream's name, or with FILE, ID=NAME for one of its channels. It may be repeated."),
    ] = None,
    show: Annotated[bool, typer.Option("--list", help="Print what is known, as CSV.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Forget a stretch of each --channel.")] = False,
    start: Time = None,
    end: Time = None,
    kind: Annotated[str | None, typer.Option(help="With --remove: only `programme`, or only `break`.")] = None,
    url: gateways.Url = None,
    data: options.StoredData = None,
    webhooks: options.WebhooksFile = None,
    database: options.Database = None,
    media: options.Media = None,
) -> None:
    """Say what was on: give programmes and advert breaks for reports, or correct them."""
    from castline.runtime.files import read_bytes
    from castline.transport.folder import existing

    if [file is not None, show, remove].count(True) != 1 or (file and (start or end)):
        raise CastlineError("give a FILE to send, or else --list or --remove, which take --start and --end")
    if remove and not channel:
        raise CastlineError("--remove needs to know from where; give --channel")
    if kind and not remove:
        raise CastlineError("--kind says what to remove; give it with --remove, or leave it out")
    if data and not file:
        existing(data)
    shown_in, content = zone or "UTC", read_bytes(file) if file else b""
    with gateways.site(url, data, database, media, webhooks=webhooks) as client:
        schedules = client.schedule()
        if file:
            _print_receipt(file, _sent(schedules, file, content, zone, channel or []), shown_in)
        elif show:
            _print_entries(schedules.entries(channel or [], start=start, end=end, zone=zone), shown_in)
        else:
            removal = schedules.remove(channel or [], start=start, end=end, zone=zone, kind=kind)
            typer.echo(f"Programmes and breaks removed or cut short: {removal.entries:,}.")
            if removal.pending:
                warn(_PENDING)


def _sent(
    client: "ScheduleClient", file: Path, content: bytes, zone: str | None, channels: list[str]
) -> "ScheduleReceipt":
    from castline_client import ApiError

    try:
        return client.send(content, zone=zone, channels=channels)
    except ApiError as error:
        if error.code not in ("invalid", "too_large"):
            raise
        raise CastlineError(printable(f"{file}: {error}")) from error


def _print_receipt(file: Path, receipt: "ScheduleReceipt", zone: str) -> None:
    for taken in receipt.channels:
        typer.echo(printable(_described(taken, zone)))
    if waiting := sum(not taken.has_stream for taken in receipt.channels):
        warn(f"Channels that match no stream yet: {waiting:,}. To give one to a stream, add --channel ID=NAME.")
    for row in receipt.left_out[:LINES_SHOWN]:
        warn(printable(f"{file}:{row.line}: {row.reason}"))
    if receipt.left_out_total:
        warn(f"Rows left out: {receipt.left_out_total:,}.")
    for note in receipt.notes + [_PENDING] * receipt.pending:
        warn(printable(note))


def _described(taken: "TakenChannel", zone: str) -> str:
    from castline.messages.times import written

    counts = (f"{n:,} {word}{'s' * (n != 1)}" for n, word in ((taken.programmes, "programme"), (taken.breaks, "break")))
    stretch = f"from {written(taken.covers[0][0], zone)} to {written(taken.covers[-1][1], zone)}"
    return f"{taken.channel}: {' and '.join(counts)}, {stretch}{'' if taken.has_stream else ' (no stream yet)'}"


def _print_entries(entries: Iterable["ScheduleEntry"], zone: str) -> None:
    from castline.messages import spreadsheet_text
    from castline.messages.times import written

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["channel", "start", "end", "title", "kind", "source"])
    for each in entries:
        times, source = (written(each.start, zone), written(each.end, zone)), "signal" if each.signalled else "schedule"
        writer.writerow(map(spreadsheet_text, (each.channel, *times, each.title or "", each.kind, source)))
