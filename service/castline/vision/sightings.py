"""One face in one examined frame, and what the stages learn about it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from castline.vision.align import align
from castline.vision.arrays import Floats, Image
from castline.vision.detect import Detection
from castline.vision.pieces import Sample
from castline.vision.quality import quality


@dataclass(eq=False, repr=False)
class Sighting:
    sample: Sample
    box: Floats
    score: float
    crop: Image
    quality: float
    embedding: Floats | None = None
    """Of unit length. Few sightings are embedded, as that is the costly step."""
    track: str | None = None
    """The id of the track that ended in it, once that is sent."""

    @classmethod
    def of(cls, face: Detection, sample: Sample) -> Self:
        height, width, _ = sample.detailed.shape
        aligned = align(sample.detailed, face.landmarks * np.array([width, height], np.float32))
        return cls(sample, face.box, face.score, aligned.crop, quality(aligned, face.score))


@dataclass(eq=False)
class Run:
    """One face through consecutive samples of one piece."""

    sightings: list[Sighting]
    after: Sighting | None = None
    """Where the same face was last seen before: in the previous piece, or ahead of a short gap."""
