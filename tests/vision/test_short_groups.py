"""MPEG-2 is decoded only where its key frames differ, and gives the cuts and times that all of it would."""

from itertools import pairwise

import numpy as np
import pytest

from castline.vision import Video
from castline.vision.pictures.pieces import pieces
from castline.vision.sources.decode import MAX_SKIP_SECONDS
from tests.vision.clips import scenery, write
from tests.vision.variants import encode

FORMS = {
    "no B-frames": "-g 12",
    "open groups": "-g 12 -bf 2",
    "closed groups": "-g 12 -bf 2 -flags +cgop",
    "interlaced": "-g 12 -bf 2 -flags +ildct+ilme",
    "29.97 a second": "-vf fps=30000/1001 -g 15 -bf 2",
    "long groups": "-g 50 -bf 2",
    "key frames only": "-g 1",
}


def mpeg2(images, folder, form="open groups", suffix=".ts"):
    """With no key frame at a cut, which would hand it to us."""
    options = f"-c:v mpeg2video -q:v 2 -sc_threshold 1000000000 {FORMS[form]}"
    return Video(str(encode(write(folder / "clean.mp4", images), folder / f"clip{suffix}", options)))


@pytest.mark.parametrize(
    ("form", "suffix"), [*((form, ".ts") for form in FORMS), ("open groups", ".mpg"), ("open groups", ".mkv")]
)
def test_cuts_are_found_within_groups_and_each_sample_shows_its_own_time(tmp_path, form, suffix):
    lengths = 31, 40, 7, 42
    images = [image for seed, length in enumerate(lengths) for image in scenery(length, seed, speed=0)]
    found = list(pieces(mpeg2(images, tmp_path, form, suffix)))
    cuts = [piece.start for piece in found if piece.follows_cut]
    assert cuts == pytest.approx([0, 1.24, 2.84, 3.12], abs=MAX_SKIP_SECONDS)
    samples = [sample for piece in found for sample in piece.samples]
    assert samples[-1].end == pytest.approx(4.8, abs=0.05)
    assert all(earlier.end == later.start for earlier, later in pairwise(samples))
    for sample in samples:
        assert round(sample.end - sample.start, 3) <= 0.501
        assert np.abs(sample.image - images[round(sample.start * 25)].astype(int)).mean() < 8


@pytest.mark.parametrize("form", ["no B-frames", "open groups", "29.97 a second"])
def test_of_a_quiet_picture_only_the_key_frames_are_decoded(tmp_path, form):
    video = mpeg2(scenery(120, speed=0), tmp_path, form)
    assert all(frame.picture.key_frame for frame in video.frames() if frame.start < 4)
    assert sum(1 for _ in video.frames(every=True)) >= 120


def test_a_moving_picture_is_still_examined_more_often(tmp_path):
    *_, piece = pieces(mpeg2(scenery(45, speed=2), tmp_path))
    assert len(piece.samples) >= 6
