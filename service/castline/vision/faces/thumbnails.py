"""Small portraits for the dashboard, and larger ones for the gallery."""

import base64

import cv2
import numpy as np

from castline.vision.arrays import Floats, Image
from castline.vision.faces.sightings import Sighting

SIDE = 128
MARGIN = 1.5
"""The portrait's side over the face's longer one: room for the hair and the chin."""
JPEG_QUALITY = 82
KEPT_SIDE, KEPT_MARGIN, KEPT_BYTES = 352, 2.2, 24_000
"""Of a gallery's photo. Another detector can find the face in it, and twenty of them fit in one message."""


def thumbnail(face: Sighting) -> str:
    """As a base64 JPEG."""
    image = face.image_with(SIDE / MARGIN)
    return base64.b64encode(_jpeg(_square(image, face.box, MARGIN), SIDE, JPEG_QUALITY)).decode()


def head_and_shoulders(image: Image, box: Floats) -> bytes:
    square = _square(image, box, KEPT_MARGIN)
    attempts = (_jpeg(square, min(len(square), KEPT_SIDE), quality) for quality in range(90, 0, -10))
    return next((jpeg for jpeg in attempts if len(jpeg) <= KEPT_BYTES), None) or _jpeg(square, SIDE, JPEG_QUALITY)


def _square(image: Image, box: Floats, margin: float) -> Image:
    """Around the face, and moved as needed to lie inside the image."""
    size = np.array(image.shape[1::-1])
    centre, extent = (box[:2] + box[2:] * (0.5, 0.45)) * size, box[2:] * size
    side = int(np.clip(margin * extent.max(), 1, size.min()))
    left, top = np.clip(centre - side / 2, 0, size - side).astype(int)
    return image[top : top + side, left : left + side]


def _jpeg(square: Image, side: int, quality: int) -> bytes:
    sized = cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA if len(square) > side else cv2.INTER_CUBIC)
    return cv2.imencode(".jpg", sized, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1].tobytes()
