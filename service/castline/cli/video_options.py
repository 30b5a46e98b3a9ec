"""The options of the commands that run the worker."""

from enum import Enum
from typing import Annotated

import typer

SOURCES_HELP = "Video files, URLs of live feeds, or - for standard input. NAME=SOURCE names the stream."


class DeviceName(Enum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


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
