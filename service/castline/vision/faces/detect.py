"""YuNet's input and output: from an image to a tensor, and from the network's grids to faces."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from castline.vision.arrays import Floats, Image

STRIDES = (8, 16, 32)
OUTPUTS = [f"{head}_{stride}" for head in ("cls", "obj", "bbox", "kps") for stride in STRIDES]
MIN_SCORE = 0.6
MAX_OVERLAP = 0.3
MAX_FACES = 32
"""In one frame. The most certain are kept, which bounds the cost of a crowd and the tracks in a shot."""


@dataclass(frozen=True)
class Detection:
    """A face, in fractions of the image's width and height."""

    box: Floats
    """Left, top, width, height. It may reach past the image's edge."""
    landmarks: Floats
    """Five points: the eyes, the tip of the nose and the corners of the mouth, each pair from the image's left."""
    score: float


def detector_input(image: Image) -> Floats:
    """Pad the image to whole cells of the coarsest grid, and put its channels first."""
    height, width, _ = image.shape
    tensor = np.zeros((1, 3, height + -height % STRIDES[-1], width + -width % STRIDES[-1]), np.float32)
    for plane, channel in zip(tensor[0], cv2.split(image), strict=True):
        plane[:height, :width] = channel
    return tensor


def detections(outputs: Mapping[str, Floats], image: Image) -> list[Detection]:
    """The faces in the network's outputs for `image`, the most certain first."""
    height, width, _ = image.shape
    every_grid = (_candidates(outputs, stride, (width + -width % STRIDES[-1]) // stride) for stride in STRIDES)
    if not (grids := list(filter(None, every_grid))):
        return []
    boxes, landmarks, scores = (np.concatenate(column) for column in zip(*grids, strict=True))
    kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), MIN_SCORE, MAX_OVERLAP)
    size = np.array([width, height] * 2, np.float32)
    return [Detection(boxes[i] / size, landmarks[i] / size[:2], float(scores[i])) for i in kept[:MAX_FACES]]


def _candidates(outputs: Mapping[str, Floats], stride: int, columns: int) -> tuple[Floats, Floats, Floats] | None:
    """Boxes, landmarks and scores of the cells of one grid that see a face, in pixels."""
    squares = (outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).ravel()
    [cells] = (squares >= MIN_SCORE**2).nonzero()
    if not cells.size:
        return None
    corners = np.stack([cells % columns, cells // columns], axis=1).astype(np.float32)
    regressed = outputs[f"bbox_{stride}"][0, cells]
    centres, sizes = corners + regressed[:, :2], np.exp(regressed[:, 2:])
    landmarks = corners[:, None] + outputs[f"kps_{stride}"][0, cells].reshape(-1, 5, 2)
    return np.hstack([centres - sizes / 2, sizes]) * stride, landmarks * stride, np.sqrt(squares[cells])
