"""Small portraits for the dashboard."""

import base64

import cv2
import numpy as np

from castline.vision.arrays import Floats, Image

SIDE = 128
MARGIN = 1.5
"""The portrait's side over the face's longer one: room for the hair and the chin."""
JPEG_QUALITY = 82


def thumbnail(image: Image, box: Floats) -> str:
    """A square around the face, moved as needed to lie inside the image, as a base64 JPEG."""
    size = np.array(image.shape[1::-1])
    centre, extent = (box[:2] + box[2:] * (0.5, 0.45)) * size, box[2:] * size
    side = int(np.clip(MARGIN * extent.max(), 1, size.min()))
    left, top = np.clip(centre - side / 2, 0, size - side).astype(int)
    square = image[top : top + side, left : left + side]
    portrait = cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_CUBIC)
    _, jpeg = cv2.imencode(".jpg", portrait, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])
    return base64.b64encode(jpeg.tobytes()).decode()
