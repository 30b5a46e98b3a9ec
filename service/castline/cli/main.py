"""The `castline` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import gc
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from castline.cli.backup import backup
from castline.cli.cluster import cluster
from castline.cli.demo import demo
from castline.cli.enrol import enrol
from castline.cli.events import events
from castline.cli.gallery import gallery
from castline.cli.group import group
from castline.cli.identities import identities
from castline.cli.pack import pack
from castline.cli.replay import replay
from castline.cli.report import report
from castline.cli.reset import reset
from castline.cli.schedule import schedule
from castline.cli.serve import serve
from castline.cli.topics import topics
from castline.cli.watch import watch
from castline.cli.worker import worker
from castline.errors import CastlineError

# A traceback with local variables could print embeddings.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo,
    watch,
    replay,
    serve,
    worker,
    topics,
    enrol,
    identities,
    schedule,
    events,
    report,
    reset,
    backup,
    cluster,
    group,
):
    app.command()(command)
app.add_typer(gallery, name="gallery")
app.add_typer(pack, name="pack")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"castline {version('castline')}")
        raise typer.Exit


@app.callback()
def _castline(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Clusters faces by identity while video arrives: who is on air, since when and for how long."""


def main() -> None:
    # The engine's matrices are too small to gain from threads, which would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        app()
    except CastlineError as error:
        sys.exit(f"castline: {error}")
    finally:
        gc.freeze()  # Or the interpreter would walk every object of every module as it exits.
