"""Faces in photographs are marked as stills, and living ones are not."""

import cv2
import pytest

from castline.vision import Video
from tests.vision.clips import RATE, jpeg
from tests.vision.photographs import SECONDS, beside, filmed, photograph, refilmed
from tests.vision.variants import H264, encode

ALBUM_PHOTOGRAPHS = (0, 33.7), (58, 68)
ALBUM_LIVING = ((48, 53),)
"""Spans of `album.mp4` in seconds, model-labelled."""


def tracks_in(worker, path, **settings):
    video = Video(str(path))
    vars(video).update(settings)
    return [track for shot in worker.shots(video, stream="s") for track in shot.tracks]


def within(spans, tracks):
    return [track for track in tracks if any(start <= track.start < end for start, end in spans)]


def seconds_of(tracks):
    return sum(track.end - track.start for track in tracks)


def still_share(tracks):
    return seconds_of(track for track in tracks if track.still) / seconds_of(tracks)


@pytest.fixture(scope="module")
def photo(shared, tmp_path_factory):
    return photograph(shared / "videos/dinner.mp4", 75.9, tmp_path_factory.mktemp("photo") / "photo.png")


@pytest.mark.parametrize(
    "treatment", ["held", "noisy", "panned", "zoomed", "zoomed to a stop", "turned", "held, heavily compressed"]
)
def test_a_photograph_is_a_still(worker, photo, tmp_path, treatment):
    tracks = tracks_in(worker, filmed(photo, tmp_path / "clip.mp4", treatment))
    assert seconds_of(tracks) == pytest.approx(SECONDS, abs=0.1)
    assert still_share(tracks) == 1


def test_the_short_pieces_of_a_feed_are_marked_from_the_second_one(worker, photo, tmp_path):
    tracks = tracks_in(worker, filmed(photo, tmp_path / "clip.mp4", "held"), piece_seconds=1)
    assert len(tracks) >= SECONDS
    assert all(track.still for track in tracks[1:])


@pytest.mark.parametrize("treatment", ["held", "held, heavily compressed", "zoomed"])
@pytest.mark.parametrize(("name", "start"), [("news", 53.2), ("studio", 11)])
def test_people_who_keep_still_are_not_stills(worker, shared, tmp_path, name, start, treatment):
    tracks = tracks_in(worker, refilmed(shared / f"videos/{name}.mp4", tmp_path / "clip.mp4", treatment, start, 6))
    assert seconds_of(tracks) > 8
    assert still_share(tracks) == 0


def test_a_poster_stays_a_still_through_the_cuts_behind_it(worker, shared, mother, tmp_path):
    cv2.imwrite(str(poster := tmp_path / "poster.png"), cv2.resize(mother[:240, 260:500], (140, 140)))
    graph = "[0]scale=854:480[scene];[scene][1]overlay=10:10"
    options = f"-filter_complex {graph} -t 12 {H264}"
    tracks = tracks_in(
        worker, encode(poster, tmp_path / "clip.mp4", options, f"-ss 13 -i {shared / 'videos/dinner.mp4'}")
    )
    in_corner = [track for track in tracks if track.boxes[0][1] < 0.15 and track.boxes[0][2] < 0.25]
    living = [track for track in tracks if track not in in_corner]
    assert seconds_of(in_corner) > 11
    assert any(track.still and track.end - track.start < 0.9 for track in in_corner)
    assert still_share(in_corner) > 0.9
    assert still_share(living) == 0


def test_a_zoomed_photograph_is_told_from_the_speaker_beside_it(worker, shared, photo, tmp_path):
    inset = filmed(photo, tmp_path / "inset.mp4", "zoomed")
    tracks = tracks_in(worker, beside(shared / "videos/panel.mp4", 14, inset, tmp_path / "clip.mp4"))
    assert {(track.boxes[0][1] > 0.5, track.still) for track in tracks} == {(False, False), (True, True)}


def test_a_speaker_whose_picture_freezes_is_not_a_still(worker, shared, tmp_path):
    options = f"-vf trim=duration=4,tpad=stop_mode=clone:stop_duration=5 {H264}"
    tracks = tracks_in(worker, encode(shared / "videos/panel.mp4", tmp_path / "clip.mp4", options, "-ss 14 -t 5"))
    assert seconds_of(tracks) > 8
    assert still_share(tracks) == 0


def test_a_glimpse_is_too_short_to_tell(watch, mother):
    [shot] = watch([mother] * (RATE // 2))
    assert [track.still for track in shot.tracks] == [False]


def test_real_photographs_are_marked_and_the_footage_between_them_is_not(worker, shared):
    tracks = tracks_in(worker, shared / "videos/album.mp4")
    assert still_share(within(ALBUM_PHOTOGRAPHS, tracks)) > 0.7
    assert still_share(within(ALBUM_LIVING, tracks)) == 0


def test_an_uploaded_photo_is_not_judged(worker, mother):
    assert [track.still for track in worker.faces_in(jpeg(mother))] == [None]
