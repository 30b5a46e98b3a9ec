"""Reads who speaks when from a WebVTT or SRT file, and tags shots with their names."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import numpy as np

from castline.errors import CastlineError, MessageError
from castline.messages import Shot
from castline.messages.speech import Speech, tagged
from castline.speakers import speakers_in

__all__ = ["Captions", "Speech"]

MAX_BYTES = 16 * 2**20
MAX_WARNINGS = 20

_TIME = r"(?:(\d{1,7}):)?([0-5]?\d):([0-5]?\d(?:[.,]\d{1,9})?)"
_TIMING = re.compile(rf"{_TIME}\s*-{{1,2}}>\s*{_TIME}(?:\s|$)")
_OFFSET = re.compile(rf"([-+]?)(?:{_TIME}(?:[:;]00)?|(\d{{1,10}}(?:[.,]\d{{1,9}})?))")
_MEANT_AS_TIMING = re.compile(r"-?\d+:\d+[:.,].*>|.*-->\s*\d+:|\d+:[\d:.,]+\W+\d+:\d+:")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")

log = logging.getLogger(__name__)


class Captions:
    """Who speaks when, in one video."""

    def __init__(self, speeches: Iterable[Speech]) -> None:
        self.speeches = sorted(speeches, key=lambda speech: speech.start)
        self._starts = np.array([speech.start for speech in self.speeches])
        self._ends = np.array([speech.end for speech in self.speeches])

    @classmethod
    def read(cls, path: Path, offset: str | None = None) -> Self:
        """A bad cue is logged and left out. A file that is of no use raises a `CastlineError`.

        `offset` is the time that the cues give the video's first frame, such as `10:00:00` or `-2.5`.
        """
        origin, lines = _offset(offset or "0"), _lines(path)
        cues = list(_cues(lines))
        speeches: list[Speech] = []
        problems = []
        for number, timing, text in cues:
            try:
                speeches += _speeches(timing, text)
            except MessageError as error:
                problems.append(f"{path}:{number}: {error}")
        if not cues and not lines[0].startswith("WEBVTT"):
            raise CastlineError(f"{path}: holds no cue; give a WebVTT or SRT file, saved as UTF-8")
        if cues and not speeches:
            remedy = "write names as `<v Name>`, `NAME:` or `[Name]` before the words"
            raise CastlineError(problems[0] if problems else f"{path}: no cue names a speaker; {remedy}")
        for problem in problems[:MAX_WARNINGS]:
            log.warning("%s", problem)
        if len(problems) > MAX_WARNINGS:
            log.warning("%s: %d more cues are left out", path, len(problems) - MAX_WARNINGS)
        return cls(Speech(start - origin, end - origin, speaker) for start, end, speaker in speeches)

    def unheard(self, duration: float) -> str | None:
        """What to tell the user, if no cue falls within a video of so many seconds."""
        if not self.speeches or ((self._starts < duration) & (self._ends > 0)).any():
            return None
        first, last = _clock(self._starts[0]), _clock(self._ends.max())
        return (
            f"no cue falls within the video: the captions run from {first} to {last}, and the video ends at "
            f"{_clock(duration)}; give their time at its first frame, as in --captions-offset 10:00:00"
        )

    def tagged(self, shot: Shot) -> Shot:
        """The shot with the names of those who speak during it, after its own tags."""
        rows = np.flatnonzero((self._starts < shot.end) & (self._ends > shot.start))
        return tagged(shot, (self.speeches[row].speaker for row in rows))


def _lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give the path of a readable WebVTT or SRT file") from error
    if len(content) > MAX_BYTES:
        raise CastlineError(f"{path}: is over {MAX_BYTES >> 20} MiB; give the captions of this video alone")
    return [line.decode("utf-8-sig", "replace").strip() for line in content.splitlines()] or [""]


def _cues(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each cue's line number, timing and text. Blank lines do not end one, since real files lack or double them."""
    timings = [row for row, line in enumerate(lines) if _MEANT_AS_TIMING.match(line[:100])]
    for row, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        body = lines[row + 1 : following]
        if following < len(lines) and body and (body[-1].isdigit() or (len(body) > 2 and not body[-2])):
            body.pop()  # The next cue's number or id.
        comments = (at for at in range(1, len(body)) if not body[at - 1] and _NO_CUE.match(body[at]))
        yield row + 1, lines[row], "\n".join(body[: next(comments, None)])


def _speeches(timing: str, text: str) -> list[Speech]:
    if not (times := _TIMING.match(timing)):
        raise MessageError(f"cannot read the times {timing[:60]!r}; write them as 00:01:02.500 --> 00:01:04.000")
    start, end = _seconds(*times.group(1, 2, 3)), _seconds(*times.group(4, 5, 6))
    if end < start:
        raise MessageError(f"the cue ends at {end:g} s, before its start at {start:g} s; swap or correct the two times")
    speakers = speakers_in(text)
    if garbled := [speaker for speaker in speakers if "\ufffd" in speaker]:
        raise MessageError(f"the name {garbled[0]!r} is not in UTF-8; save the file as UTF-8")
    return [Speech(start, end, speaker) for speaker in speakers]


def _offset(text: str) -> float:
    if not (found := _OFFSET.fullmatch(text.strip())):
        raise CastlineError(f"cannot read the captions' offset {text!r}; give seconds, or a time such as 10:00:00")
    sign, hours, minutes, seconds, only_seconds = found.groups()
    return (-1 if sign == "-" else 1) * _seconds(hours, minutes or "0", seconds or only_seconds)


def _clock(seconds: float) -> str:
    whole = abs(round(seconds))
    return f"{'-' * (round(seconds) < 0)}{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".")), 6)
