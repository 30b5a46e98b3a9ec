"""What a connection to a feed gives."""

from dataclasses import dataclass

from av.container import InputContainer


@dataclass(frozen=True)
class Part:
    """Video that one decoder can read: a whole connection, or one segment of a playlist."""

    container: InputContainer
    recorded: bool = False
    """It has an end and can wait for the worker, so none of it is shed."""
    date: float | None = None
    """The programme's own Unix time for the first picture."""
    sound: InputContainer | None = None
    """The sound of about the same span, where it comes in segments of its own and was asked for."""


class LostError(Exception):
    """The connection is of no more use. The text gives the cause, and nothing of the URL."""


def silence(seconds: float) -> LostError:
    return LostError(f"no video came for {seconds:g} s")
