"""Whole pictures as they are stored."""

import cv2

from castline.vision.arrays import Image
from castline.vision.pictures.sizes import shrunk

QUALITY = 72


def jpeg_of(image: Image, side: int) -> bytes:
    """Shrunk, if needed, to fit a square."""
    return cv2.imencode(".jpg", shrunk(image, side), [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
