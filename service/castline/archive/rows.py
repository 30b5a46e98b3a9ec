"""The rows that are worked on as objects. Their fields are their tables' columns."""

import json
from typing import Any, Self

from msgspec import Struct

from castline.archive.spans import Spans

CAST_SHIFT = 40


class Cast(Struct):
    key: int
    name: str
    model: str
    epoch: str
    seq: int
    life: int
    started_at: float
    keys: int
    listed: int
    longest: int
    dimension: int

    def new_key(self) -> int:
        """For a stream, person or appearance. A cast's keys rise, and lie together, whoever else is writing."""
        self.keys += 1
        return (self.key << CAST_SHIFT) + self.keys


class Stream(Struct):
    key: int
    cast_key: int
    name: str
    position: int | None = None
    heard_at: float | None = None
    last_start: int | None = None
    former_stop: int | None = None
    forgotten_stop: int | None = None


class Person(Struct):
    key: int
    cast_key: int
    id: str
    name: int | None = None
    listed: bool = False
    hidden: bool = False
    not_a_face: bool = False
    watched: bool = False
    former: bool = False
    screen_time: int = 0
    appearances: int = 0

    @property
    def is_on_the_list(self) -> bool:
        return bool(self.listed and self.appearances and not self.former)


class Track(Struct):
    key: str
    appearance: int
    start: int
    stop: int
    quality: float | None
    assigned_to: str
    correction: str | None


class Appearance(Struct, frozen=True):
    """A person's must-linked tracks on one stream."""

    key: int
    person: int
    stream: int
    label: str
    spans: Spans
    at: float

    COLUMNS = "key, person, stream, label, start, stop, spans, at"

    @classmethod
    def of(cls, row: Any) -> Self:
        key, person, stream, label, start, stop, spans, at = row
        return cls(key, person, stream, label, list(map(tuple, json.loads(spans))) if spans else [(start, stop)], at)

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def stop(self) -> int:
        return self.spans[-1][1]

    def row(self) -> dict[str, object]:
        spans = json.dumps(self.spans, separators=(",", ":")) if len(self.spans) > 1 else None
        times = {"start": self.start, "stop": self.stop, "spans": spans, "at": self.at}
        return {"key": self.key, "person": self.person, "stream": self.stream, "label": self.label, **times}


def columns(kind: type[Struct]) -> str:
    return ", ".join(kind.__struct_fields__)


def cast_of(key: int) -> int:
    return key >> CAST_SHIFT


def former_id(person: str, life: int) -> str:
    """After a reset the engine counts from p1 again, so the earlier people's ids say which life they are from."""
    return person if "~" in person else f"{person}~{life}"
