"""Finds the faces that are too small for the search of the shrunk frame, as in an inset or a wide shot.

Searching every frame in detail would cost several times as much. So the whole frame is swept in detail only now and
then, and between sweeps a few windows, at full resolution, follow the small faces that are known or suspected.
"""

import math
from typing import NamedTuple

import numpy as np

from castline.vision.arrays import Floats, Image
from castline.vision.faces.boxes import share_within
from castline.vision.faces.detect import MAX_FACES, Detection
from castline.vision.models.networks import Found, Networks
from castline.vision.pictures.pieces import Sample

SMALL = 24
"""In pixels of the shrunk frame. The detector begins to lose faces of this height, and misplaces their landmarks."""
MIN_GAIN = 1.5
"""A frame that the search shrinks by less than this has no more to show."""
MIN_PIXELS = 16
"""A face with fewer lines says little of who it is, and gets no window of its own."""
FOLLOW_SCORE = 0.8
CROWD = 10
"""More small faces than this are an audience or a street, and are left alone."""

SWEEP_GAIN = 2
"""A sweep has this many times the search's resolution. It need only hint at a face, which a window then confirms."""
SWEEP_SECONDS = 5
SWEEP_SECONDS_AT_CUT = 3
SWEEP_SECONDS_WHILE_FOLLOWING = 2
PATIENT_SWEEPS = 2
"""After so many that hinted at nothing, pictures with larger faces in them are swept half as often."""

WINDOW = np.array([480, 288])
"""In pixels. With one size, the windows of all sources can share a batch on a GPU."""
MAX_WINDOWS = 4
FOLLOW_SECONDS = 1
LINGER_SECONDS = 5
"""One window stays for this long, also across cuts: an inset keeps its place while its faces come and go."""


class _Place(NamedTuple):
    """Where a small face was, in fractions of the frame, and when."""

    box: Floats
    time: float


class SmallFaces:
    """Serves one source, whose samples it must get in order."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._places: list[_Place] = []
        self._swept_at = -math.inf
        self._fruitless_sweeps = 0

    def added_to(self, found: list[Found], sample: Sample, side: int, *, at_cut: bool) -> list[Found]:
        """All of the sample's faces, given those that were found in a copy shrunk to `side`."""
        image, now = sample.image, sample.start
        shrinkage = max(image.shape) / side
        if shrinkage < MIN_GAIN:
            return found
        small = SMALL * shrinkage / len(image)
        self._places = [place for place in self._places if 0 <= now - place.time <= LINGER_SECONDS]
        hints = [face.box for face, _ in found if face.box[3] < small]
        if self._sweep_is_due(now, at_cut, has_faces=bool(found)):
            self._swept_at = now
            [swept] = self._networks.find([image], SWEEP_GAIN * side, map(sample.shrunk, [SWEEP_GAIN * side]))
            hints = [face.box for face, _ in swept if MIN_PIXELS / len(image) <= face.box[3] < small]
            self._fruitless_sweeps = 0 if hints else self._fruitless_sweeps + 1
        if len(hints) > CROWD:
            self._places = []
            return found

        followed = [place.box for place in self._places if now - place.time <= FOLLOW_SECONDS]
        windows = _windows(followed + hints, [place.box for place in self._places], np.array(image.shape[1::-1]))
        if not windows:
            return found
        # Twice the limit, so that a face near it is not lost between the two searches.
        close = [(face, aligned) for face, aligned in self._faces_in(windows, image) if face.box[3] < 2 * small]
        if len(close) > CROWD:
            self._places = []
            return found
        self._remember([face for face, _ in close if MIN_PIXELS / len(image) <= face.box[3] < small], now)
        large = [(face, aligned) for face, aligned in found if face.box[3] >= small]
        others = _distinct(close + [(face, aligned) for face, aligned in found if face.box[3] < small])
        others = [(face, aligned) for face, aligned in others if not any(_same(face.box, big.box) for big, _ in large)]
        return (large + others)[:MAX_FACES]

    def _sweep_is_due(self, now: float, at_cut: bool, has_faces: bool) -> bool:
        wait = SWEEP_SECONDS_WHILE_FOLLOWING if self._places else SWEEP_SECONDS_AT_CUT if at_cut else SWEEP_SECONDS
        if has_faces and not self._places and self._fruitless_sweeps >= PATIENT_SWEEPS:
            wait *= 2
        return not 0 <= now - self._swept_at < wait

    def _faces_in(self, windows: list[Floats], image: Image) -> list[Found]:
        """The whole faces in the windows, in fractions of the image, the most certain first."""
        size = np.array(image.shape[1::-1], np.float32)
        crops = [image[y : y + height, x : x + width] for x, y, width, height in np.array(windows, int)]
        faces = []
        for window, found in zip(windows, self._networks.find(crops, int(WINDOW.max())), strict=True):
            corner, extent = window[:2] / size, window[2:] / size
            for face, aligned in found:
                if not _is_cut_off(face.box, window, size):
                    box = np.concatenate([corner + face.box[:2] * extent, face.box[2:] * extent])
                    faces.append((Detection(box, corner + face.landmarks * extent, face.score), aligned))
        return _distinct(sorted(faces, key=lambda found: -found[0].score))

    def _remember(self, faces: list[Detection], now: float) -> None:
        new = [_Place(face.box, now) for face in faces if face.score >= FOLLOW_SCORE]
        self._places = new + [old for old in self._places if not any(_same(old.box, place.box) for place in new)]


def _windows(wanted: list[Floats], lingering: list[Floats], size: Floats) -> list[Floats]:
    """Windows in whole pixels that hold the wanted boxes, and such lingering ones as fit in with them."""
    extent = np.minimum(WINDOW, size)
    waiting, extra = ([_surroundings(box, size) for box in boxes] for boxes in (wanted or lingering[:1], lingering))
    windows: list[Floats] = []
    while waiting and len(windows) < MAX_WINDOWS:
        near, far = waiting.pop(0)
        for other_near, other_far in waiting + extra:
            if (np.maximum(far, other_far) - np.minimum(near, other_near) <= extent).all():
                near, far = np.minimum(near, other_near), np.maximum(far, other_far)
        corner = np.clip((near + far - extent) / 2, 0, size - extent).round()
        windows.append(np.concatenate([corner, extent], dtype=np.float32))
        waiting = [corners for corners in waiting if (corners[0] < near).any() or (corners[1] > far).any()]
    return windows


def _surroundings(box: Floats, size: Floats) -> Floats:
    """The near and far corners, in pixels, of the box with room for the face to move."""
    return np.asarray(np.clip([box[:2] - box[2:] / 2, box[:2] + 1.5 * box[2:]], 0, 1) * size, np.float32)


def _is_cut_off(box: Floats, window: Floats, size: Floats) -> bool:
    """Whether a box, in fractions of the window, touches an edge beyond which the image goes on."""
    margin = box[2:] / 8
    near = (box[:2] < margin) & (window[:2] > 0)
    far = (box[:2] + box[2:] > 1 - margin) & (window[:2] + window[2:] < size)
    return bool(near.any() or far.any())


def _distinct(faces: list[Found]) -> list[Found]:
    """Of several detections of one face, the first."""
    kept: list[Found] = []
    for face, aligned in faces:
        if not any(_same(face.box, other.box) for other, _ in kept):
            kept.append((face, aligned))
    return kept


def _same(box: Floats, other: Floats) -> bool:
    return max(share_within(box, other), share_within(other, box)) > 0.5
