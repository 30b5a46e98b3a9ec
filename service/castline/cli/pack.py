"""`castline pack`: model packs for sites that cannot reach the hub."""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.video_options import Device, DeviceName

pack = typer.Typer(no_args_is_help=True, help="Fetch and check model packs.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The pack's folder.")]


@pack.command()
def fetch(folder: Folder) -> None:
    """Download the default pack into a folder, for --models on a machine without internet access."""
    from castline.vision import fetch_pack

    typer.echo(f"The pack {fetch_pack(folder).name} is in {folder}, and its hashes are right. Pass it with --models.")


@pack.command()
def check(folder: Folder, device: Device = DeviceName.AUTO) -> None:
    """Check a pack's hashes, and run both of its models once."""
    from castline.vision import Worker, load_pack

    worker = Worker(load_pack(folder), device.value)
    typer.echo(f"The pack {worker.model} is whole, and runs on {worker.device}.")
