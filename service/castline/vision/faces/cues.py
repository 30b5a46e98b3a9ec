"""Describes clothes and hair by their colours. The cosine of two descriptions is the overlap of their histograms."""

from typing import Any

import cv2
import numpy as np

from castline.vision.arrays import Floats, Image
from castline.vision.faces.sightings import Run

REGIONS = {"clothes": (-0.35, 1.2, 1.35, 2.1), "hair": (0.05, -0.2, 0.95, 0.15)}
"""Left, top, right and bottom, from the corner of the face's box and in its widths and heights."""
LEAST_VISIBLE = 0.3
"""A region with less than this share inside the frame is not described."""
POINTS = 24
BINS = 4, 4, 4


def cues_of(run: Run) -> dict[str, Any]:
    """The track's cue fields, from its best frame."""
    face = run.best
    patches = {cue: _patch(face.sample.image, face.box, region) for cue, region in REGIONS.items()}
    return {cue: _colours(patch).astype(float).round(3).tolist() for cue, patch in patches.items() if patch is not None}


def _patch(image: Image, box: Floats, region: tuple[float, float, float, float]) -> Image | None:
    corners = (box[:2] + box[2:] * np.reshape(region, (2, 2))) * image.shape[1::-1]
    (left, top), (right, bottom) = np.clip(corners, 0, image.shape[1::-1]).astype(int)
    if (right - left) * (bottom - top) < max(1, LEAST_VISIBLE * np.diff(corners, axis=0).prod()):
        return None
    return image[top:bottom, left:right]


def _colours(patch: Image) -> Floats:
    points = cv2.cvtColor(cv2.resize(patch, (POINTS, POINTS)), cv2.COLOR_BGR2HSV)
    counts = cv2.calcHist([points], [0, 1, 2], None, BINS, [0, 180, 0, 256, 0, 256]).ravel()
    roots: Floats = np.sqrt(counts / counts.sum())
    return roots
