"""Tells the faces in photographs, posters and graphics from living ones.

How little a face changes does not settle it: a quiet listener changes less than a noisy photograph. But the living
sway, while a picture is either held in place or moved as a whole.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.boxes import share_within
from castline.vision.overlay import Fit, View, overlay, view_of
from castline.vision.sightings import Run, Sighting
from castline.vision.track import MAX_GAP_SECONDS

MIN_VIEWS, MAX_VIEWS = 4, 7
MIN_SECONDS = 0.9
VIEW_SECONDS = 0.18
LOOK_BACK_SECONDS = 2.1
LIVELY_CHANGE = 0.4
LIVELY_SECONDS = 10
"""A face that has plainly moved is taken to be living for this long."""
MIN_NOISE = 0.07
SAME_PLACE = 0.8

T = TypeVar("T")


@dataclass(frozen=True)
class Conduct:
    """What a face did in its last few seconds. Lengths are in face heights."""

    change: float
    slip: float
    travel: float
    """The furthest that it was from its place half-way through."""
    wobble: float
    """Its root-mean-square distance from a straight course at one speed."""
    company: float = 0
    """The share of the piece's other faces that are plainly living."""


@dataclass(frozen=True)
class Limits:
    """`python -m tests.benchmarks.stills` chooses them."""

    held_change: float = 0.3
    held_travel: float = 0.02
    """Over the change, since noise makes a face seem to move."""
    moved_change: float = 0.2
    moved_slip: float = 0.01
    moved_wobble: float = 0.08
    """Over the travel."""
    moved_company: float = 0.3

    def met_by(self, face: Conduct) -> bool:
        held = face.change <= self.held_change and face.travel <= self.held_travel * max(face.change, MIN_NOISE)
        # A camera that moves over quiet people looks much the same, unless someone beside them stirs.
        whole = face.change <= self.moved_change and face.slip <= self.moved_slip and face.company <= self.moved_company
        return held or (whole and face.wobble <= self.moved_wobble * face.travel)


@dataclass(frozen=True)
class _Past:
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
        """Those of a piece's runs that show a still."""
        return {run for run, conduct in self.conduct_of(runs).items() if Limits().met_by(conduct)}

    def conduct_of(self, runs: Sequence[Run]) -> dict[Run, Conduct]:
        """It leaves out the faces that are plainly living, or were seen too briefly to tell."""
        quiet, lively = {}, 0
        for run in runs:
            first, last = run.sightings[0], run.sightings[-1]
            now = first.sample.start
            views = [view_of(face) for face in _spaced(run.sightings)]
            lively_at = -math.inf
            if past := self._past_of(run, views[0]):
                views = [view for view in past.views if now - view.time <= LOOK_BACK_SECONDS] + views
                lively_at = past.lively_at
            if len(views) >= MIN_VIEWS and views[-1].time - views[0].time >= MIN_SECONDS:
                if (conduct := _conduct(_evenly(views))) is None:
                    lively_at = now
                elif now - lively_at > LIVELY_SECONDS:
                    quiet[run] = conduct
            lively += now - lively_at <= LIVELY_SECONDS
            self._pasts.append(_Past(last.box, last.sample.end, views, lively_at))
        if runs:
            start = runs[0].sightings[0].sample.start
            self._pasts = [past for past in self._pasts if start - past.end <= MAX_GAP_SECONDS]
        return {run: replace(face, company=lively / max(1, len(quiet) + lively - 1)) for run, face in quiet.items()}

    def _past_of(self, run: Run, view: View) -> _Past | None:
        """The tracker's link, or else the same pixels in the same place: a graphic outlasts the cuts behind it."""
        box = run.sightings[0].box
        for past in reversed(self._pasts):
            if run.after:
                if past.box is run.after.box:
                    return past
            elif 0 <= view.time - past.end <= MAX_GAP_SECONDS and _same_place(box, past.box):
                fit = overlay(past.views[-1], view)
                return past if fit and fit.change <= Limits.held_change else None
        return None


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


def _conduct(views: list[View]) -> Conduct | None:
    """None for a face that is plainly living."""
    middle = views[len(views) // 2]
    spare = len(views) > MIN_VIEWS
    fits: dict[float, Fit] = {middle.time: Fit(np.zeros(2, complex), 0, 0)}
    for view in (view for view in views if view is not middle):
        if (fit := overlay(middle, view)) and fit.change <= LIVELY_CHANGE:
            fits[view.time] = fit
        elif spare and (view is views[0] or view is views[-1]):
            spare = False  # One end may be in a wipe or a dissolve.
        else:
            return None
    motions, changes, slips = (np.array(column) for column in zip(*fits.values(), strict=True))
    line = np.vander(np.array(list(fits)) - middle.time, 2)
    astray = motions - line @ np.linalg.pinv(line) @ motions
    return Conduct(
        change=float(np.sort(changes)[-2]),  # The largest is often at a key frame, where the coding noise is new.
        slip=float(np.sort(slips)[-2]),
        travel=float(np.linalg.norm(motions, axis=1).max()),
        wobble=float(np.linalg.norm(astray)) / math.sqrt(len(fits)),
    )
