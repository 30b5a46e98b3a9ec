"""Decides whose face a caption belongs to, or that this cannot be told."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castline.vision.text.rectangles import Rectangle

ALONE, IN_ITS_PANEL, NEAREST = 0.99, 0.95, 0.8
"""How sure each kind of tie is."""
BYSTANDER = 0.5
"""A face this much smaller than the largest is in the background, unless it has its own panel or caption."""
SEAM_STEP, SEAM_SHARE = 10, 0.8
"""The border between two panels is a step of so many grey levels, along this share of a straight line."""
BORDER_REACH = 8

Grey = NDArray[np.uint8]


class Tie(NamedTuple):
    face: Rectangle
    chance: float


def owners(captions: Sequence[Rectangle], faces: Sequence[Rectangle], grey: Grey) -> dict[Rectangle, Tie]:
    """A caption is left out if it could be another's, and so are two that claim one face."""
    ties = {caption: tie for caption in captions if (tie := _tie(caption, captions, faces, grey))}
    return {
        caption: tie
        for caption, tie in ties.items()
        if all(
            _is_under(caption, tie.face) and not _is_under(other, tie.face)
            for other in ties
            if other != caption and ties[other].face == tie.face
        )
    }


def _tie(caption: Rectangle, captions: Sequence[Rectangle], faces: Sequence[Rectangle], grey: Grey) -> Tie | None:
    above = [face for face in faces if face.top < caption.y]
    faces = [face for face in faces if not any(_is_behind(face, other, caption, grey) for other in above)]
    row = [face for face in faces if not any(_is_in_other_row(caption, face, other, grey) for other in faces)]
    row = sorted((face for face in row if _may_name(caption, face)), key=lambda face: face.x)
    if len(row) == 1:
        is_apart = _is_across_the_middle(caption, row[0], grey)
        return None if is_apart else Tie(row[0], ALONE if len(faces) == 1 else IN_ITS_PANEL)
    level = sorted(other for other in captions if other.gap_down(caption) < caption.height)
    if len(level) == len(row):
        return Tie(row[level.index(caption)], IN_ITS_PANEL)
    for face in row:
        if chance := min(_chance_by_panel(caption, face, rival, grey) for rival in row if rival != face):
            return Tie(face, chance)
    return _in_a_two_shot(caption, row, grey.shape[1]) if len(row) == 2 else None


def _may_name(caption: Rectangle, face: Rectangle) -> bool:
    """It is under the face, or beside it."""
    return caption.y > face.top + (0.8 * face.height if caption.gap_across(face) < 0 else 0)


def _is_under(caption: Rectangle, face: Rectangle) -> bool:
    return abs(caption.x - face.x) < max(face.width, caption.width / 2)


def _is_behind(face: Rectangle, other: Rectangle, caption: Rectangle, grey: Grey) -> bool:
    is_close = 0 < caption.y - face.y < 2.5 * face.height and caption.gap_across(face) < face.width
    if face.height >= BYSTANDER * other.height or is_close:
        return False
    both = face.joined(other)
    is_beside = _border(_rows_above(caption, face, grey), min(face.right, other.right), max(face.left, other.left))
    is_stacked = _border(grey.T[both.slices[1]], min(face.bottom, other.bottom), max(face.top, other.top))
    return not (is_beside or is_stacked)


def _is_in_other_row(caption: Rectangle, face: Rectangle, other: Rectangle, grey: Grey) -> bool:
    """Whether the two are in different rows of a grid, and the caption is in that of `other`."""
    upper, lower = sorted((face, other), key=lambda box: box.y)
    if upper.bottom >= lower.top:
        return False
    columns = grey.T[upper.joined(lower).joined(caption).slices[1]]
    seam = _border(columns, upper.bottom, lower.top)
    if seam is not None:
        return face == (upper if caption.y > seam else lower)
    return face == upper and caption.y > lower.y and upper.gap_across(lower) < 0


def _chance_by_panel(caption: Rectangle, face: Rectangle, rival: Rectangle, grey: Grey) -> float:
    """That the caption is the face's and not its neighbour's. It is 0 where there is no telling."""
    left, right = sorted((face, rival), key=lambda box: box.x)
    rows = _rows_above(caption, face.joined(rival), grey)
    seam = _border(rows, left.right, right.left) or _seam(rows, left.right, right.left)
    inner = caption.grown(-caption.height, 0)
    if seam is None or not (inner.right <= seam if face == left else inner.left >= seam):
        return 0
    # A programme's usual caption starts at the left, whoever speaks.
    return IN_ITS_PANEL if face == right or _is_under(caption, face) else NEAREST


def _in_a_two_shot(caption: Rectangle, faces: Sequence[Rectangle], width: int) -> Tie | None:
    """Among more people, or two who stand close, some face is over the caption by chance."""
    face, rival = sorted(faces, key=lambda face: abs(face.x - caption.x))
    is_clear = abs(caption.x - rival.x) > max(3 * abs(caption.x - face.x), width / 4) and caption.gap_across(rival) > 0
    return Tie(face, NEAREST) if is_clear and _is_under(caption, face) else None


def _is_across_the_middle(caption: Rectangle, face: Rectangle, grey: Grey) -> bool:
    """Whether the screen is split in halves, and the caption is for the one in which no face was found."""
    start, stop = min(caption.right, face.right), max(caption.left, face.left)
    return _border(_rows_above(caption, face, grey), start, stop, [1 / 2]) is not None


def _border(grey: Grey, start: int, stop: int, shares: Sequence[float] = (1 / 2, 1 / 3, 2 / 3)) -> int | None:
    """A seam in that range just where equal panels meet, as a door frame seldom is."""
    borders = [border for share in shares if start < (border := round(share * grey.shape[1])) < stop]
    return next(filter(None, (_seam(grey, at - BORDER_REACH, at + BORDER_REACH) for at in borders)), None)


def _rows_above(caption: Rectangle, faces: Rectangle, grey: Grey) -> Grey:
    return grey[max(0, faces.top - faces.height // 4) : max(caption.top - caption.height, faces.bottom)]


def _seam(grey: Grey, start: int, stop: int) -> int | None:
    """The column in that range, and nearest to its middle, at which a straight edge runs through all the rows."""
    start = max(0, start)
    band = grey[:, start : max(start, stop)].astype(np.int16)
    if band.shape[1] < 3 or not len(band):
        return None
    steps = np.maximum(np.abs(band[:, 2:] - band[:, :-2]), np.abs(band[:, 1:-1] - band[:, :-2]))
    columns = np.flatnonzero((steps > SEAM_STEP).mean(axis=0) > SEAM_SHARE) + start + 1
    return min(columns.tolist(), key=lambda column: abs(column - (start + stop) / 2), default=None)
