"""Ugly feeds give the same people at the same times as the clean clip that they are made from."""

import numpy as np
import pytest

from castline.vision import Video
from castline.vision.pictures.frames import Scaler
from tests.vision.variants import VARIANTS, cast_of, encode

SECONDS = 6


@pytest.fixture(scope="module")
def expected(worker, excerpt):
    return list(worker.shots(Video(str(excerpt)), stream="s"))


def on_screen(shots, time):
    return [track for shot in shots for track in shot.tracks if track.start <= time < track.end]


@pytest.mark.parametrize("name", VARIANTS)
def test_the_cast_and_its_times_are_those_of_the_clean_clip(worker, excerpt, expected, tmp_path, name):
    path = VARIANTS[name](excerpt, tmp_path / "ugly", SECONDS)
    shots = list(worker.shots(Video(str(path)), stream="s"))
    assert (shots[0].start, shots[-1].end) == pytest.approx((0, SECONDS), abs=0.2)
    times, clean_times = (
        sorted((person.first_seen, person.last_seen) for person in cast_of(found)[1]) for found in (shots, expected)
    )
    assert len(clean_times) == 3
    np.testing.assert_allclose(times, clean_times, atol=0.3)
    for time in 1, 3, 5:
        [ugly], [clean] = on_screen(shots, time), on_screen(expected, time)
        assert np.dot(ugly.embedding, clean.embedding) > 0.7


def test_an_interlaced_picture_shows_one_moment(tmp_path):
    flicker = "color=black:160x96:r=50:d=0.2,geq=lum=16+200*mod(N\\,2):cb=128:cr=128,interlace=lowpass=0"
    path = encode(flicker, tmp_path / "combed.ts", "-c:v mpeg2video -q:v 2 -flags +ildct+ilme", "-f lavfi")
    frame, *_ = Video(str(path)).frames()
    assert frame.picture.to_ndarray(format="gray").std() > 50
    assert Scaler(1000)(frame)[:-1].max() < 20
