"""Reads a cast's server-sent events, and resumes them after a lost connection."""

import time
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from castline.messages import Update, parse_update
from castline_client.http import ApiError, Http

RETRY_SECONDS = 1.0
PASSING = "unreachable", "unavailable", "not_found"
"""A gateway that restarts knows no cast until it has read the history."""


def updates(http: Http, path: str, epoch: str, after: int) -> Iterator[Update | None]:
    """None marks a quiet spell."""
    while True:
        try:
            for line in http.lines(f"{path}/events", epoch=epoch, after=after):
                if line == "event: resync":
                    raise ApiError("resync", "the cast was reset, or the reader fell behind; read its people again")
                if line.startswith("data: "):
                    after += 1  # Counted here, since a connection may break between an id and its data.
                    with suppress(ValidationError):  # A later release may add types.
                        yield parse_update(line.removeprefix("data: "))
                elif line.startswith(":"):
                    yield None
        except ApiError as error:
            if error.code not in PASSING:
                raise
        time.sleep(RETRY_SECONDS)
