"""Five-point alignment of a face onto the ArcFace template."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from castline.vision.arrays import Floats, Image

SIDE = 112
TEMPLATE = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)


@dataclass(frozen=True)
class Aligned:
    crop: Image
    zoom: float
    """Above 1, the face had fewer pixels than the crop has."""
    misfit: float
    """The landmarks' root-mean-square distance from the template, in the crop's pixels. It grows as a head turns."""
    on_device: object = None
    """A back end's own copy of the crop, so that embedding it needs no upload."""


def align(image: Image, landmarks: Floats) -> Aligned:
    """Cut out a face by the least-squares similarity transform from its landmarks, in pixels, to the template."""
    # On complex points a similarity is z -> a·z + b, so the fit is a linear regression.
    points = landmarks @ np.array([1, 1j])
    (a, b), *_ = np.linalg.lstsq(np.stack([points, np.ones(5)], axis=1), TEMPLATE)
    transform = np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
    misfit = np.sqrt(np.mean(np.abs(a * points + b - TEMPLATE) ** 2))
    return Aligned(cast(Image, cv2.warpAffine(image, transform, (SIDE, SIDE))), float(abs(a)), float(misfit))
