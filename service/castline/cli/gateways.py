"""Gives a command a client: of a running gateway, or of a private one over a data folder."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options
from castline.errors import CastlineError

if TYPE_CHECKING:
    from castline_client import Client

TOKEN = "CASTLINE_TOKEN"
"""No option takes it, since anyone on the machine can read a command line."""
DEFAULT_URL = f"http://{options.HOST}:{options.PORT}"

Url = Annotated[
    str | None,
    typer.Option(envvar="CASTLINE_URL", help=f"A running gateway, by default {DEFAULT_URL}. Set {TOKEN} if it asks."),
]


@contextmanager
def connected(url: str | None) -> Iterator["Client"]:
    from castline_client import ApiError, Client

    try:
        with Client(url := url or DEFAULT_URL, os.environ.get(TOKEN)) as client:
            yield client
    except ApiError as error:
        if error.code == "unauthorized":
            raise CastlineError(f"{url} needs a token that it knows; set {TOKEN} to one's secret") from error
        raise


def is_remote(url: str | None, data: Path | None, database: str | None) -> bool:
    if url and data:
        raise CastlineError("both --url and --data are given, perhaps through the environment; choose one")
    return bool(url or not (data or database))


@contextmanager
def site(
    url: str | None,
    data: Path | None,
    database: str | None,
    media: str | None,
    models: Path | None = None,
    webhooks: Path | None = None,
) -> Iterator["Client"]:
    if is_remote(url, data, database):
        with connected(url) as client:
            yield client
        return
    if data is None:
        raise CastlineError("the gallery is not reached through --database alone; give --data too, or else --url")
    from castline.runtime.private_gateway import private_gateway
    from castline_client import Client

    keeping = options.keeping(database, media, math.inf, None, None, None)  # The service's retention is not known here.
    with (
        private_gateway(data, keeping, options.photo_reader(models), options.webhooks(webhooks)) as gateway,
        Client(*gateway) as client,
    ):
        yield client
