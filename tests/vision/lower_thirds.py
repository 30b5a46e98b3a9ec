"""Draws captions and other text over footage."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

BUNDLED_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
WHITE, NAVY = (255, 255, 255), (80, 35, 15, 255)


class Style(NamedTuple):
    font: Path = BUNDLED_FONTS / "DejaVuSans.ttf"
    size: float = 0.055
    """As a share of the picture's height."""
    ink: tuple = WHITE
    plate: tuple | None = NAVY
    """In BGR with its opacity. Without one, the letters have an outline."""
    centred: bool = False


class Graphic(NamedTuple):
    """Its pixels in BGRA, and where its top left corner goes."""

    pixels: np.ndarray
    left: int
    top: int


@cache
def _font(path, pixels):
    return ImageFont.truetype(str(path), pixels)


def graphic(shape, lines, x, y, style=None, smaller=0.68, widest=None):
    """The first line in full size and the others smaller. `x` is their left or centre, and `y` their bottom."""
    (height, width, _), style = shape, style or Style()
    size = max(6, round(style.size * height))
    fonts = [_font(style.font, round(size * (smaller if number else 1))) for number in range(len(lines))]
    across = round(max(font.getlength(line) for font, line in zip(fonts, lines, strict=True))) + size
    if widest and across > widest * width:
        return graphic(shape, lines, x, y, style._replace(size=style.size * 0.93), smaller, widest)
    image = Image.new("RGBA", (across, round(sum(1.25 * font.size for font in fonts) + size / 3)), style.plate or 0)
    draw, top = ImageDraw.Draw(image), size / 6
    outline = {} if style.plate else {"stroke_width": max(1, size // 14), "stroke_fill": (0, 0, 0)}
    for font, line in zip(fonts, lines, strict=True):
        left = (across - font.getlength(line)) / 2 if style.centred else size / 2
        draw.text((left, top + font.size), line, style.ink, font, "ls", **outline)
        top += 1.25 * font.size
    return Graphic(np.array(image), round(x * width - style.centred * across / 2), round(y * height) - image.height)


def laid_over(image, *graphics, opacity=1.0):
    image = image.copy()
    for pixels, left, top in graphics:
        under = image[max(0, top) : top + len(pixels), max(0, left) : max(0, left + pixels.shape[1])]
        over = pixels[max(0, -top) :, max(0, -left) :][: under.shape[0], : under.shape[1]]
        if under.size:
            share = over[..., 3].astype(np.float32) * np.float32(opacity / 255)
            under[:] = cv2.blendLinear(np.ascontiguousarray(over[..., :3]), under, share, 1 - share)
    return image


def captioned(image, *lines, x=0.06, y=0.92, **style):
    return laid_over(image, graphic(image.shape, lines, x, y, Style(**style)))


def half_around(image, x):
    """The half of the picture's width that is centred on `x`, for a split screen."""
    width = image.shape[1]
    left = int(np.clip(x * width - width / 4, 0, width / 2))
    return image[:, left : left + width // 2]


def grid_of(images):
    """Four pictures, as in a video call."""
    tiles = [cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for image in images]
    return np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
