"""Follows faces from one examined frame to the next, by the overlap of their boxes."""

from collections.abc import Sequence

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.faces.sightings import Run, Sighting

MIN_OVERLAP = 0.2
MAX_GAP_SECONDS = 0.5


class Tracker:
    """Tracks within one shot, through all of its pieces.

    A face that the detector loses for a moment starts a new run, linked to the old one. A run has no gaps, so two runs
    overlap in time only if their faces were really seen together.
    """

    def __init__(self) -> None:
        self._last_seen: list[Sighting] = []

    def runs(self, samples: Sequence[Sequence[Sighting]]) -> list[Run]:
        """Join the sightings in each of a piece's samples into runs, in order of their start."""
        runs: list[Run] = []
        ending_in: dict[Sighting, Run] = {}
        for sightings in filter(None, samples):
            now = sightings[0].sample.start
            recent = [seen for seen in self._last_seen if now - seen.sample.end <= MAX_GAP_SECONDS]
            earlier = _match(sightings, recent)
            for sighting in sightings:
                before = earlier.get(sighting)
                if before and before in ending_in and before.sample.end == now:
                    run = ending_in.pop(before)
                else:
                    runs.append(run := Run([], after=before))
                run.sightings.append(sighting)
                ending_in[sighting] = run
            self._last_seen = [*sightings, *(seen for seen in recent if seen not in earlier.values())]
        return runs


def _match(new: Sequence[Sighting], old: Sequence[Sighting]) -> dict[Sighting, Sighting]:
    if not old:
        return {}
    overlaps = _overlaps(np.stack([face.box for face in new]), np.stack([face.box for face in old]))
    overlaps[overlaps < MIN_OVERLAP] = 0
    return {new[row]: old[column] for row, column in _best_pairs(overlaps) if overlaps[row, column]}


def _best_pairs(overlaps: Floats) -> list[tuple[int, int]]:
    """The matching with the greatest sum. Nearly always each row, or each column, can have its own first choice."""
    by_row = [(row, int(values.argmax())) for row, values in enumerate(overlaps) if values.any()]
    by_column = [(int(values.argmax()), column) for column, values in enumerate(overlaps.T) if values.any()]
    for pairs in by_row, by_column:
        if len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs):
            return pairs
    from scipy.optimize import linear_sum_assignment  # It takes half a second to import.

    rows, columns = linear_sum_assignment(overlaps, maximize=True)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def _overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, of every box in `first` with every box in `second`."""
    a, b = first[:, None], second[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(min=0).prod(axis=-1)
    return np.asarray(shared / (a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared))
