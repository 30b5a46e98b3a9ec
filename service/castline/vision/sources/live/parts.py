"""What a connection to a feed gives."""

from dataclasses import dataclass
from io import BytesIO

import av
from av.container import InputContainer

from castline.vision.sources.signals.sections import Copy
from castline.vision.sources.signals.signals import Marks

QUICK_START = {"analyzeduration": "500000"}
"""In microseconds. FFmpeg would otherwise study a transport stream for 5 s before it gives the first packet."""
NO_OTHER_INPUT = {"protocol_whitelist": "none"}
"""What comes through a pipe or in a segment must not lead to a file or another address."""


@dataclass(frozen=True)
class Part:
    """Video that one decoder can read: a whole connection, or one segment of a playlist."""

    container: InputContainer
    recorded: bool = False
    """It has an end and can wait for the worker, so none of it is shed."""
    date: float | None = None
    """The programme's own Unix time for the first picture, or in a recording its seconds from the start."""
    sound: InputContainer | None = None
    """The sound of about the same span, where it comes in segments of its own and was asked for."""
    raw: Copy | BytesIO | None = None
    """The container's bytes once more."""
    marks: Marks | None = None


class LostError(Exception):
    """The connection is of no more use. The text gives the cause, and nothing of the URL."""


def opened(file: object) -> InputContainer:
    return av.open(file, "r", options=QUICK_START | NO_OTHER_INPUT, metadata_errors="replace")


def refusal(status: int) -> LostError:
    return LostError(f"the server answered {status}; it may want a login, or `headers` such as Referer or Cookie")


def silence(seconds: float) -> LostError:
    return LostError(f"no video came for {seconds:g} s")
