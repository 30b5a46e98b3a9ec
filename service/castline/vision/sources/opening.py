"""Opens a video file, or a recording's segment, at one programme."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from pathlib import Path

import av
from av.container import InputContainer

from castline.errors import CastlineError
from castline.vision.sources.programmes import Choice, chosen

Open = Callable[[], AbstractContextManager[tuple[InputContainer, Choice]]]


@contextmanager
def opened(video: Path | bytes, programme: int | str | None = None) -> Iterator[tuple[InputContainer, Choice]]:
    """Its errors give the cause and the remedy, and leave it to the caller to name the place."""
    with explained(), _container(video) as container:
        if not (choice := chosen(container, programme)):
            raise CastlineError("holds no video stream that can be decoded; give a video file")
        yield container, choice


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise CastlineError(
            f"cannot be read as video ({error.strerror}); "
            "give a whole, readable file in a format such as MP4, WebM or MPEG-TS"
        ) from error


def _container(video: Path | bytes) -> InputContainer:
    if isinstance(video, bytes):
        return av.open(BytesIO(video), "r", options={"format_whitelist": "mpegts,matroska"}, metadata_errors="replace")
    if not video.is_file():
        cause = "no such file" if not video.exists() else "a folder or a device, not a file"
        raise CastlineError(f"{cause}; give the path of a video file")
    # A playlist is a file too, and must not lead to the network.
    return av.open(str(video), options={"protocol_whitelist": "file"}, metadata_errors="replace")
