"""Draws the picture of a simulated shot: its faces in a studio, with the channel's name and any name caption."""

import base64
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from castline.messages import Shot, Track

WIDTH, HEIGHT = 640, 360
WALL, DESK, BANNER, WHITE = (74, 52, 36), (48, 34, 24), (150, 84, 24), (250, 250, 250)
PORTRAIT = 1.7
"""The side of a head and shoulders, in heights of its face."""

Picture = NDArray[np.uint8]


def picture_of(shot: Shot) -> Picture:
    """In blue, green and red."""
    picture = _empty_studio().copy()
    for track in shot.tracks:
        _seat(picture, track)
        if caption := track.caption:
            cv2.rectangle(picture, (40, 282), (400, 340), BANNER, cv2.FILLED)
            _write(picture, caption.name, (52, 308), 0.8)
            _write(picture, caption.role or "", (52, 331), 0.55)
    _write(picture, "adverts" if shot.breaks else shot.stream, (16, 26), 0.55)
    return picture


@cache
def _empty_studio() -> Picture:
    picture = np.full((HEIGHT, WIDTH, 3), WALL, np.uint8)
    picture[HEIGHT * 3 // 4 :] = DESK
    return picture


def _seat(picture: Picture, track: Track) -> None:
    _, left, top, width, height = track.boxes[0]
    portrait = cv2.imdecode(np.frombuffer(base64.b64decode(track.thumbnail or ""), np.uint8), cv2.IMREAD_COLOR)
    assert portrait is not None
    side = PORTRAIT * height * HEIGHT
    scale, x, y = side / len(portrait), (left + width / 2) * WIDTH, (top + height / 2) * HEIGHT
    placing = np.array([[scale, 0, x - side / 2], [0, scale, y - side * 0.45]])
    cv2.warpAffine(portrait, placing, (WIDTH, HEIGHT), picture, borderMode=cv2.BORDER_TRANSPARENT)


def _write(picture: Picture, text: str, place: tuple[int, int], size: float) -> None:
    cv2.putText(picture, text, place, cv2.FONT_HERSHEY_DUPLEX, size, WHITE, 1, cv2.LINE_AA)
