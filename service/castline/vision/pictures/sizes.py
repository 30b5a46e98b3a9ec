"""Shrinks images that are converted already."""

from typing import cast

import cv2

from castline.vision.arrays import Image


def fitted(width: float, height: float, side: int) -> tuple[int, int]:
    """The width and height after shrinking, if needed, to fit a square."""
    scale = min(1, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def averaged(image: Image, side: int) -> Image:
    """Shrunk, if needed, to fit a square, by averaging over areas."""
    return _resized(image, side, cv2.INTER_AREA)


def shrunk(image: Image, side: int) -> Image:
    """The same, but interpolated down to half the size. That is several times faster, and hardly shows."""
    return _resized(image, side, cv2.INTER_AREA if max(image.shape) >= 2 * side else cv2.INTER_LINEAR)


def _resized(image: Image, side: int, method: int) -> Image:
    height, width, _ = image.shape
    size = fitted(width, height, side)
    return image if size == (width, height) else cast(Image, cv2.resize(image, size, interpolation=method))
