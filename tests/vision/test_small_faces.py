"""Faces that the search of the shrunk frame would lose."""

import cv2
import numpy as np

from castline.vision import Video
from tests.vision.variants import H264, cast_of, encode

INSET = "scale=426:240,pad=1920:1080:100:100"


def test_a_small_inset_lists_its_people(worker, shared, tmp_path):
    clip = encode(shared / "videos/dinner.mp4", tmp_path / "inset.mp4", f"-t 25 -vf {INSET} {H264}")
    shots = list(worker.shots(Video(str(clip)), stream="s"))
    assert len(cast_of(shots)[1]) >= 5
    boxes = np.array([box[1:] for shot in shots for track in shot.tracks for box in track.boxes])
    centres = (boxes[:, :2] + boxes[:, 2:] / 2) * (1920, 1080)
    assert ((centres > 100) & (centres < (526, 340))).all()


def test_two_pictures_side_by_side_are_each_searched_as_finely_as_one(watch, mother):
    """There are too many faces for windows to follow."""
    tile = cv2.resize(mother[:240, 260:500], (30, 30), interpolation=cv2.INTER_AREA)
    picture = np.zeros_like(mother)
    picture[90:150, 90:270] = np.tile(tile, (2, 6, 1))
    [one], [two] = (watch([np.tile(picture, (1, copies, 1))] * 5) for copies in (1, 2))
    assert (len(one.tracks), len(two.tracks)) == (12, 24)
