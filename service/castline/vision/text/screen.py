"""Keeps track of the lines of text on one source's screen, and runs the models as seldom as it can."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from castline.messages.name_forms import folded
from castline.vision.arrays import Image
from castline.vision.text.edges import SIDE, Imprint, Look, Slopes, patches
from castline.vision.text.models import DOUBTFUL_ACCENT, STRIDE, Reading, TextModels
from castline.vision.text.rectangles import Rectangle

MAX_LINES = 32
MARGIN = 12
"""The rows above and below a patch that the detector is shown."""
DETECTING, READING = 0.35e-6, 4.5e-3
"""About the processor seconds for a pixel, and for a square of a line's height. They are counted and not timed, so
that a video gives the same names on every machine."""
ALLOWANCE, MAX_SAVED = 0.05, 3.0
"""The processor seconds that a second of video earns for the models, and how many can be saved up."""
OPENING, SQUEEZE = 4.5, 0.7
"""So many heights of a long line are read, and this much narrower, to learn whether the rest is worth it."""
STRETCH, ROOM = 1.35, 0.12
"""A name's second reading is this much wider, and has this share of its height added above and below."""
ACCENT, DISAGREEING = 0.3, 0.9
"""Where the two readings differ: how much certainty an accent is worth, and how much of it the better one keeps."""


@dataclass(eq=False, repr=False)
class Line:
    box: Rectangle
    imprint: Imprint
    picture: Image
    roomy: Image
    opening: Reading | None = None
    whole: Reading | None = None
    careful: Reading | None = None

    @property
    def length(self) -> float:
        """In heights."""
        return self.box.width / self.box.height


class Screen:
    def __init__(self, models: TextModels) -> None:
        self._models = models
        self._known: list[Line] = []
        """The one that showed last comes first."""
        self._showing: list[Line] = []
        self._examined: Slopes = np.zeros((0, 0), np.int16)
        """The edges that the detector has been shown, so that scenery is shown once."""
        self._saved, self._time = MAX_SAVED, 0.0

    def lines(self, look: Look, before: Look, top: int) -> list[Line]:
        """The lines that show in `look`. New ones are sought from the row `top` down, among what `before` shows too."""
        self._saved = min(MAX_SAVED, self._saved + ALLOWANCE * max(0, look.time - self._time))
        self._time = look.time
        if self._examined.shape != look.slopes.shape:
            self._examined = np.zeros_like(look.slopes)
        showing = [line for line in self._known if line.imprint.shows_in(look)]
        for line in set(self._showing) - set(showing):
            self._examined[line.box.slices] = 0
        for line in showing:
            self._examined[line.box.slices] = look.slopes[line.box.slices]
        for strip in _strips(patches(look, before, self._examined, top), look) if self._saved > 0 else ():
            for line in self._found(strip, look, before, showing):
                showing = [line, *(other for other in showing if not _overlap(line.box, other.box))]
        self._showing = showing
        # A name is read anew each time it comes, as an imprint cannot tell "Mario" from "Maria".
        gone = [line for line in self._known if line not in showing and not line.careful]
        self._known = [*showing, *gone][:MAX_LINES]
        return [line for line in showing if not any(_is_within(line.box, other.box) for other in showing)]

    def opening(self, line: Line) -> Reading:
        if line.whole or line.length < 1.8 * OPENING:
            return self.whole(line)
        if not line.opening:
            start = line.picture[:, : round(OPENING * len(line.picture))]
            line.opening = self._read(start, SQUEEZE)
        return line.opening

    def whole(self, line: Line) -> Reading:
        line.whole = line.whole or self._read(line.picture)
        return line.whole

    def carefully(self, line: Line) -> Reading:
        """A name is read again, wider and with room for the accents that the detector's box cuts off."""
        line.careful = line.careful or _better(self.whole(line), self._read(line.roomy, STRETCH))
        return line.careful

    def _read(self, picture: Image, squeeze: float = 1) -> Reading:
        self._saved -= READING * squeeze * picture.shape[1] / picture.shape[0]
        return self._models.recogniser.read(picture, squeeze)

    def _found(self, strip: Rectangle, look: Look, before: Look, showing: list[Line]) -> Iterator[Line]:
        """The new lines in a strip. One that is cut off or still moving is left for a later look."""
        self._saved -= DETECTING * strip.width * strip.height
        image = np.asarray(cv2.resize(look.sample.at_least(SIDE), look.size, interpolation=cv2.INTER_CUBIC), np.uint8)
        examined = self._examined.copy()
        self._examined[strip.slices] = look.slopes[strip.slices]
        for found in _joined(self._models.detector.lines(image[strip.slices])):
            box = found.lowered(strip.top)
            if (box.top < strip.top > 0) or (box.bottom > strip.bottom < look.size[1]):
                self._examined[box.slices] = examined[box.slices] if _could_fit(box, strip) else look.slopes[box.slices]
            elif not (imprint := Imprint(look, box)).shows_in(before):
                self._examined[box.slices] = 0
            elif box.left < -2 or box.right > look.size[0] + 2:
                continue  # It runs out of the picture.
            elif not any(_is_same(box, line.box) for line in showing):
                picture, roomy = _pictures(look.sample.image, box)
                if picture.size:
                    yield Line(box, imprint, picture, roomy)


