import base64
import os
import subprocess
import sys
from collections import Counter
from itertools import islice, pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.errors import CastlineError
from castline.messages import parse_shot
from castline.simulator import Broadcast, true_person


def first(count, stream="news", seed=1, avatars=False, **options):
    return list(islice(Broadcast(stream, seed=seed, avatars=avatars, **options), count))


def tracks_of(shots):
    return [track for shot in shots for track in shot.tracks]


def cosines(these, those):
    """The cosine of each pair of tracks, and whether it shows one person."""
    vectors = [np.array([track.embedding for track in tracks]) for tracks in (these, those)]
    people = [np.array([true_person(track.id) for track in tracks]) for tracks in (these, those)]
    return vectors[0] @ vectors[1].T, people[0][:, None] == people[1]


@settings(max_examples=30)
@given(
    seed=st.integers(),
    start=st.sampled_from([0.0, 0.1234, 1.8e9]),
    leads=st.integers(1, 6),
    guests=st.integers(0, 50),
    cuts=st.integers(1, 20),
)
def test_shots_are_valid_short_and_continuous(seed, start, leads, guests, cuts):
    shots = first(80, "a/b = c " * 25, seed, start=start, leads=leads, people=leads + guests, cuts=cuts, dimension=8)
    assert all(parse_shot(shot.to_json()) == shot for shot in shots)
    assert all(0 < shot.end - shot.start <= 2 for shot in shots)
    ids = [track.id for track in tracks_of(shots)]
    assert len(set(ids)) == len(ids)
    for before, shot in pairwise(shots):
        assert shot.start == before.end
        for later, earlier in shot.must_link:
            assert true_person(later) == true_person(earlier)
            assert earlier in {track.id for track in before.tracks}
    for track in tracks_of(shots):
        assert len(track.boxes) >= 2 * (track.end - track.start)
        assert all(
            0 <= left < left + wide <= 1 and 0 <= top < top + high <= 1 for _, left, top, wide, high in track.boxes
        )


def test_a_seed_gives_the_same_shots_in_any_process():
    code = "from castline.simulator import Broadcast; print(next(iter(Broadcast('news', seed=1))).to_json())"
    env = os.environ | {"PYTHONHASHSEED": "7"}
    elsewhere = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
    assert [parse_shot(elsewhere.stdout)] == first(1, avatars=True)
    assert first(50) == first(50) != first(50, seed=2)


def test_a_broadcast_has_every_kind_of_shot_and_person():
    shots = first(1500)
    assert {0, 1, 2, 3} <= {len(shot.tracks) for shot in shots}
    assert any(shot.must_link for shot in shots)
    assert 0.1 < np.mean([track.quality < 0.5 for track in tracks_of(shots)]) < 0.3
    counts = Counter(true_person(track.id) for track in tracks_of(shots))
    assert all(person.startswith("lead") for person, _ in counts.most_common(3))
    assert sum(person.startswith("guest") for person in counts) > 20
    assert {count for person, count in counts.items() if person.startswith("passer-by")} == {1}


@pytest.mark.parametrize("dimension", [128, 512])
def test_similarities_resemble_a_real_embedders(dimension):
    tracks = tracks_of(first(1200, dimension=dimension))
    similarity, same = cosines(tracks, tracks)
    quality = np.array([track.quality for track in tracks])
    starts = np.array([track.start for track in tracks])
    gap = np.abs(starts[:, None] - starts)
    good, poor = quality > 0.7, quality < 0.4

    assert similarity[~same].mean() == pytest.approx(0.05, abs=0.03)
    assert similarity[~same].std() == pytest.approx(0.1, abs=0.02)
    across_scenes = similarity[same & np.outer(good, good) & (gap > 120)].mean()
    assert 0.55 < across_scenes < 0.7
    assert similarity[same & np.outer(good, good) & (gap > 4) & (gap < 10)].mean() > across_scenes + 0.05
    assert similarity[same & np.outer(good, poor)].mean() < across_scenes - 0.15


def test_streams_share_people_only_within_a_cast():
    one, two, apart = (tracks_of(first(300, stream, cast=cast)) for stream, cast in ("ax", "bx", "cy"))
    assert not {track.id for track in one} & {track.id for track in two}
    similarity, same = cosines(one, two)
    assert similarity[same].mean() > 0.45
    similarity, namesakes = cosines(one, apart)
    assert similarity[namesakes].mean() < 0.15


def test_the_number_and_pace_of_guests_can_be_set():
    def guests(**options):
        people = {true_person(track.id) for track in tracks_of(first(2000, **options))}
        return sum(person.startswith("guest") for person in people)

    assert guests(people=12, leads=5) == 7
    assert guests(people=50_000, new_guests=1.0, cuts=4) > 10 * guests(people=50_000, new_guests=0.1)


def test_avatars_tell_people_apart_and_blur_with_quality():
    tracks = tracks_of(first(300, avatars=True))
    sharp = {(true_person(track.id), track.thumbnail) for track in tracks if track.quality > 0.6}
    assert len(sharp) == len(dict(sharp)) == len(set(dict(sharp).values())) > 10

    def detail(track):
        image = cv2.imdecode(np.frombuffer(base64.b64decode(track.thumbnail), np.uint8), cv2.IMREAD_GRAYSCALE)
        return cv2.Laplacian(image, cv2.CV_64F).var()

    lead = sorted((track for track in tracks if true_person(track.id) == "lead-0"), key=lambda track: track.quality)
    assert detail(lead[0]) < detail(lead[-1]) / 10


@pytest.mark.parametrize("options", [{"leads": 0}, {"leads": 9, "people": 8}, {"cuts": 0}, {"dimension": 1}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(CastlineError, match="give"):
        Broadcast("news", seed=1, **options)
