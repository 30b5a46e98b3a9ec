"""Chooses the few frames that are kept whole, so that each appearance has one."""

from collections import defaultdict
from collections.abc import Sequence

from castline.vision.faces.sightings import Pictured, Run

RENEWAL_SECONDS = 30
"""A long appearance gets further frames, for the case that a correction cuts it."""
BETTER = 0.25
"""So does one whose face has gained this much in quality, as when they turn to the camera."""


def chosen_times(runs: Sequence[Run]) -> list[float]:
    """The starts of the samples to keep of one piece. It takes the pieces of a source in order."""
    for run in runs:
        run.sightings[-1].pictured = run.after.pictured if run.after and run.after.track else None
    wanting, chosen = [run for run in runs if _wants_a_frame(run)], []
    while wanting:
        merit: defaultdict[float, float] = defaultdict(float)
        for face in (face for run in wanting for face in run.sightings):
            merit[face.sample.start] += 1 + face.quality
        chosen.append(time := max(merit, key=merit.__getitem__))
        for run in [run for run in wanting if any(face.sample.start == time for face in run.sightings)]:
            run.sightings[-1].pictured = Pictured(time, run.best.quality)
            wanting.remove(run)
    return sorted(chosen)


def _wants_a_frame(run: Run) -> bool:
    if not (pictured := run.sightings[-1].pictured):
        return True
    return run.best.sample.start - pictured.time > RENEWAL_SECONDS or run.best.quality > pictured.quality + BETTER
