"""Embeds a few faces of each run, and uses them to check that the run shows one person."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.faces.sightings import Impression, Run, Sighting
from castline.vision.models.networks import Networks
from castline.vision.pictures.miniatures import change

MAX_RUNS = 48
"""In one piece. With the cap on the faces in a frame, it bounds the cost of a crowd."""
MAX_CLOSE_LOOKS = 8
"""How many runs of one piece may have all their faces embedded."""
SAME_PIXELS = 0.86
"""Two aligned crops that correlate so well show one face, and the second tells the embedder little that is new."""
WORTH_RECALLING = 0.85
"""An earlier embedding needs this share of the quality that a new one would have."""
HISTORY_SECONDS = 4
NEW_PICTURE = 0.5
# The least cosine between two perfect faces of one person. Both limits fall with the faces' quality.
STRICT_LIKENESS = 0.5
LENIENT_LIKENESS = 0.3


def embedded(runs: Sequence[Run], networks: Networks) -> Iterator[Run]:
    """Yield the runs that may be faces, with their key frames embedded, split wherever the person changes."""
    keys = {run: [] if _recall(run) else _key_frames(run) for run in _worth_embedding(runs)}
    _embed((face for faces in keys.values() for face in faces), networks)
    close_looks = 0
    for run, faces in keys.items():
        if not faces:
            yield run
            continue
        if _conflict(run) and (close_looks := close_looks + 1) <= MAX_CLOSE_LOOKS:
            _embed(run.sightings, networks)
        for part in _split(run):
            history = _history(part)
            part.sightings[-1].history = [seen for seen in history if history[-1].time - seen.time <= HISTORY_SECONDS]
            yield part


def summary(run: Run) -> tuple[Floats, float]:
    """The mean embedding, of unit length, and the mean quality. Both weigh a face by its quality squared."""
    faces = [(face.embedding, face.quality) for face in run.sightings if face.embedding is not None]
    embeddings, qualities = (np.array(column) for column in zip(*faces, strict=True))
    weights = qualities**2 / (qualities**2).sum()
    return _unit(weights @ embeddings), float(weights @ qualities)


def _worth_embedding(runs: Sequence[Run]) -> list[Run]:
    likely: list[Run] = []
    for run in runs:
        if run.is_sure or (run.after and (run.after.track or any(run.after is r.sightings[-1] for r in likely))):
            likely.append(run)
    kept = sorted(likely, key=lambda run: -sum(face.quality for face in run.sightings))[:MAX_RUNS]
    return [run for run in likely if run in kept]


def _recall(run: Run) -> bool:
    """If the face looks as it did when it was lately embedded, give the run that embedding, and say so.

    The history gains nothing by it, so the face cannot drift away step by step, and is embedded anew before long.
    """
    best, now, last = run.best, run.sightings[0].sample.start, run.sightings[-1]
    history = run.after.history if run.after else ()
    for seen in reversed(history):
        is_fit = now - seen.time <= HISTORY_SECONDS and seen.quality >= WORTH_RECALLING * best.quality
        if is_fit and _looks_like(best, seen.pattern) and _looks_like(last, seen.pattern):
            best.embedding, last.history = seen.embedding, history
            return True
    return False


def _key_frames(run: Run) -> list[Sighting]:
    """The best, and each open end that looks different from it, so that no change of person goes unseen."""
    best, first, last = run.best, run.sightings[0], run.sightings[-1]
    ends = [last] if run.after and run.after.history else [first, last]
    return [best, *(end for end in ends if not _looks_like(end, best.aligned.pattern))]


def _looks_like(face: Sighting, pattern: Floats) -> bool:
    return float(face.aligned.pattern @ pattern) >= SAME_PIXELS


def _embed(faces: Iterable[Sighting], networks: Networks) -> None:
    wanted = [face for face in dict.fromkeys(faces) if face.embedding is None]
    for face, embedding in zip(wanted, networks.embed([face.aligned for face in wanted]), strict=True):
        face.embedding = _unit(embedding)


def _history(run: Run) -> list[Impression]:
    own = (face.impression for face in run.sightings if face.embedding is not None)
    return [*(run.after.history if run.after else ()), *own]


def _conflict(run: Run) -> tuple[Impression, Impression] | None:
    """The first of the run's faces that is not the person seen before it, after the face that it differs from.

    A missed cut is a sudden change. A slow one must go further, as expressions change too, unless the whole picture
    changed with it, as in a dissolve.
    """
    history = _history(run)
    for number in range(len(run.after.history) if run.after else 0, len(history)):
        face = history[number]
        for seen in history[:number]:
            likeness = float(seen.embedding @ face.embedding) / (seen.quality * face.quality)
            if likeness < LENIENT_LIKENESS or (
                likeness < STRICT_LIKENESS
                and (seen is history[number - 1] or change(seen.miniature, face.miniature) > NEW_PICTURE)
            ):
                return seen, face
    return None


def _split(run: Run) -> Iterator[Run]:
    """At each conflict, start an unlinked run with the first face that is more like the new person than the old."""
    while conflict := _conflict(run):
        old, new = conflict
        turn = next(
            number
            for number, face in enumerate(run.sightings)
            if face.embedding is not None
            and face.sample.start > old.time
            and (face.sample.start == new.time or face.embedding @ (new.embedding - old.embedding) > 0)
        )
        if _history(before := Run(run.sightings[:turn])):
            yield Run(before.sightings, run.after)
        run = Run(run.sightings[turn:])
    yield run


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)
