"""Embeds a few faces of each run, and uses them to check that the run shows one person."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.networks import Networks
from castline.vision.sightings import Run, Sighting

KEY_FRAME_EVERY = 4
# The least cosine between two perfect faces of one person. Both limits fall with the faces' quality.
MIN_LIKENESS_OF_NEIGHBOURS = 0.5
MIN_LIKENESS_WITHIN_RUN = 0.3


def embedded(runs: Sequence[Run], networks: Networks) -> Iterator[Run]:
    """Yield the runs with their key frames embedded, split wherever the person changes."""
    keys = {run: _key_frames(run) for run in runs}
    _embed((face for faces in keys.values() for face in faces), networks)
    for run, faces in keys.items():
        if all(_continues(faces[:i], faces[i]) for i in range(1, len(faces))):
            yield run
        else:
            _embed(run.sightings, networks)
            yield from _split(run)


def summary(run: Run) -> tuple[Floats, float]:
    """The mean embedding, of unit length, and the mean quality. Both weigh a face by its quality squared."""
    faces = [(face.embedding, face.quality) for face in run.sightings if face.embedding is not None]
    embeddings, qualities = (np.array(column) for column in zip(*faces, strict=True))
    weights = qualities**2 / (qualities**2).sum()
    return _unit(weights @ embeddings), float(weights @ qualities)


def _key_frames(run: Run) -> list[Sighting]:
    """The best of every few, as neighbours tell little that is new; and both ends, so that no change goes unseen."""
    faces = run.sightings
    groups = (faces[i : i + KEY_FRAME_EVERY] for i in range(0, len(faces), KEY_FRAME_EVERY))
    best = (max(group, key=lambda face: face.quality) for group in groups)
    return list(dict.fromkeys([run.after or faces[0], *best, faces[-1]]))


def _embed(faces: Iterable[Sighting], networks: Networks) -> None:
    wanted = [face for face in dict.fromkeys(faces) if face.embedding is None]
    for face, embedding in zip(wanted, networks.embed([face.crop for face in wanted]), strict=True):
        face.embedding = _unit(embedding)


def _alike(first: Sighting, second: Sighting, likeness: float) -> bool:
    assert first.embedding is not None
    assert second.embedding is not None
    return float(first.embedding @ second.embedding) >= likeness * first.quality * second.quality


def _split(run: Run) -> Iterator[Run]:
    """Start a new, unlinked run wherever a face does not continue those before it."""
    part = Run([], run.after)
    for face in run.sightings:
        earlier = [part.after, *part.sightings] if part.after else part.sightings
        if earlier and not _continues(earlier, face):
            if part.sightings:
                yield part
            part = Run([])
        part.sightings.append(face)
    yield part


def _continues(earlier: Sequence[Sighting], face: Sighting) -> bool:
    """A missed cut is a sudden change. A dissolve is a slow one, and must go further, as expressions change too."""
    return _alike(earlier[-1], face, MIN_LIKENESS_OF_NEIGHBOURS) and all(
        _alike(seen, face, MIN_LIKENESS_WITHIN_RUN) for seen in earlier
    )


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)
