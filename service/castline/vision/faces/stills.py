"""Tells the faces in photographs, posters and graphics from living ones.

How little a face changes does not settle it: a quiet listener changes less than a noisy photograph. But the living
sway, while a picture is either held in place or moved as a whole.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.faces.boxes import share_within
from castline.vision.faces.camera import stood_still
from castline.vision.faces.conduct import Conduct, conduct_of
from castline.vision.faces.overlay import View, overlay, view_of
from castline.vision.faces.sightings import Run, Sighting
from castline.vision.faces.track import MAX_GAP_SECONDS

MIN_VIEWS, MAX_VIEWS = 4, 7
MIN_SECONDS = 0.9
VIEW_SECONDS = 0.18
LOOK_BACK_SECONDS = 2.1
LIVELY_SECONDS = 10
"""A face that has plainly moved is taken to be living for this long."""
REST_SECONDS = 3
"""It is not looked at again for this long."""
SAME_PLACE, SAME_PIXELS_CHANGE = 0.8, 0.3
EDGE = 0.05
"""In face sizes. A face this near the frame's edge changes as it slides out, living or not."""

HELD_CHANGE = 0.2
HELD_TRAVEL = 0.02
"""Times the change, or `MIN_NOISE` if that is more, since noise makes a face seem to move."""
MIN_NOISE = 0.07

MOVED_CHANGE = 0.15
MOVED_SLIP = 0.007
MOVED_STRAYING = 0.12
"""The wobble or the detour, over the travel. A sway has about 0.3."""
EASED_TRAVEL = 0.1
"""A shorter move must keep one speed, or it could be someone leaning."""
LIVELY_COMPANY = 0.3
"""A camera that moves over quiet people looks like a moved picture, unless this share of the others stir."""

T = TypeVar("T")


class _Past(NamedTuple):
    """What is remembered of a face once its frames are gone."""

    box: Floats
    end: float
    views: list[View]
    lively_at: float


class Stills:
    """Serves one source, whose pieces it must get in order."""

    def __init__(self) -> None:
        self._pasts: list[_Past] = []

    def among(self, runs: Sequence[Run]) -> set[Run]:
        """Those of a piece's runs that show a still. One that was seen too briefly to tell is left out."""
        if not runs:
            return set()
        quiet, lively = {}, 0
        for run in runs:
            conduct, is_lively = self._watch(run)
            if is_lively:
                lively += not any(map(_is_at_edge, run.sightings))
            elif conduct and conduct.views >= MIN_VIEWS:
                quiet[run] = conduct
        start = runs[0].sightings[0].sample.start
        self._pasts = [past for past in self._pasts if start - past.end <= MAX_GAP_SECONDS]
        moved = {run for run, conduct in quiet.items() if _is_moved_whole(conduct)}
        if lively > LIVELY_COMPANY * (len(quiet) + lively - 1):
            moved = set(filter(_moved_within_frame, moved))
        return moved | {run for run, conduct in quiet.items() if _is_held(conduct)}

    def _watch(self, run: Run) -> tuple[Conduct | None, bool]:
        """Remember the run. Return its conduct, if it has enough views, and whether it plainly moved of late."""
        now, last = run.sightings[0].sample.start, run.sightings[-1]
        views = [view_of(face) for face in _spaced(run.sightings)]
        conduct, lively_at = None, -math.inf
        if past := self._past_of(run, views[0]):
            views = [view for view in past.views if now - view.time <= LOOK_BACK_SECONDS] + views
            lively_at = past.lively_at
        has_enough = len(views) >= MIN_VIEWS and views[-1].time - views[0].time >= MIN_SECONDS
        if has_enough and now - lively_at >= REST_SECONDS:
            conduct = conduct_of(_evenly(views))
            lively_at = lively_at if conduct else now
        self._pasts.append(_Past(last.box, last.sample.end, views, lively_at))
        return conduct, now - lively_at <= LIVELY_SECONDS

    def _past_of(self, run: Run, view: View) -> _Past | None:
        """The tracker's link, or else the same pixels in the same place: a graphic outlasts the cuts behind it."""
        box = run.sightings[0].box
        for past in reversed(self._pasts):
            if run.after:
                if past.box is run.after.box:
                    return past
            elif 0 <= view.time - past.end <= MAX_GAP_SECONDS and _same_place(box, past.box):
                fit = overlay(past.views[-1], view)
                return past if fit and fit.change <= SAME_PIXELS_CHANGE else None
        return None


def _is_held(face: Conduct) -> bool:
    return face.change <= HELD_CHANGE and face.travel <= HELD_TRAVEL * max(face.change, MIN_NOISE)


def _is_moved_whole(face: Conduct) -> bool:
    straying = min(face.wobble, face.detour) if face.travel >= EASED_TRAVEL else face.wobble
    return face.change <= MOVED_CHANGE and face.slip <= MOVED_SLIP and straying <= MOVED_STRAYING * face.travel


def _moved_within_frame(run: Run) -> bool:
    """As a picture does beside a presenter, so that no move of the camera explains it."""
    first, last = run.after or run.sightings[0], run.sightings[-1]
    return first is not last and stood_still(first.sample, last.sample)


def _is_at_edge(face: Sighting) -> bool:
    corner, size = face.box[:2], face.box[2:]
    return bool((np.minimum(corner, 1 - corner - size) < EDGE * size).any())


def _same_place(box: Floats, other: Floats) -> bool:
    return min(share_within(box, other), share_within(other, box)) >= SAME_PLACE


def _spaced(faces: list[Sighting]) -> list[Sighting]:
    kept = faces[:1]
    for face in faces:
        if face.sample.start - kept[-1].sample.start >= VIEW_SECONDS:
            kept.append(face)
    return _evenly(kept)


def _evenly(items: list[T]) -> list[T]:
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(len(items), MAX_VIEWS))]
