"""The options of the commands that run the worker."""

from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline.runtime.watching.sources import Named


class DeviceName(Enum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE...",
        help="Video files, folders, URLs of live feeds, or - for standard input. NAME=SOURCE names the stream.",
    ),
]
SourcesFile = Annotated[
    Path | None,
    typer.Option(
        "--sources", envvar="CASTLINE_SOURCES", metavar="FILE", help="More sources, in TOML. Its changes are followed."
    ),
]
Programme = Annotated[
    str | None,
    typer.Option(
        envvar="CASTLINE_PROGRAMME", metavar="NUMBER|NAME", help="Which one of a multiplex to read, for each SOURCE."
    ),
]
Aired = Annotated[
    str | None,
    typer.Option(
        envvar="CASTLINE_AIRED", metavar="TIME", help="When one file was broadcast, such as 2025-03-01T18:00+01:00."
    ),
]
Device = Annotated[
    DeviceName,
    typer.Option(envvar="CASTLINE_DEVICE", help="Where the networks run. auto takes a GPU if torch finds one."),
]
Realtime = Annotated[
    bool, typer.Option("--realtime", envvar="CASTLINE_REALTIME", help="Play files no faster than they would be shown.")
]
Silence = Annotated[
    float,
    typer.Option(envvar="CASTLINE_SILENCE_SECONDS", min=0.5, max=3600, help="Reconnect a feed that is silent so long."),
]
SILENCE_SECONDS = 10.0
ReadNames = Annotated[bool, typer.Option(envvar="CASTLINE_READ_NAMES", help="Read the names that the picture prints.")]
TextModel = Annotated[
    Path | None,
    typer.Option(envvar="CASTLINE_TEXT_MODEL", metavar="FILE", help="A recogniser in ONNX, for another script."),
]


def given(sources: list[str] | None, programme: str | None, aired: str | None) -> "list[Named]":
    """The sources on the command line."""
    from castline.runtime.watching.sources import parsed, time_of_broadcast

    if programme and not sources:
        raise CastlineError("--programme is for the sources on the command line; in the file, give each its programme")
    found = parsed(sources or (), int(programme) if programme and programme.isdecimal() else programme or None)
    if aired is None:
        return found
    if not is_one_file(found):
        raise CastlineError("--aired belongs to one video file; for several, give each its aired in a --sources file")
    try:
        return [replace(found[0], aired=time_of_broadcast(aired))]
    except CastlineError as error:
        raise CastlineError(f"--aired {error}") from None


def is_one_file(sources: "list[Named]") -> bool:
    return len(sources) == 1 and not (sources[0].is_feed or sources[0].is_folder)
