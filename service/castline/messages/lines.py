"""Reads messages from JSON lines, and says what is wrong with those that cannot be read."""

import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from castline.errors import CastlineError, MessageError
from castline.messages.corrections import CORRECTION, Correction
from castline.messages.directory import INSTRUCTION, AnyInstruction
from castline.messages.faults import Fault
from castline.messages.schedule import SchedulePiece
from castline.messages.shots import CUES, Shot
from castline.messages.sign_outs import SignOut

Message = Shot | Correction
"""What a cast takes."""
Submission = Message | AnyInstruction | SchedulePiece | SignOut
"""What the log of shots takes."""
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

MAX_MESSAGE_BYTES = 8 * 2**20
TOO_LARGE = f"the message is over {MAX_MESSAGE_BYTES >> 20} MiB; send the shot in shorter pieces"
_OTHER_KINDS: dict[str, Callable[[bytes], Submission]] = {
    "correction": CORRECTION.validate_json,
    "directory": INSTRUCTION.validate_json,
    "schedule": SchedulePiece.model_validate_json,
    "sign_out": SignOut.model_validate_json,
}


def open_lines(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give the path of a readable file of JSON lines") from error


def numbered_lines(source: BinaryIO) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank. One past the size limit is cut short, and `parse_shot` refuses it."""
    text = io.TextIOWrapper(source, encoding="utf-8-sig", errors="surrogateescape")
    with text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_MESSAGE_BYTES + 1), ""), 1):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = text.readline(MAX_MESSAGE_BYTES)
            if line.strip():
                yield number, line


def parse_shot(line: bytes | str) -> Shot:
    """Read one shot, or raise a `MessageError` that quotes none of its biometric data."""
    return _parse(line, Shot.model_validate_json)


def parse_message(line: bytes | str) -> Submission:
    """Read one shot or correction, likewise."""
    return _parse(line, _shot_or_correction)


def parse_as(model: type[M], line: str) -> M:
    """Read a line of another kind, with errors in the same words."""
    return _parse(line, model.model_validate_json)


def parse_shots(lines: Iterable[tuple[int, str]]) -> tuple[dict[int, Shot], dict[int, str]]:
    return parse_lines(lines, parse_shot)


def parse_lines(lines: Iterable[tuple[int, str]], parse: Callable[[str], T]) -> tuple[dict[int, T], dict[int, str]]:
    """The messages, and the reasons for which the other lines are none, each by line number."""
    messages, refusals = {}, {}
    for number, line in lines:
        try:
            messages[number] = parse(line)
        except MessageError as error:
            refusals[number] = str(error)
    return messages, refusals


def _parse(line: bytes | str, validate: Callable[[bytes], T]) -> T:
    if len(line) > MAX_MESSAGE_BYTES:
        raise MessageError(TOO_LARGE)
    try:
        return validate((line.encode(errors="surrogateescape") if isinstance(line, str) else line).rstrip())
    except ValidationError as error:
        raise MessageError(_explain(error.errors(include_input=False, include_url=False)[0])) from None


def _shot_or_correction(line: bytes) -> Submission:
    # Nearly all messages are shots, and a tagged union would read each of them twice.
    try:
        return Shot.model_validate_json(line)
    except ValidationError as error:
        kind = next((fault["input"] for fault in error.errors() if fault["loc"] == ("type",)), None)
        if not isinstance(kind, str) or kind not in _OTHER_KINDS:
            raise
    return _OTHER_KINDS[kind](line)


def _explain(problem: ErrorDetails) -> str:
    fault = Fault.of(problem)
    if problem["type"] == "value_error":  # A message's own checks are worded to follow their place.
        return f"{fault.place or 'the message'} {problem['ctx']['error']}"
    remedy = fault.remedy
    if any(part in CUES for part in fault.path):
        remedy = "correct that cue, or leave it out and send the track without it"
    elif problem["type"] == "finite_number" and "tracks" in fault.path:
        remedy = "leave out a track whose numbers are NaN or infinite"
    elif fault.path == ("v",):
        remedy = "this release reads shots and corrections of version 1"
    elif not fault.path:
        remedy = "write one JSON object a line, in UTF-8"
    return f"{fault.place or 'the message'}: {fault.cause}; {remedy}"
