"""Takes segments to the arrays of Flip MMC, and its answer back to words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from castline.clustering import flip_mmc
from castline.errors import CastlineError
from castline.messages import plain_name
from castline.segments.segment import Segment

MAX_TAGS = 1000


class Group(NamedTuple):
    size: int
    tags: list[str]
    people: list[str]
    """By falling screen time."""


class Grouped(NamedTuple):
    """Each segment's group and refined tags, the groups themselves, and what the user should know about that answer."""

    group_of: list[int]
    tags_of: list[list[str]]
    groups: list[Group]
    notes: list[str]


def group_segments(
    segments: Sequence[Segment], count: int, min_size: int | None, max_size: int | None, tag_weight: float, seed: int
) -> Grouped:
    """Tags that differ only in letter case or spacing are one tag, in its commonest spelling."""
    spellings = defaultdict[str, Counter[str]](Counter)
    for tag, uses in Counter(tag for segment in segments for tag in segment.tags if tag.strip()).items():
        spellings[plain_name(tag)][tag] = uses
    if not spellings:
        raise CastlineError("no segment has tags, and Flip MMC needs some; add `tags` to the segments or their shots")
    kept = sorted(sorted(spellings, key=lambda tag: -spellings[tag].total())[:MAX_TAGS])
    words = np.array([" ".join(spellings[tag].most_common(1)[0][0].split()) for tag in kept], dtype=object)
    column_of = {spelling: column for column, tag in enumerate(kept) for spelling in spellings[tag]}
    tags = np.zeros((len(segments), len(kept)), bool)
    for row, segment in enumerate(segments):
        tags[row, [column_of[tag] for tag in segment.tags if tag in column_of]] = True

    features = [segment.features for segment in segments]
    try:
        found = flip_mmc(features, tags, count, min_size=min_size, max_size=max_size, tag_weight=tag_weight, seed=seed)
    except ValueError as error:
        raise CastlineError(str(error)) from error

    notes = []
    if len(spellings) > MAX_TAGS:
        notes.append(f"kept the {MAX_TAGS:,} commonest of {len(spellings):,} tags")
    if not found.converged:
        notes.append("the solver reached its limit of steps; this is the best answer that it had found")
    members = ([segments[row] for row in np.flatnonzero(found.groups == group).tolist()] for group in range(count))
    groups = [_describe(own, words[row].tolist()) for own, row in zip(members, found.group_tags, strict=True)]
    return Grouped(found.groups.tolist(), [words[row].tolist() for row in found.tags], groups, notes)


def _describe(members: list[Segment], tags: list[str]) -> Group:
    airtime = defaultdict[str, float](float)
    for person, seconds in (entry for segment in members for entry in segment.people.items()):
        airtime[person] += seconds
    return Group(len(members), tags, sorted(airtime, key=lambda person: -airtime[person]))
