"""The rows that are worked on as objects. Their fields are their tables' columns."""

import json
from collections.abc import Iterable
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from castline.archive.spans import Spans, length, united, without

CAST_SHIFT = 40
NO_CAST = 0
"""The cast of the directory's names and pictures."""
OWNER_OF_TRACK = "(SELECT person FROM tracks JOIN appearances ON appearances.key = appearance WHERE tracks.key = track)"
"""Who has the `track` of an outer query's row now."""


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
    still_time: int = 0
    changed: int = 0
    """The `seq` of the latest update that changed who they are."""
    absorbed: int = 0
    """That of the latest merge of a listed person into them, even if no analyst asked for it."""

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
    still: bool
    confidence: float | None
    seq: int


class Appearance(Struct, frozen=True):
    """A person's must-linked tracks on one stream."""

    key: int
    person: int
    stream: int
    label: str
    spans: Spans
    at: float
    stills: Spans = []
    """The parts of its spans that only still tracks cover."""
    confidence: float | None = None

    COLUMNS = "key, person, stream, label, start, stop, spans, at, stills, confidence"

    @classmethod
    def of(cls, row: Any) -> Self:
        key, person, stream, label, start, stop, spans, at, stills, confidence = row
        spans = _from_json(spans) if spans else [(start, stop)]
        return cls(key, person, stream, label, spans, at, _from_json(stills) if stills else [], confidence)

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def stop(self) -> int:
        return self.spans[-1][1]

    @property
    def in_person(self) -> Spans:
        return list(without(self.spans, self.stills)) if self.stills else self.spans

    @property
    def is_still(self) -> bool:
        return 2 * length(self.stills) > length(self.spans)

    def with_tracks(self, tracks: Iterable[Track]) -> Self:
        spans, in_person = [*self.spans], [*self.in_person]
        for track in tracks:
            spans.append((track.start, track.stop))
            if not track.still:
                in_person.append((track.start, track.stop))
        spans = united(spans)
        return replace(self, spans=spans, stills=united(without(spans, united(in_person))))

    def row(self) -> dict[str, object]:
        spans = _as_json(self.spans) if len(self.spans) > 1 else None
        stills = {"stills": _as_json(self.stills) if self.stills else None, "still": self.is_still}
        times = {"start": self.start, "stop": self.stop, "spans": spans, "at": self.at}
        whose = {"key": self.key, "person": self.person, "stream": self.stream, "label": self.label}
        return {**whose, **times, **stills, "confidence": self.confidence}


def _as_json(spans: Spans) -> str:
    return json.dumps(spans, separators=(",", ":"))


def _from_json(text: str) -> Spans:
    return list(map(tuple, json.loads(text)))


def only_as_stills(appearances: Iterable[Appearance]) -> Spans:
    """When these appearances of one person show a still, and none of them shows the person."""
    found = list(appearances)
    if not (stills := united(span for each in found for span in each.stills)):
        return []
    return united(without(stills, united(span for each in found for span in each.in_person)))


def columns(kind: type[Struct]) -> str:
    return ", ".join(kind.__struct_fields__)


def cast_of(key: int) -> int:
    return key >> CAST_SHIFT


def former_id(person: str, life: int) -> str:
    """After a reset the engine counts from p1 again, so the earlier people's ids say which life they are from."""
    return person if "~" in person else f"{person}~{life}"
