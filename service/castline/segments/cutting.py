"""Folds a cast's stored updates, and cuts the result into segments described by who appears."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from castline.errors import CastlineError
from castline.messages import Assigned, Erased, Expired, Flagged, Merged, Named, Started, Tagged, Update, Watched
from castline.segments.segment import MAX_SEGMENTS, MAX_VALUES, Segment

MAX_PEOPLE = MAX_VALUES // MAX_SEGMENTS
"""Only those with the most screen time become features."""


class _Span(NamedTuple):
    stream: str
    start: float
    end: float


class _Slot(NamedTuple):
    """A stream's clock is divided into equal slots, numbered from its zero."""

    stream: str
    number: int


class StoredCast:
    """Who was on screen when, and with which tags, as the updates so far have left it."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._watched: dict[tuple[str, float], float] = {}
        self._tracks: dict[str, tuple[_Span, str | None]] = {}
        self._tags: dict[int, tuple[_Span, list[str]]] = {}
        self._successors: dict[str, str | None] = {}
        self._names: dict[str, str | None] = {}
        self._hidden: dict[str, bool] = {}

    def fold(self, update: Update) -> None:
        match update:
            case Started():
                self._reset()
            case Watched():
                run = update.stream, update.since
                self._watched[run] = max(self._watched.get(run, update.end), update.end)
            case Assigned():
                self._tracks[update.track] = _Span(update.stream, update.start, update.end), update.person
            case Tagged():
                self._tags[update.seq] = _Span(update.stream, update.start, update.end), update.tags
            case Merged() | Expired():
                self._successors[update.person] = update.into if isinstance(update, Merged) else None
            case Named():
                self._names[update.person] = update.name
            case Flagged():
                self._hidden[update.person] = update.hidden or update.not_a_face
            case Erased():
                self._tags = {seq: self._tags[seq] for seq in sorted(self._tags.keys() - update.redacted)}

    def segments(self, seconds: float) -> list[Segment]:
        """A segment for each slot of `seconds` in which a stream was watched, in order of stream and time."""
        slots: set[_Slot] = set()
        for (stream, since), end in self._watched.items():
            slots.update(slot for slot, _ in _overlaps(_Span(stream, since, end), seconds))
            _check_count(len(slots), seconds)
        on_screen, tags = self._on_screen(seconds), defaultdict[_Slot, list[str]](list)
        for span, texts in self._tags.values():
            for slot, _ in _overlaps(span, seconds):
                tags[slot] += texts

        airtime = defaultdict[str, float](float)
        for person, time in (entry for slot in slots for entry in on_screen[slot].items()):
            airtime[person] += time
        regulars = sorted(airtime, key=lambda person: (-airtime[person], person))[:MAX_PEOPLE]
        column_of = {person: column for column, person in enumerate(regulars)}

        def described(slot: _Slot) -> Segment:
            shares, total = np.zeros(len(regulars) or 1), sum(on_screen[slot].values()) or 1
            for person in on_screen[slot].keys() & column_of.keys():
                shares[column_of[person]] = on_screen[slot][person] / total
            people = {self._names.get(person) or person: time for person, time in on_screen[slot].items()}
            # Square roots keep the presenter from drowning out the guests.
            return Segment(f"{slot.stream}@{slot.number * seconds:.15g}", np.sqrt(shares), tags[slot], people)

        return [described(slot) for slot in sorted(slots)]

    def _on_screen(self, seconds: float) -> dict[_Slot, dict[str, float]]:
        @cache
        def current(person: str | None) -> str | None:
            while person in self._successors:
                person = self._successors[person]
            return person

        times = defaultdict[_Slot, dict[str, float]](lambda: defaultdict(float))
        for span, assigned in self._tracks.values():
            if (person := current(assigned)) and not self._hidden.get(person):
                for slot, time in _overlaps(span, seconds):
                    times[slot][person] += time
        return times


def _overlaps(span: _Span, seconds: float) -> Iterator[tuple[_Slot, float]]:
    """The slots that a span touches, and for how long. An instant touches one."""
    first = math.floor(span.start / seconds)
    after = max(math.ceil(span.end / seconds), first + 1)
    _check_count(after - first, seconds)
    for number in range(first, after):
        yield (
            _Slot(span.stream, number),
            max(min(span.end, (number + 1) * seconds) - max(span.start, number * seconds), 0),
        )


def _check_count(count: int, seconds: float) -> None:
    if count > MAX_SEGMENTS:
        raise CastlineError(f"the cast makes over {MAX_SEGMENTS:,} segments of {seconds:g} s; raise --segment-seconds")
