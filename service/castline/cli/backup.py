"""`castline backup`: copies a data folder, which may be in use."""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli import options
from castline.errors import CastlineError


def backup(
    copy: Annotated[Path, typer.Argument(metavar="COPY", help="A new folder. Restore by giving it to --data.")],
    data: options.StoredData = None,
    database: options.Database = None,
) -> None:
    """Copy a data folder as it is at one moment, without stopping its writer."""
    from castline.runtime.backup import back_up

    if database:
        raise CastlineError("PostgreSQL has its own tools for this; back it up as docs/operations/runbook.md describes")
    if data is None:
        raise CastlineError("say which folder to copy, with --data DIR")
    back_up(data, copy)
    print(f"Copied {data} to {copy}. It holds faces, so keep it as safe as the folder itself.")
