"""Finds the faces in examined frames, at the scale that their size asks for."""

from collections.abc import Sequence

from castline.vision.arrays import Image
from castline.vision.faces.boxes import share_within
from castline.vision.faces.quality import quality
from castline.vision.faces.sightings import SURE_SCORE, Sighting
from castline.vision.faces.small_faces import SmallFaces
from castline.vision.models.networks import Found, Networks
from castline.vision.pictures.pieces import OVERVIEW_SIDE, Piece, Sample

SEARCH_SIDE = OVERVIEW_SIDE
FOLLOW_SIDES = {0.25: 320, 0.16: 448}
"""If a piece starts with only faces of such a share of the frame, they are followed at a quarter or half the cost."""
CLOSE_UP_SIDE = 128
"""YuNet knows faces of up to about 300 pixels. One that fills the frame is found in a copy this small."""
CLOSE_UP = 0.5
"""A face of this share of the frame's width or height is near that limit."""
MAX_WIDENING = 2


class Search:
    """Searches the pieces of one source, in order."""

    def __init__(self, networks: Networks, *, thorough: bool = False) -> None:
        self._networks = networks
        self._thorough = thorough
        self._small_faces = SmallFaces(networks)

    def sightings(self, piece: Piece) -> list[list[Sighting]]:
        """The faces in each of the piece's samples."""
        in_shrunk, result = _in_shrunk(piece.samples, self._networks, self._thorough), []
        for sample, found in zip(piece.samples, in_shrunk, strict=True):
            at_cut = piece.follows_cut and sample is piece.samples[0]
            faces = self._small_faces.added_to(found, sample, _widened(SEARCH_SIDE, sample.image), at_cut=at_cut)
            result.append(_sightings(sample, faces))
        return result


def sightings_in_photo(photo: Sample, networks: Networks) -> list[Sighting]:
    [found] = _in_shrunk([photo], networks, thorough=True)
    return _sightings(photo, found)


def _sightings(sample: Sample, faces: list[Found]) -> list[Sighting]:
    return [Sighting(sample, face.box, face.score, aligned, quality(aligned, face.score)) for face, aligned in faces]


def _in_shrunk(samples: Sequence[Sample], networks: Networks, thorough: bool) -> list[list[Found]]:
    def find(some: Sequence[Sample], side: int) -> list[list[Found]]:
        side = _widened(side, samples[0].image)
        return networks.find([each.image for each in some], side, (each.shrunk(side) for each in some))

    found = find(samples[:1], SEARCH_SIDE)
    found += find(samples[1:], SEARCH_SIDE if thorough else _follow_side(found[0]))
    doubted = [number for number, faces in enumerate(found) if _may_be_close_up(faces)]
    close_ups = find([samples[number] for number in doubted], CLOSE_UP_SIDE)
    for number, faces in zip(doubted, close_ups, strict=True):
        for close_up in filter(_is_close_up, faces):
            found[number] = _with(close_up, found[number])
    return found


def _follow_side(faces: list[Found]) -> int:
    smallest = min((face.box[2:].max() for face, _ in faces), default=0)
    return min((side for share, side in FOLLOW_SIDES.items() if smallest >= share), default=SEARCH_SIDE)


def _widened(side: int, image: Image) -> int:
    """A picture wider than 16:9, such as two side by side, keeps the lines that one of 16:9 would have."""
    height, width, _ = image.shape
    return round(side * min(max(1, round(width / height / (16 / 9), 1)), MAX_WIDENING))


def _is_close_up(found: Found) -> bool:
    return found[0].score >= SURE_SCORE and bool(found[0].box[2:].max() >= CLOSE_UP)


def _may_be_close_up(faces: list[Found]) -> bool:
    return any(map(_is_close_up, faces)) or all(face.score < SURE_SCORE for face, _ in faces)


def _with(close_up: Found, faces: list[Found]) -> list[Found]:
    """The close-up takes the place of what was found on it, which may be a part of it, unless that is more certain."""
    covered = [share_within(face.box, close_up[0].box) > 0.5 for face, _ in faces]
    if any(hidden and face.score >= close_up[0].score for hidden, (face, _) in zip(covered, faces, strict=True)):
        return faces
    return [close_up, *(found for hidden, found in zip(covered, faces, strict=True) if not hidden)]
