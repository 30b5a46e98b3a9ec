"""The cheap tests, on the upright edges of a small grey picture: where may text have settled, and is it still there?"""

from functools import cached_property
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from castline.vision.pictures.pieces import OVERVIEW_SIDE, Sample
from castline.vision.text.rectangles import Rectangle

SIDE = OVERVIEW_SIDE
"""All rectangles are in a picture whose longer side has this many pixels."""
STRONG = 44
"""The least step across an edge of a letter, in grey levels."""
WINDOW, DENSE = (25, 5), 0.09
"""In a window on text, at least this share of the pixels are rising edges, and as many are falling ones."""
MIN_WIDTH, MIN_HEIGHT, MIN_STROKES = 22, 4, 5
SETTLED, DRIFT = 0.6, 0.12
"""In a caption this share of the edges stay, and they change by less than that. A sign drifts with the camera."""
MOST, HALF = 0.7, 0.5

Slopes = NDArray[np.int16]
Mask = NDArray[np.bool_]


class Look:
    """An examined frame, at the size at which text is looked for."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.time = sample, sample.start
        height, width, _ = sample.at_least(SIDE).shape
        self.size = max(1, round(width * SIDE / max(width, height))), max(1, round(height * SIDE / max(width, height)))

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.resize(cv2.cvtColor(self.sample.at_least(SIDE), cv2.COLOR_BGR2GRAY), self.size), np.uint8)

    @cached_property
    def slopes(self) -> Slopes:
        """How much brighter the pixel on the right is than the one on the left."""
        return np.asarray(cv2.Sobel(self.grey, cv2.CV_16S, 1, 0, ksize=1), np.int16)


class Imprint:
    """The edges of a line of text, by which it is known again without reading it."""

    def __init__(self, look: Look, box: Rectangle) -> None:
        self._box, self._size = box, look.size
        self._slopes = look.slopes[box.slices].copy()
        steps = np.abs(self._slopes)
        strongest = np.sort(steps, axis=None)[round(0.97 * (steps.size - 1))]  # `percentile` imports much.
        self._edges = steps > max(STRONG, strongest) / 2
        self._letters = np.arange(0, steps.shape[1], max(4, box.height * 2 // 3))
        counts = self._by_letter(self._edges)
        self._needed = np.where(counts >= 0.4 * median(counts.tolist()), HALF * counts, 0)

    def shows_in(self, look: Look) -> bool:
        """Each letter's width of it must be there, since two names may differ in little."""
        kept = self._kept_in(look)
        return bool(kept.sum() >= MOST * self._edges.sum() and (self._by_letter(kept) >= self._needed).all())

    def may_show_in(self, look: Look) -> bool:
        """It allows for another picture behind the letters."""
        return bool(self._kept_in(look).sum() >= HALF * self._edges.sum())

    def _kept_in(self, look: Look) -> Mask:
        if look.size != self._size:
            return np.zeros_like(self._edges)
        changes = np.abs(self._slopes - look.slopes[self._box.slices])
        return np.asarray(self._edges & (changes < np.abs(self._slopes) >> 1))

    def _by_letter(self, edges: Mask) -> NDArray[np.int64]:
        return np.add.reduceat(edges.sum(axis=0), self._letters)


def patches(look: Look, before: Look, examined: Slopes, top: int) -> list[Rectangle]:
    """What looks like text from the row `top` down, stood still since `before`, and is not among the `examined`."""
    slopes = look.slopes[top:]
    steps, changes = np.abs(slopes), cv2.absdiff(slopes, before.slopes[top:])
    strong, leeway = steps > STRONG, steps >> 1
    settled = strong & (changes < leeway)
    fresh = settled & (cv2.absdiff(slopes, examined[top:]) >= leeway)
    found = []
    for box in _dense(fresh, slopes):
        at = box.slices
        stands = settled[at].sum() > SETTLED * strong[at].sum()  # Some of a ticker's edges meet by chance.
        is_steady = changes[at][settled[at]].sum() < DRIFT * steps[at][settled[at]].sum()
        grey = look.grey[box.lowered(top).grown(0, 1).slices]
        if stands and is_steady and _has_strokes(fresh[at] & (slopes[at] > 0), grey):
            found.append(box.lowered(top))
    return found


def _dense(edges: Mask, slopes: Slopes) -> list[Rectangle]:
    """Where rising and falling edges crowd. Most pictures have a few busy rows at most, so the rest are left out."""
    rows = np.flatnonzero(cv2.reduce(edges.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) >= 2 * MIN_STROKES)
    if len(rows) < MIN_HEIGHT:
        return []
    first = max(0, int(rows[0]) - WINDOW[1])
    busy = slice(first, rows[-1] + WINDOW[1])
    rising = edges[busy] & (slopes[busy] > 0)
    density = cv2.min(
        *(cv2.blur(side.view(np.uint8) * np.uint8(255), WINDOW) for side in (rising, edges[busy] ^ rising))
    )
    outlines, _ = cv2.findContours(
        (density > int(255 * DENSE)).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return [
        Rectangle(left, top, left + width, top + height).lowered(first)
        for left, top, width, height in map(cv2.boundingRect, outlines)
        if width >= MIN_WIDTH and height >= MIN_HEIGHT
    ]


def _has_strokes(rising: Mask, grey: NDArray[np.uint8]) -> bool:
    """Letters have many upright strokes in a row, and level ones too, which a fence or a curtain lacks."""
    strokes = (rising[:, 1:] & ~rising[:, :-1]).sum(axis=1).max()
    level = np.count_nonzero(cv2.absdiff(grey[2:], grey[:-2]) > STRONG)
    return bool(strokes >= MIN_STROKES and level > 0.5 * rising.sum())
