"""Lists the programmes of a transport stream.

FFmpeg reads the tables (PAT, PMT and SDT) and keeps them current. PyAV shows them only in FFmpeg's printed
description of a container, so this reads that.
"""

import re
import threading
from dataclasses import dataclass
from typing import NamedTuple

import av.logging
from av.container import InputContainer

_CARRIERS = {"mpegts", "rtp", "rtsp"}
_HEADING = re.compile(r"^  (?:Program (\d+)|No Program).*", re.MULTILINE)
_NAME = re.compile(r"^ +service_name *: (.*)", re.MULTILINE)
# Only a stream that a PMT has named has a tag, as in "/ 0x001B". Strays may be printed under the last programme.
_STREAM = re.compile(r"^  Stream #0:(\d+).*?: (\w+): (\w+).* / 0x", re.MULTILINE)
_CUES = re.compile(r"^  Stream #0:(\d+).*?: (?:Data: scte_35|Unknown: none .* / 0x0086)", re.MULTILINE)
_describing = threading.Lock()


class Member(NamedTuple):
    """One of a programme's streams. PyAV lacks those that appeared after the container was opened."""

    position: int
    kind: str
    codec: str


@dataclass(frozen=True)
class Programme:
    number: int
    name: str | None
    """None until the SDT has come, and some streams have none."""
    members: tuple[Member, ...]
    """Empty until its PMT has come."""
    cues: tuple[int, ...] = ()
    """The positions of its streams of SCTE-35."""

    @property
    def videos(self) -> list[Member]:
        return [member for member in self.members if member.kind == "Video"]

    @property
    def sounds(self) -> list[Member]:
        return [member for member in self.members if member.kind == "Audio"]

    def __str__(self) -> str:
        return f"{self.number} {self.name!r}" if self.name else str(self.number)


def listed(container: InputContainer) -> list[Programme]:
    """By number, as far as the container has been read. Call it from the thread that reads."""
    if container.format.name not in _CARRIERS:
        return []
    _, *pieces = _HEADING.split(_description(container))
    sections = zip(pieces[::2], pieces[1::2], strict=True)
    return sorted((_programme(int(number), text) for number, text in sections if number), key=lambda each: each.number)


def _programme(number: int, text: str) -> Programme:
    name = _NAME.search(text)
    members = (Member(int(position), kind, codec) for position, kind, codec in _STREAM.findall(text))
    cues = tuple(map(int, _CUES.findall(text)))
    return Programme(number, (name[1].strip() or None) if name else None, tuple(members), cues)


def _description(container: InputContainer) -> str:
    """It is printed to FFmpeg's log, which is the whole process's. What other threads log meanwhile is dropped."""
    with _describing, av.logging.Capture(local=False):
        level, skips_repeats = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(av.logging.INFO)
        av.logging.set_skip_repeated(False)
        try:
            return str(container.dumps_format())  # type: ignore[attr-defined]  # PyAV's stubs omit it.
        finally:
            av.logging.set_skip_repeated(skips_repeats)
            av.logging.set_level(level or av.logging.PANIC)  # With None, PyAV trips over a line that is on its way.
            if not level:  # As silent as PyAV's default, and no decoder's thread waits for Python.
                av.logging.set_libav_level(av.logging.PANIC)
                av.logging.restore_default_callback()
