"""Five-point alignment of a face onto the ArcFace template."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from castline.vision.arrays import Floats, Image

SIDE = 112
TEMPLATE = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)
_CENTRE = complex(TEMPLATE.mean())
_CENTRED: list[complex] = (TEMPLATE - _CENTRE).tolist()


@dataclass(frozen=True)
class Aligned:
    crop: Image
    zoom: float
    """Above 1, the face had fewer pixels than the crop has."""
    misfit: float
    """The landmarks' root-mean-square distance from the template, in the crop's pixels. It grows as a head turns."""
    on_device: object = None
    """A back end's own copy of the crop, so that embedding it needs no upload."""

    @cached_property
    def pattern(self) -> Floats:
        """Eyes, nose and mouth in a few pixels, less the lighting and the shading that all faces share. Unit length."""
        grey = cv2.cvtColor(self.crop[24:108, 20:92], cv2.COLOR_BGR2GRAY).astype(np.float32)
        small = cv2.resize(grey, (12, 14), interpolation=cv2.INTER_AREA)
        detail: Floats = (small - cv2.GaussianBlur(small, (0, 0), 3)).astype(np.float32).ravel() + 1e-3
        return detail / np.linalg.norm(detail)


def align(image: Image, landmarks: Floats) -> Aligned:
    """Cut out a face by the least-squares similarity transform from its landmarks, in pixels, to the template."""
    # On complex points a similarity is z -> a·z + b, so the fit is a linear regression.
    points = [complex(x, y) for x, y in landmarks.tolist()]
    centre = sum(points) / len(points)
    pairs = [(point - centre, wanted) for point, wanted in zip(points, _CENTRED, strict=True)]
    spread = sum(abs(point) ** 2 for point, _ in pairs)
    a = sum(point.conjugate() * wanted for point, wanted in pairs) / spread if spread else 1 + 0j
    b = _CENTRE - a * centre
    transform = np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
    misfit = math.sqrt(sum(abs(a * point - wanted) ** 2 for point, wanted in pairs) / len(pairs))
    return Aligned(cast(Image, cv2.warpAffine(image, transform, (SIDE, SIDE))), abs(a), misfit)
