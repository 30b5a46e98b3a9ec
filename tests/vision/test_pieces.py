import numpy as np
import pytest

from castline.vision import Video
from castline.vision.pieces import pieces
from tests.vision.clips import scenery, write


def cuts(source):
    return [piece.start for piece in pieces(Video(str(source)).frames()) if piece.follows_cut]


@pytest.mark.parametrize("brightness", [1, 0.1])
def test_cuts_are_found_to_the_frame(tmp_path, brightness):
    images = scenery(13, seed=1) + scenery(3, seed=2) + scenery(70, seed=3) + scenery(9, seed=4)
    dimmed = [(image * brightness).astype(np.uint8) for image in images]
    assert cuts(write(tmp_path / "clip.mp4", dimmed)) == [0, 0.52, 0.64, 3.44]


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_fast_pan_is_not_a_run_of_cuts(tmp_path, repeats):
    images = [image for image in scenery(40, speed=6) for _ in range(repeats)]
    assert [time for time in cuts(write(tmp_path / "clip.mp4", images)) if time > 0.2] == []


def test_the_cuts_of_a_real_clip(shared):
    assert cuts(shared / "videos" / "kitchen.mp4") == pytest.approx([0, 2.5, 5.17], abs=0.01)


def test_a_fifth_of_the_frames_are_examined(tmp_path):
    found = list(pieces(Video(write(tmp_path / "clip.mp4", scenery(110))).frames()))
    assert [(piece.start, piece.end, len(piece.samples)) for piece in found] == [(0, 2, 10), (2, 4, 10), (4, 4.4, 2)]
