"""Embeds a few faces of each run, and uses them to check that the run shows one person."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.networks import Networks
from castline.vision.sightings import Run, Sighting

BEST_FRAMES = 3
MIN_LIKENESS = 0.4
"""The least cosine between two perfect faces of one run. It falls with their quality."""


def embedded(runs: Sequence[Run], networks: Networks) -> Iterator[Run]:
    """Yield the runs with their key frames embedded, split wherever the person changes."""
    _embed((face for run in runs for face in _key_frames(run.sightings)), networks)
    for run in runs:
        faces = [run.after, *run.sightings] if run.after else run.sightings
        if any(_differ(*pair) for pair in combinations(faces, 2)):
            _embed(run.sightings, networks)
            yield from _split(run)
        else:
            yield run


def summary(run: Run) -> tuple[Floats, float]:
    """The mean embedding, of unit length, and the mean quality. Both weigh a face by its quality squared."""
    faces = [(face.embedding, face.quality) for face in run.sightings if face.embedding is not None]
    embeddings, qualities = (np.array(column) for column in zip(*faces, strict=True))
    weights = qualities**2 / (qualities**2).sum()
    return _unit(weights @ embeddings), float(weights @ qualities)


def _key_frames(sightings: Sequence[Sighting]) -> list[Sighting]:
    """The best of each third, as neighbours tell little that is new; and both ends, where a missed cut would show."""
    step = -(-len(sightings) // BEST_FRAMES)
    best = (max(sightings[i : i + step], key=lambda face: face.quality) for i in range(0, len(sightings), step))
    return list(dict.fromkeys([sightings[0], *best, sightings[-1]]))


def _embed(faces: Iterable[Sighting], networks: Networks) -> None:
    wanted = [face for face in faces if face.embedding is None]
    for face, embedding in zip(wanted, networks.embed([face.crop for face in wanted]), strict=True):
        face.embedding = _unit(embedding)


def _differ(first: Sighting, second: Sighting) -> bool:
    if first.embedding is None or second.embedding is None:
        return False
    return float(first.embedding @ second.embedding) < MIN_LIKENESS * first.quality * second.quality


def _split(run: Run) -> Iterator[Run]:
    """Start a new, unlinked run at each face that differs from one before it."""
    part = Run([], run.after)
    for face in run.sightings:
        if any(earlier and _differ(earlier, face) for earlier in (part.after, *part.sightings)):
            if part.sightings:
                yield part
            part = Run([])
        part.sightings.append(face)
    yield part


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)
