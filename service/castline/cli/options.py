"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
