"""Sums up a few views of one face: how much it changed, and what course it took."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castline.vision.faces.overlay import Fit, View, overlay

LIVELY_CHANGE = 0.4
"""Noise and coding change a picture less than this. Speech and a turn of the head change a face more."""


class Conduct(NamedTuple):
    """What a quiet face did in its last few seconds. Lengths are in face heights."""

    views: int
    """How many of its views could be laid over the middle one."""
    change: float
    slip: float
    travel: float
    """The furthest that it was from its place half-way through."""
    wobble: float
    """Its root-mean-square distance from a straight course at one speed."""
    detour: float
    """The same from a straight course in one direction at any speed, as when a zoom eases to a stop."""


def conduct_of(views: list[View]) -> Conduct | None:
    """None for a face that is plainly living. It takes three views or more, in order."""
    middle = views[len(views) // 2]
    fits: dict[float, Fit] = {}
    may_drop_an_end = True
    for view in views:
        fit = Fit(np.zeros(2, complex), 0, 0) if view is middle else overlay(middle, view)
        if fit and fit.change <= LIVELY_CHANGE:
            fits[view.time] = fit
        elif may_drop_an_end and (view is views[0] or view is views[-1]):
            may_drop_an_end = False  # It may be in a wipe or a dissolve.
        else:
            return None
    motions, changes, slips = (np.array(column) for column in zip(*fits.values(), strict=True))
    progress = (motions @ (motions[-1] - motions[0]).conj()).real
    return Conduct(
        views=len(fits),
        change=float(np.sort(changes)[-2]),  # The largest is often at a key frame, where the coding noise is new.
        slip=float(np.sort(slips)[-2]),
        travel=float(np.linalg.norm(motions, axis=1).max()),
        wobble=_distance_from_line(motions, np.array(list(fits)) - middle.time),
        detour=_distance_from_line(motions, np.sort(progress)),  # Sorted, so that turning back counts as straying.
    )


def _distance_from_line(motions: NDArray[np.complex128], steps: NDArray[np.float64]) -> float:
    line = np.vander(steps, 2)
    return float(np.linalg.norm(motions - line @ np.linalg.pinv(line) @ motions)) / math.sqrt(len(motions))
