"""Faces that the search of the shrunk frame would lose."""

import numpy as np
import pytest

from castline.vision import Video
from tests.vision.variants import H264, cast_of, encode

INSET = "scale=426:240,pad=1920:1080:100:100"


def shots_of(worker, source, target, filters):
    clip = encode(source, target, f"-t 25 -vf {filters} {H264}")
    return list(worker.shots(Video(str(clip)), stream="s"))


def face_seconds(shots):
    return sum(track.end - track.start for shot in shots for track in shot.tracks)


def test_a_small_inset_lists_its_people(worker, shared, tmp_path):
    shots = shots_of(worker, shared / "videos/dinner.mp4", tmp_path / "inset.mp4", INSET)
    assert len(cast_of(shots)[1]) == 5
    boxes = np.array([box[1:] for shot in shots for track in shot.tracks for box in track.boxes])
    centres = (boxes[:, :2] + boxes[:, 2:] / 2) * (1920, 1080)
    assert ((centres > 100) & (centres < (526, 340))).all()


def test_two_pictures_side_by_side_show_twice_the_faces(worker, shared, tmp_path):
    video = shared / "videos/kitchen.mp4"
    one = shots_of(worker, video, tmp_path / "one.mp4", "scale=640:360,setsar=1")
    two = shots_of(worker, video, tmp_path / "two.mp4", "scale=640:360,setsar=1,split,hstack")
    assert face_seconds(two) == pytest.approx(2 * face_seconds(one), rel=0.1)
