"""Whole pictures as they are stored."""

import cv2

from castline.vision.arrays import Image
from castline.vision.pictures.frames import fitted

QUALITY = 72


def jpeg_of(image: Image, side: int) -> bytes:
    """Shrunk, if needed, to fit a square."""
    height, width, _ = image.shape
    # Averaging over areas is several times slower, and a picture shrunk by less than half hardly shows it.
    method = cv2.INTER_AREA if max(width, height) >= 2 * side else cv2.INTER_LINEAR
    sized = cv2.resize(image, fitted(width, height, side), interpolation=method)
    return cv2.imencode(".jpg", sized, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
