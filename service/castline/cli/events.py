"""`castline events`: the updates that a data folder holds."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def events(
    data: Annotated[Path, typer.Option(envvar="CASTLINE_DATA", metavar="DIR", help="The data folder.")],
    cast: Annotated[str | None, typer.Option(envvar="CASTLINE_CAST", help="Only this cast's updates.")] = None,
) -> None:
    """Print the stored updates as JSON lines."""
    from castline.transport import stored_updates

    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in stored_updates(data, cast))
