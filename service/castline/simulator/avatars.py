"""Draws a flat portrait for each simulated person."""

import base64
import random
from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

Colour = tuple[int, int, int]

SIZE = 192
ZOOM = 6  # Canvas pixels for each of the 100 units across a portrait; shrinking the canvas smooths the edges.
BLURS = ((0.6, 0.0), (0.35, 2.5), (0.0, 5.0))  # From this quality up, blur by this many pixels.

SKINS = ("fbdcc6", "f3c9a5", "e6b08a", "cf9668", "b37a4e", "93603c", "744a2f")
HAIRS = ("1d1a1f", "2b2024", "43291d", "6b4226", "a4502a", "d2a453", "8d8d96", "dcdce0")
CLOTHES = ("22335b", "8c2f39", "1f5c54", "30343f", "5a3f8c", "d98e32", "2d6cb5", "ece8e1")
BACKDROPS = ("8fc1d4", "a8d0b0", "f0c987", "e8a598", "b9a9dc", "7fb8b0", "e6b3c8", "9fb4e0", "d5d99a", "c4cad4")
INK, WHITE, LIPS = (40, 30, 34), (250, 250, 250), (70, 62, 150)


def avatar(seed: int, quality: float) -> str:
    """The portrait that follows from `seed`, as a base64 JPEG, blurred if the quality is poor."""
    return _portrait(seed, next(blur for floor, blur in BLURS if quality >= floor))


@lru_cache(maxsize=1024)
def _portrait(seed: int, blur: float) -> str:
    image = cv2.resize(_Sitter(seed).draw(), (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    if blur:
        image = cv2.GaussianBlur(image, (0, 0), blur)
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])
    return base64.b64encode(jpeg.tobytes()).decode()


def _bgr(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code)
    return blue, green, red


def _shade(colour: Colour, light: float) -> Colour:
    blue, green, red = (min(255, round(channel * light)) for channel in colour)
    return blue, green, red


class _Sitter:
    """One portrait. `x` counts from the middle and `y` from the top, in hundredths of its width."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._skin, self._hair, self._clothes, self._backdrop = (
            _bgr(self._random.choice(palette)) for palette in (SKINS, HAIRS, CLOTHES, BACKDROPS)
        )
        self._cheek = self._random.uniform(19, 22)
        self._canvas = np.zeros((100 * ZOOM, 100 * ZOOM, 3), np.uint8)

    def draw(self) -> np.ndarray:
        styles: list[tuple[Callable[[], None], Callable[[], None], bool]] = [
            (self._cropped, self._parting, True),
            (self._cropped, self._quiff, True),
            (self._cropped, self._hairline, True),
            (self._curls, self._hairline, True),
            (self._curls, self._parting, False),
            (self._bob, self._fringe, False),
            (self._long, self._parting, False),
            (self._long, self._curtains, False),
            (self._bun, self._curtains, False),
        ]
        behind, in_front, may_have_beard = self._random.choice(styles)
        self._canvas[:] = self._backdrop
        self._oval(0, 50, 43, 43, _shade(self._backdrop, 1.07))
        behind()
        self._body()
        self._head(bearded=may_have_beard and self._random.random() < 0.4)
        in_front()
        self._features()
        return self._canvas

    def _oval(
        self,
        x: float,
        y: float,
        across: float,
        down: float,
        colour: Colour,
        arc: tuple[int, int] = (0, 360),
        *,
        tilt: float = 0,
        line: float | None = None,
    ) -> None:
        centre, axes = (round((50 + x) * ZOOM), round(y * ZOOM)), (round(across * ZOOM), round(down * ZOOM))
        thickness = round(line * ZOOM) if line else cv2.FILLED
        cv2.ellipse(self._canvas, centre, axes, tilt, *arc, colour, thickness, cv2.LINE_AA)

    def _body(self) -> None:
        self._oval(0, 106, 39, 27, self._clothes)
        self._oval(0, 81, 12.5, 11, _shade(self._clothes, 0.78), (-8, 188))
        self._oval(0, 75, 9.5, 14, _shade(self._skin, 0.88))

    def _head(self, *, bearded: bool) -> None:
        for side in (-1, 1):
            self._oval(side * self._cheek, 50, 3.6, 5, _shade(self._skin, 0.93))
        self._oval(0, 48, self._cheek, 26, self._skin)
        if bearded:
            self._oval(0, 52, self._cheek, 24.5, self._hair, (0, 180))
            self._oval(0, 50, self._cheek - 2, 8.5, self._skin)
            self._oval(0, 63.5, 7.5, 4.4, self._skin)

    def _features(self) -> None:
        apart, arch = self._random.uniform(7.8, 9.2), self._random.uniform(1, 2.2)
        for x in (-apart, apart):
            self._oval(x, 48.5, 2.1, 2.5, INK)
            self._oval(x + 0.7, 47.6, 0.6, 0.6, WHITE)
            self._oval(x, 43, 4, arch, _shade(self._hair, 0.7), (200, 340), line=1.2)
        self._oval(0, 54.5, 2.8, 2.2, _shade(self._skin, 0.78), (20, 160), line=1)
        smile = self._random.uniform(4.5, 6)
        if self._random.random() < 0.55:
            self._oval(0, 62, smile, 4.2, LIPS, (0, 180))
            self._oval(0, 62.2, smile - 1, 2, WHITE, (0, 180))
        else:
            self._oval(0, 61.5, smile, 3, _shade(LIPS, 0.8), (20, 160), line=1.2)
        if self._random.random() < 0.28:
            for x in (-apart, apart):
                self._oval(x, 48.8, 6.2, 5.4, INK, line=1)
            self._oval(0, 48.5, apart - 6, 1.2, INK, (180, 360), line=1)

    def _cropped(self) -> None:
        self._oval(0, 39, self._cheek + 1.8, 21, self._hair)

    def _curls(self) -> None:
        self._oval(0, 38, self._cheek + 3, 22, self._hair)
        for angle in np.radians(np.linspace(160, 380, 10)):
            self._oval((self._cheek + 1) * np.cos(angle), 39 + 21 * np.sin(angle), 7.5, 7.5, self._hair)

    def _bob(self) -> None:
        self._oval(0, 45, self._cheek + 6, 29, self._hair)
        self._oval(0, 61, self._cheek + 7.5, 13, self._hair)

    def _long(self) -> None:
        self._oval(0, 44, self._cheek + 5, 28, self._hair)
        self._oval(0, 70, self._cheek + 8, 38, self._hair)

    def _bun(self) -> None:
        self._oval(0, 14, 9.5, 8.5, _shade(self._hair, 0.88))
        self._cropped()

    def _hairline(self) -> None:
        self._oval(0, 33, self._cheek - 2, 13, self._hair, (180, 360))

    def _fringe(self) -> None:
        self._oval(0, 38, self._cheek + 1, 19, self._hair, (180, 360))

    def _parting(self) -> None:
        side = self._random.choice((-1, 1))
        self._oval(side * 5, 28, 19, 8.5, self._hair, tilt=side * 22)
        self._oval(side * -14, 31, 11, 5, self._hair, tilt=side * -52)

    def _quiff(self) -> None:
        self._hairline()
        self._oval(3, 22, 18, 8.5, self._hair, tilt=-10)

    def _curtains(self) -> None:
        for side in (-1, 1):
            self._oval(side * 11, 30, 16, 7.5, self._hair, tilt=side * 44)
