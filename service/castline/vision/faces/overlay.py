"""Lays one view of a face over another, to tell how far it has moved and how much it has changed besides."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from castline.vision.arrays import Floats
from castline.vision.faces.sightings import Sighting

SIDE, FACE = 96, 48
"""In pixels: a view, and the face in the middle of it."""
_MIDDLE = (SIDE - 1) / 2
_FITTED = slice(22, 74)
_FEATURES = np.s_[26:70, 28:68]
_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-4
_NO_MASK = np.zeros(0, np.uint8)


class View(NamedTuple):
    """A face and its surroundings in grey, and where in the frame they were cut."""

    time: float
    pixels: Floats
    centre: complex
    scale: float
    """The frame's pixels in one of the view's."""


class Fit(NamedTuple):
    """Lengths are in face heights."""

    motion: NDArray[np.complex128]
    """The shift in the frame, and what zoom and turn add to it at the face's edge."""
    change: float
    """What motion does not explain, over the face's contrast: 0.1 for noise, 0.5 for speech, 1.4 for another face."""
    slip: float
    """How far the surroundings are from following the face."""


def view_of(face: Sighting) -> View:
    image = face.image_with(FACE)
    size, whole_size = np.array(image.shape[1::-1]), np.array(face.sample.image.shape[1::-1])
    side = round(float((face.box[2:] * size).max()) * SIDE / FACE)
    corner = ((face.box[:2] + face.box[2:] / 2) * size - side / 2).round().astype(int).clip(1 - side, size - 1)
    (left, top), (right, bottom) = near, far = np.clip([corner, corner + side], 0, size)
    grey = cv2.cvtColor(image[top:bottom, left:right], cv2.COLOR_BGR2GRAY)
    (before, above), (after, below) = (near - corner).tolist(), (corner + side - far).tolist()
    whole = cv2.copyMakeBorder(grey, above, below, before, after, cv2.BORDER_REPLICATE)
    pixels = cv2.resize(whole, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_LINEAR)
    centre, scale = complex(*(corner + side / 2) * whole_size / size), side / SIDE * whole_size.max() / size.max()
    return View(face.sample.start, pixels.astype(np.float32), centre, float(scale))


def overlay(view: View, other: View) -> Fit | None:
    """None if no shift, zoom and turn make the two alike."""
    blur = 0.8 / min(1, view.scale, other.scale)  # Both get the detail of the coarser one.
    fixed, moved = (_blurred(each.pixels, blur) for each in (view, other))
    template = fixed[_FITTED, _FITTED]
    start = np.array([[1, 0, _FITTED.start], [0, 1, _FITTED.start]], np.float32)
    try:
        _, affine = cv2.findTransformECC(template, moved, start, cv2.MOTION_AFFINE, _CRITERIA, _NO_MASK, 1)
    except cv2.error:  # It did not converge.
        return None
    # A turning head stretches and shears, which a picture does not, so only the similarity z -> a·z + b is undone.
    a = complex(affine[0, 0] + affine[1, 1], affine[1, 0] - affine[0, 1]) / 2
    centre = complex(*affine @ [_MIDDLE - _FITTED.start, _MIDDLE - _FITTED.start, 1])
    middle = complex(_MIDDLE, _MIDDLE)
    b = centre - a * middle
    warp = np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    undone = cv2.warpAffine(moved, warp, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    first, second = _detail(fixed), _detail(np.asarray(undone, np.float32))
    shift = (other.centre + (centre - middle) * other.scale - view.centre) / (view.scale * FACE)
    motion = np.array([shift, (a * other.scale / view.scale - 1) / 2])
    return Fit(motion, float(np.sqrt(np.mean((first - second)[_FEATURES] ** 2))), _slip(first, second))


def _slip(first: Floats, second: Floats) -> float:
    """The upper quartile of the optical flow that is left in a grid of cells, by Lucas and Kanade's method."""
    (y, x), t = np.gradient((first + second) / 2), first - second
    xx, xy, yy, xt, yt = (
        cv2.resize(product[6:-6, 6:-6], (7, 7), interpolation=cv2.INTER_AREA).astype(float)
        for product in (x * x, x * y, y * y, x * t, y * t)
    )
    xx, yy = xx + 0.01, yy + 0.01  # A blank cell counts as following.
    flow = np.hypot(yy * xt - xy * yt, xx * yt - xy * xt) / (xx * yy - xy**2)
    return float(np.sort(flow, axis=None)[flow.size * 3 // 4]) / FACE


def _detail(pixels: Floats) -> Floats:
    """Less the lighting and the contrast, so that a fade is no change."""
    detail = pixels - _blurred(pixels, 4)
    return detail / np.float32(detail[_FEATURES].std() + 0.1)


def _blurred(pixels: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), np.float32)
