"""The options that several commands share."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from castline.gateway import PhotoReader
    from castline.runtime.keeping import Keeping
    from castline.runtime.webhooks import Webhooks

HOST, PORT = "127.0.0.1", 8080

Data = Annotated[
    Path | None,
    typer.Option(envvar="CASTLINE_DATA", metavar="DIR", help="Keep everything in this folder, and resume from it."),
]
StoredData = Annotated[Path | None, typer.Option(envvar="CASTLINE_DATA", metavar="DIR", help="The data folder.")]
Events = Annotated[
    Path | None, typer.Option(envvar="CASTLINE_EVENTS", metavar="FILE", help="Write this run's updates as JSON lines.")
]
Host = Annotated[str, typer.Option(envvar="CASTLINE_HOST", help="The address to serve on.")]
Port = Annotated[int, typer.Option(envvar="CASTLINE_PORT", help="The port to serve on; 0 picks a free one.")]
Strictness = Annotated[
    float,
    typer.Option(
        envvar="CASTLINE_STRICTNESS", help="From 0 to 1. Raise it if people are merged, and lower it if they are split."
    ),
]
Retention = Annotated[
    float,
    typer.Option(
        envvar="CASTLINE_RETENTION_DAYS", help="Forget people who are away so long, and passers-by after a third of it."
    ),
]
Models = Annotated[
    Path | None,
    typer.Option(
        envvar="CASTLINE_MODELS", metavar="DIR", help="A model pack. Without it, SFace comes from Hugging Face."
    ),
]
Cast = Annotated[
    str | None, typer.Option(envvar="CASTLINE_CAST", help="Share people among all sources, under this cast name.")
]
Tokens = Annotated[
    Path | None,
    typer.Option(
        envvar="CASTLINE_TOKENS", metavar="FILE", help="Who may read and write. Any --host but loopback needs it."
    ),
]
WebhooksFile = Annotated[
    Path | None, typer.Option("--webhooks", envvar="CASTLINE_WEBHOOKS", metavar="FILE", help="Where alerts are sent.")
]


def _is_a_confidence(value: float | None) -> float | None:
    if value is not None and not 0.5 <= value <= 1:
        raise typer.BadParameter("give a confidence from 0.5 to 1, such as 0.9; leave it out to accept no names")
    return value


AcceptNames = Annotated[
    float | None,
    typer.Option(
        envvar="CASTLINE_ACCEPT_NAMES",
        metavar="CONFIDENCE",
        callback=_is_a_confidence,
        help="Accept each name from the screen that is this sure, such as 0.9. It can be undone.",
    ),
]


def _archive_option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(envvar=f"CASTLINE_{name}", metavar=metavar, help=text, rich_help_panel="Archive")


Database = Annotated[
    str | None, _archive_option("DATABASE", "URL", "Keep the archive in PostgreSQL: postgresql://USER@HOST/NAME.")
]
UnusedDatabase = Annotated[
    str | None, _archive_option("DATABASE", "URL", "Taken so that every role can have the same options, and not used.")
]
Media = Annotated[str | None, _archive_option("MEDIA", "PLACE", "Keep pictures in this folder, or s3://BUCKET/PREFIX.")]
FaceDays = Annotated[float | None, _archive_option("FACE_DAYS", "DAYS", "Keep faces so long, not --retention-days.")]
RecordDays = Annotated[
    float | None, _archive_option("RECORD_DAYS", "DAYS", "Keep who was on air so long, not for ever.")
]
LogDays = Annotated[float | None, _archive_option("LOG_DAYS", "DAYS", "Keep the updates so long, not for ever.")]


def keeping(
    database: str | None,
    media: str | None,
    retention_days: float,
    face_days: float | None,
    record_days: float | None,
    log_days: float | None,
) -> "Keeping":
    from castline.archive import Retention
    from castline.runtime.keeping import Keeping

    days = {"face_days": face_days, "record_days": record_days, "log_days": log_days}
    given = {"face_days": retention_days} | {kind: value for kind, value in days.items() if value is not None}
    return Keeping(database=database, media=media, retention=Retention(**given))


def photo_reader(models: Path | None) -> Callable[[], "PhotoReader"]:
    """The models are loaded for the first photo, since most gateways never see one."""

    @cache
    def reader() -> "PhotoReader":
        from castline.vision import Worker, load_pack

        return Worker(load_pack(models))

    return reader


def webhooks(path: Path | None) -> "Webhooks":
    from castline.runtime.webhooks import Webhooks

    return Webhooks.read(path) if path else Webhooks()
