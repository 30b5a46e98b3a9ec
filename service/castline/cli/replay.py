"""`castline replay`: recorded shots through the online engine."""

import asyncio
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.cli.outputs import print_casts, warn
from castline.errors import CastlineError
from castline.settings import Settings

if TYPE_CHECKING:
    from castline.transport import Embedded

BATCH_BYTES = 2**20
SHOWN_IN_A_ROW = 25
"""So many bad lines in a row are reported one by one. More are a file of another kind."""


def replay(
    shots: Annotated[Path, typer.Argument(metavar="SHOTS.jsonl", help="Recorded shots, one JSON object a line.")],
    events: options.Events = None,
    data: options.Data = None,
    webhooks: options.WebhooksFile = None,
    accept_names: options.AcceptNames = None,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
    database: options.Database = None,
    media: options.Media = None,
    face_days: options.FaceDays = None,
    record_days: options.RecordDays = None,
    log_days: options.LogDays = None,
) -> None:
    """Run recorded shots through the online engine, and print the cast."""
    from castline.messages import numbered_lines, open_lines
    from castline.runtime.accepting import Acceptor
    from castline.runtime.directory import directing
    from castline.runtime.local import one_process

    settings = Settings(strictness=strictness, retention_days=retention_days)
    keeping = options.keeping(database, media, retention_days, face_days, record_days, log_days)
    receivers = options.webhooks(webhooks)
    with (
        open_lines(shots) as file,
        one_process(data, settings, events, shots, keeping=keeping) as (transport, archive),
        directing(archive, receivers) if data or webhooks else nullcontext() as director,
        asyncio.Runner() as runner,
    ):
        acceptor = Acceptor(archive, transport, accept_names)
        runner.run(acceptor.catch_up())  # It learns where the file's captions begin.
        accepted = sum(_accept(transport, shots, lines) for lines in _batches(numbered_lines(file)))
        settle = director.catch_up if director else bool
        settle()
        runner.run(acceptor.catch_up())
        settle()
        if accepted:
            print_casts(archive)
    if not accepted:
        raise CastlineError(f"{shots}: no line holds a shot that could be taken; give one JSON shot a line, in UTF-8")


def _batches(lines: Iterator[tuple[int, str]]) -> Iterator[dict[int, str]]:
    batch, size = {}, 0
    for number, line in lines:
        batch[number] = line
        size += len(line)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    yield batch


def _accept(transport: "Embedded", path: Path, lines: dict[int, str]) -> int:
    from castline.messages import parse_lines, parse_message

    messages, refusals = parse_lines(lines.items(), parse_message)
    verdicts = transport.accept(list(messages.values()))
    refusals |= {number: reason for number, reason in zip(messages, verdicts, strict=True) if reason}
    for refused, run in groupby(lines, refusals.__contains__):
        numbers = list(run) if refused else []
        for number in numbers[:SHOWN_IN_A_ROW]:
            warn(f"{path}:{number}: {refusals[number]}")
        if rest := numbers[SHOWN_IN_A_ROW:]:
            warn(f"{path}:{rest[0]}: every line from here to line {rest[-1]} is refused too")
    return len(lines) - len(refusals)
