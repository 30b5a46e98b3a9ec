"""One face in one examined frame, and what the stages learn about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castline.vision.arrays import Floats, Image
from castline.vision.faces.align import Aligned
from castline.vision.pictures.miniatures import Miniature
from castline.vision.pictures.pieces import Sample

SURE_SCORE = 0.75
"""A track needs one detection this certain, or a link to a track that had one. Hands and ornaments score less."""


class Impression(NamedTuple):
    """What is remembered of an embedded face once its frame is gone."""

    time: float
    embedding: Floats
    quality: float
    miniature: Miniature
    pattern: Floats


class Pictured(NamedTuple):
    time: float
    quality: float


@dataclass(eq=False, repr=False)
class Sighting:
    sample: Sample
    box: Floats
    score: float
    aligned: Aligned
    quality: float
    embedding: Floats | None = None
    """Of unit length. Few sightings are embedded, as that is the costly step."""
    track: str | None = None
    """The id of the track that ended in it, once that is sent."""
    history: Sequence[Impression] = ()
    """If a run ended in it: how that face looked in the last few seconds."""
    pictured: Pictured | None = None
    """If a track ended in it: the latest frame that was kept for that face."""

    def image_with(self, pixels: float) -> Image:
        """The smallest copy of its frame in which the face's longer side has so many pixels, or else the largest."""
        height, width, _ = self.sample.image.shape
        return self.sample.at_least(pixels * max(width, height) / max(self.box[2] * width, self.box[3] * height))

    @property
    def impression(self) -> Impression:
        assert self.embedding is not None
        return Impression(self.sample.start, self.embedding, self.quality, self.sample.miniature, self.aligned.pattern)


@dataclass(eq=False)
class Run:
    """One face through consecutive samples of one piece."""

    sightings: list[Sighting]
    after: Sighting | None = None
    """Where the same face was last seen before: in the previous piece, or ahead of a short gap."""

    @property
    def best(self) -> Sighting:
        return max(self.sightings, key=lambda face: face.quality)

    @property
    def is_sure(self) -> bool:
        return any(face.score >= SURE_SCORE for face in self.sightings)
