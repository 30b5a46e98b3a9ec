import numpy as np
import pytest

from castline.vision import Video
from castline.vision.pictures.pieces import pieces
from castline.vision.sources.decode import MAX_SKIP_SECONDS
from tests.vision.clips import scenery, write


def cuts(source, every=False):
    return [piece.start for piece in pieces(Video(str(source)), every=every) if piece.follows_cut]


@pytest.mark.parametrize("brightness", [1, 0.1])
def test_cuts_are_found_to_the_frame(tmp_path, brightness):
    images = scenery(13, seed=1) + scenery(3, seed=2) + scenery(70, seed=3) + scenery(9, seed=4)
    dimmed = [(image * brightness).astype(np.uint8) for image in images]
    assert cuts(write(tmp_path / "clip.mp4", dimmed), every=True) == [0, 0.52, 0.64, 3.44]
    assert cuts(tmp_path / "clip.mp4") == pytest.approx([0, 0.52, 0.64, 3.44], abs=MAX_SKIP_SECONDS)


def test_black_bars_hide_no_cut(tmp_path):
    pale = [image // 4 + 150 for image in scenery(12, seed=1) + scenery(12, seed=2)]
    assert cuts(write(tmp_path / "clip.mp4", [np.pad(image, ((48, 48), (0, 0), (0, 0))) for image in pale])) == [
        0,
        0.48,
    ]


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_fast_pan_is_not_a_run_of_cuts(tmp_path, repeats):
    images = [image for image in scenery(40, speed=6) for _ in range(repeats)]
    assert [time for time in cuts(write(tmp_path / "clip.mp4", images)) if time > 0.2] == []


def test_the_cuts_of_a_real_clip(shared):
    assert cuts(shared / "videos" / "kitchen.mp4") == pytest.approx([0, 2.5, 5.17], abs=0.01)


@pytest.mark.parametrize(("speed", "every", "fewest", "most"), [(0, False, 4, 5), (2, False, 6, 10), (0, True, 45, 45)])
def test_more_frames_are_examined_where_the_picture_moves(tmp_path, speed, every, fewest, most):
    [piece] = pieces(Video(write(tmp_path / "clip.mp4", scenery(45, speed=speed))), every=every)
    assert fewest <= len(piece.samples) <= most
