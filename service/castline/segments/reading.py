"""Reads segments from JSON lines."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from castline.errors import CastlineError, MessageError
from castline.messages import MAX_MESSAGE_BYTES, numbered_lines, open_lines
from castline.messages.faults import Fault
from castline.messages.shots import MAX_DIMENSION, Name
from castline.segments.segment import MAX_SEGMENTS, MAX_VALUES, Segment

_REMEDIES = {
    "": "write one JSON object a line, in UTF-8",
    "id": "give each segment a short text as its id",
    "features": "give a list of finite numbers",
    "tags": 'give a list of texts, such as ["news", "sport"]',
}


class _Line(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    id: Name
    features: Annotated[list[float], Field(min_length=1, max_length=MAX_DIMENSION, fail_fast=True)]
    tags: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=1000)] | None = None


def read_segments(path: Path, report: Callable[[str], None]) -> list[Segment]:
    """The file's segments. Each line that is left out is reported with its place and the reason."""
    by_line: dict[int, Segment] = {}
    values = 0
    for number, line in numbered_lines(open_lines(path)):
        try:
            by_line[number] = _parse(line)
        except MessageError as error:
            report(f"{path}:{number}: {error}")
            continue
        values += len(by_line[number].features)
        if len(by_line) > MAX_SEGMENTS or values > MAX_VALUES:
            raise CastlineError(
                f"{path}:{number}: over the limit of {MAX_SEGMENTS:,} segments or {MAX_VALUES:,} feature values; "
                "split the file, or give fewer features"
            )
    if not by_line:
        raise CastlineError(f"{path}: no line holds a valid segment; give JSON lines with id, features and tags")

    [(dimension, _)] = Counter(len(segment.features) for segment in by_line.values()).most_common(1)
    line_of: dict[str, int] = {}
    for number, segment in by_line.items():
        if len(segment.features) != dimension:
            report(
                f"{path}:{number}: has {len(segment.features)} features, where most lines have {dimension}; "
                "give every segment the same number"
            )
        elif (first := line_of.setdefault(segment.id, number)) != number:
            report(f"{path}:{number}: repeats the id {segment.id!r} of line {first}; give each segment its own")
    return [by_line[number] for number in line_of.values()]


def _parse(line: str) -> Segment:
    if len(line) > MAX_MESSAGE_BYTES:
        raise MessageError(f"the line is over {MAX_MESSAGE_BYTES >> 20} MiB; write one segment a line")
    try:
        fields = _Line.model_validate_json(line.encode(errors="surrogateescape"))
    except ValidationError as error:
        fault = Fault.of(error.errors()[0])
        remedy = _REMEDIES[str(fault.path[0]) if fault.path else ""]
        raise MessageError(f"{fault.place or 'the line'}: {fault.cause}; {remedy}") from None
    return Segment(fields.id, np.array(fields.features), fields.tags or [], {})
