"""Finds the faces in examined frames, at the scale that their size asks for."""

from collections.abc import Sequence

import numpy as np

from castline.vision.arrays import Floats
from castline.vision.networks import Found, Networks
from castline.vision.pieces import Sample
from castline.vision.quality import quality
from castline.vision.sightings import SURE_SCORE, Sighting

SEARCH_SIDE = 640
FOLLOW_SIDE = 320
LARGE = 0.25
"""If a piece starts with only faces of this share of the frame, they are followed at a quarter of the cost."""
CLOSE_UP_SIDE = 128
"""YuNet knows faces of up to about 300 pixels. One that fills the frame is found in a copy this small."""
CLOSE_UP = 0.5
"""A face of this share of the frame's width or height is near that limit."""


def sightings(samples: Sequence[Sample], networks: Networks, *, thorough: bool = False) -> list[list[Sighting]]:
    """The faces in each sample of one piece."""
    first, *others = (sample.image for sample in samples)
    found = networks.find([first], SEARCH_SIDE)
    all_large = found[0] and all(face.box[2:].max() >= LARGE for face, _ in found[0])
    found += networks.find(others, FOLLOW_SIDE if all_large and not thorough else SEARCH_SIDE)
    doubted = [number for number, faces in enumerate(found) if _may_be_close_up(faces)]
    for number, faces in zip(doubted, networks.find([samples[n].image for n in doubted], CLOSE_UP_SIDE), strict=True):
        for close_up in filter(_is_close_up, faces):
            found[number] = _with(close_up, found[number])
    return [
        [Sighting(sample, face.box, face.score, aligned, quality(aligned, face.score)) for face, aligned in faces]
        for sample, faces in zip(samples, found, strict=True)
    ]


def _is_close_up(found: Found) -> bool:
    return found[0].score >= SURE_SCORE and bool(found[0].box[2:].max() >= CLOSE_UP)


def _may_be_close_up(faces: list[Found]) -> bool:
    return any(map(_is_close_up, faces)) or all(face.score < SURE_SCORE for face, _ in faces)


def _with(close_up: Found, faces: list[Found]) -> list[Found]:
    """The close-up takes the place of what was found on it, which may be a part of it, unless that is more certain."""
    covered = [_share_within(face.box, close_up[0].box) > 0.5 for face, _ in faces]
    if any(hidden and face.score >= close_up[0].score for hidden, (face, _) in zip(covered, faces, strict=True)):
        return faces
    return [close_up, *(found for hidden, found in zip(covered, faces, strict=True) if not hidden)]


def _share_within(box: Floats, other: Floats) -> float:
    sides = np.minimum(box[:2] + box[2:], other[:2] + other[2:]) - np.maximum(box[:2], other[:2])
    return float(sides.clip(min=0).prod() / box[2:].prod())