def _strips(found: list[Rectangle], look: Look) -> list[Rectangle]:
    """They span the picture, so that no end of a headline is taken for a whole line."""
    width, height = look.size
    strips: list[Rectangle] = []
    for patch in sorted(found, key=lambda patch: patch.top):
        margin = max(MARGIN, min(patch.height, 2 * MARGIN))
        strip = Rectangle(0, max(0, patch.top - margin), width, patch.bottom + margin)
        strips.append(strips.pop().joined(strip) if strips and strips[-1].gap_down(strip) < 0 else strip)
    return [_filled(strip, height) for strip in strips]


def _filled(strip: Rectangle, height: int) -> Rectangle:
    """Grown to the rows that the detector works on anyway."""
    rows = min(height, strip.height + -strip.height % STRIDE)
    top = min(max(0, round(strip.y - rows / 2)), height - rows)
    return strip._replace(top=top, bottom=top + rows)


def _joined(boxes: list[Rectangle]) -> list[Rectangle]:
    """The detector sometimes parts a line between two words."""
    lines: list[Rectangle] = []
    for box in sorted(boxes):
        for index, line in enumerate(lines):
            low, high = sorted((line.height, box.height))
            if line.is_level_with(box) and high < 1.4 * low and line.gap_across(box) < 0.3 * low:
                lines[index] = line.joined(box)
                break
        else:
            lines.append(box)
    return lines


def _better(first: Reading, second: Reading) -> Reading:
    """Accents are more often lost than made up."""
    if first.text.upper() == second.text.upper():
        return max(first, second, key=lambda reading: reading.certainty)
    is_one_name = folded(first.text) == folded(second.text)

    def merit(reading: Reading) -> float:
        return reading.certainty + is_one_name * ACCENT * sum(not letter.isascii() for letter in reading.text)

    text, certainty = max(first, second, key=merit)
    return Reading(text, max(certainty * DISAGREEING, is_one_name * min(certainty, DOUBTFUL_ACCENT)))


def _pictures(detail: Image, box: Rectangle) -> tuple[Image, Image]:
    box = box.scaled(max(detail.shape) / SIDE)
    return detail[box.slices].copy(), detail[box.grown(0, round(ROOM * box.height)).slices].copy()


def _could_fit(box: Rectangle, strip: Rectangle) -> bool:
    """Whether a line that this strip cuts off lies at its edge, so that another strip may hold it whole."""
    return not strip.top + MARGIN < box.y < strip.bottom - MARGIN


def _overlap(box: Rectangle, other: Rectangle) -> bool:
    return box.is_level_with(other) and box.gap_across(other) < -box.height


def _is_within(box: Rectangle, other: Rectangle) -> bool:
    """A known line may be the start of a longer one."""
    return _overlap(box, other) and box.width < other.width


def _is_same(box: Rectangle, other: Rectangle) -> bool:
    return box.is_level_with(other) and max(abs(box.left - other.left), abs(box.right - other.right)) < box.height / 2
