"""A crowd's cannot-links, kept as the spans in which each person was part of one.

Two people whose spans overlap were on screen together. That takes a span a person, where links would take a pair.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from castline.cast.state.records import CrowdSpan, Person, TrackRecord

FORGOTTEN = 0
"""The oldest track of a span whose tracks can no longer be listed."""


def span_of(track: TrackRecord) -> CrowdSpan:
    return CrowdSpan(track.stream, track.start, track.end, track.number)


def overlap(first: CrowdSpan, second: CrowdSpan) -> bool:
    return first.stream == second.stream and first.start < second.end and second.start < first.end


def holds(outer: CrowdSpan, inner: CrowdSpan) -> bool:
    return outer.stream == inner.stream and outer.start <= inner.start and inner.end <= outer.end


def united(unsorted: Iterable[CrowdSpan], most: int) -> list[CrowdSpan]:
    spans: list[CrowdSpan] = []
    for span in sorted(unsorted):
        if spans and spans[-1].stream == span.stream and span.start <= spans[-1].end:
            spans[-1] = _joined(spans[-1], span, min(spans[-1].oldest_track, span.oldest_track))
        else:
            spans.append(span)
    return _fewer(spans, most) if len(spans) > most else spans


def _joined(first: CrowdSpan, second: CrowdSpan, oldest_track: int) -> CrowdSpan:
    return CrowdSpan(first.stream, first.start, max(first.end, second.end), oldest_track)


def _fewer(spans: list[CrowdSpan], most: int) -> list[CrowdSpan]:
    gaps = sorted((b.start - a.end, n) for n, (a, b) in enumerate(pairwise(spans)) if a.stream == b.stream)
    for n in sorted((n for _, n in gaps[: len(spans) - most]), reverse=True):
        spans[n : n + 2] = [_joined(spans[n], spans[n + 1], FORGOTTEN)]
    return spans


def shared(first: Person, second: Person) -> Iterator[tuple[CrowdSpan, CrowdSpan]]:
    return ((one, other) for one in first.crowds for other in second.crowds if overlap(one, other))


def together_among(people: Iterable[Person]) -> list[tuple[int, int]]:
    """The pairs of these people who were in a crowd together, the lower id first."""
    by_stream = defaultdict(list)
    ids = []
    for row, person in enumerate(sorted((person for person in people if person.crowds), key=lambda person: person.id)):
        ids.append(person.id)
        for span in person.crowds:
            by_stream[span.stream].append((span.start, span.end, row))
    if len(ids) < 2:
        return []
    together = np.zeros((len(ids), len(ids)), bool)
    for spans in by_stream.values():
        starts, ends, rows = map(np.array, zip(*sorted(spans), strict=True))
        # In this order a span overlaps exactly those after it that start before it ends.
        for n, last in enumerate(starts.searchsorted(ends).tolist()):
            together[rows[n], rows[n + 1 : last]] = True
    firsts, seconds = (np.array(ids)[side].tolist() for side in np.triu(together | together.T, 1).nonzero())
    return list(zip(firsts, seconds, strict=True))
