"""`castline enrol`: photos, embeddings or attributes into the gallery."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from castline.cli import gateways, options
from castline.cli.outputs import printable, warn
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.messages.identities import Enrolment
    from castline.runtime.gallery_files import Item
    from castline_client import DirectoryClient

_RESULTS = {
    "changed": "imported",
    "unchanged": "unchanged",
    "pending": "stored for the directory to read",
    "confirm": "left out as doubtful",
    "refused": "left out",
}


def enrol(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="A folder of Name.jpg or Name/*.jpg; JSON lines of name, model and embedding; or a CSV of attributes.",
        ),
    ],
    watch: Annotated[bool, typer.Option(envvar="CASTLINE_WATCH", help="Raise an alert when they come on air.")] = False,
    force: Annotated[
        bool, typer.Option(envvar="CASTLINE_FORCE", help="Go by the names, even where a face disagrees with its name.")
    ] = False,
    url: gateways.Url = None,
    data: options.StoredData = None,
    models: options.Models = None,
    webhooks: options.WebhooksFile = None,
    database: options.Database = None,
    media: options.Media = None,
) -> None:
    """Put people in the gallery, so that every channel knows them by name."""
    from castline.runtime.files import read_bytes
    from castline.runtime.gallery_files import items_of, table_of

    items, table = items_of(path), table_of(path)
    if not ((first := list(islice(items, 1))) or table):
        raise CastlineError(f"{path}: is empty; give photos named after their people, or JSON lines")
    faces, rows = Counter[str](), Counter[str]()
    with gateways.site(url, data, database, media, models, webhooks) as client:
        directory = client.directory("castline enrol")
        faces.update(_enrolled(directory, chain(first, items), watch=watch, force=force))
        if table:
            rows.update(_imported(directory, table, read_bytes(table), watch=watch))
    for kind, counts in ("Faces", faces), ("Rows of attributes", rows):
        if counts:
            typer.echo(f"{kind}: {summary(counts)}")
    if not (faces | rows).keys() - {"confirm", "refused"}:
        raise CastlineError(f"{path}: nothing in it could be enrolled")


def summary(counts: Counter[str], words: dict[str, str] = _RESULTS) -> str:
    return ", ".join(f"{counts[result]:,} {word}" for result, word in words.items() if counts[result]) + "."


def _enrolled(directory: "DirectoryClient", items: Iterable["Item"], *, watch: bool, force: bool) -> Iterator[str]:
    """Each face goes by itself, so that a stranger among someone's photos is noticed."""
    places, faults = deque[str](), []

    def entries() -> Iterator[dict[str, Any]]:
        for item in items:
            if item.fault:
                warn(printable(f"{item.place}: {item.fault}"))
                faults.append("refused")
            else:
                places.append(item.place)
                faces = [] if item.face is None else [item.face]
                yield {"name": item.name, "faces": faces, "model": item.model, "watch": watch, "force": force}

    for outcome in directory.enrol_all(entries()):
        if (place := places.popleft()) and outcome.reason:
            warn(printable(f"{place}: {_explained(directory, outcome)}"))
        yield outcome.result
    yield from faults


def _explained(directory: "DirectoryClient", outcome: "Enrolment") -> str:
    if outcome.result != "confirm" or not outcome.identity:
        return outcome.bad_faces.get(0) or outcome.reason or ""
    known = directory.identity(outcome.identity).label
    return f"{outcome.reason} ({known}); correct the name, or give --force to enrol it as {outcome.name}"


def _imported(directory: "DirectoryClient", table: Path, content: bytes, *, watch: bool) -> Iterator[str]:
    from castline_client import ApiError

    try:
        outcomes = directory.import_attributes(content)
    except ApiError as error:
        if error.code not in ("invalid", "too_large"):
            raise
        raise CastlineError(f"{table}: {error}") from error
    for outcome in outcomes:
        if outcome.reason:
            warn(printable(f"{table}: {outcome.name}: {outcome.reason}"))
        elif watch and outcome.identity:
            directory.watch(outcome.identity)
        yield outcome.result
