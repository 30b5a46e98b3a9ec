import base64
import gc
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from castline.errors import CastlineError
from castline.messages import parse_shot
from castline.vision import Video
from castline.vision.faces.detect import MAX_FACES
from castline.vision.faces.embed import MAX_RUNS
from castline.vision.pictures.pieces import MAX_SAMPLE_SECONDS, Sample
from tests.shared import scorer
from tests.vision.clips import scenery, write


def tracks_of(shots):
    return [track for shot in shots for track in shot.tracks]


def links_of(shots):
    return [link for shot in shots for link in shot.must_link]


def assert_covers(shots, seconds):
    assert (shots[0].start, shots[-1].end) == (0, pytest.approx(seconds, abs=0.1))
    assert all(earlier.end == later.start for earlier, later in pairwise(shots))
    assert all(0 < shot.end - shot.start <= 2 for shot in shots)


@pytest.fixture(scope="module", params=["dinner", "kitchen"])
def footage(request, shared, worker):
    """A real video, its shots, and the track under each marked face with the mark's label."""
    video = Video(str(shared / "videos" / f"{request.param}.mp4"))
    shots = list(worker.shots(video, stream=video.name, cast="evening"))
    tracks = {track.id: track.model_dump() for track in tracks_of(shots)}
    marks = scorer()["read_table"](shared / "videos" / f"{request.param}.faces.csv")
    return video, shots, [(tracks.get(scorer()["track_at"](mark, tracks)), mark["label"]) for mark in marks]


def test_real_shots_keep_the_contract(footage):
    video, shots, _ = footage
    assert_covers(shots, video.duration)
    assert [parse_shot(shot.to_json()) for shot in shots] == shots
    assert {(shot.stream, shot.cast, shot.model) for shot in shots} == {(video.name, "evening", "mobilefacenet")}
    tracks = {track.id: track for track in tracks_of(shots)}
    assert len(tracks) == len(tracks_of(shots))
    assert all(0 <= tracks[new].start - tracks[old].end <= 0.5 for new, old in links_of(shots))
    for shot in shots:
        for track in shot.tracks:
            times, *_ = zip(*track.boxes, strict=True)
            assert shot.start <= track.start == times[0] < track.end <= shot.end
            assert np.diff([*times, track.end]).max() <= 0.5
            assert all(0 <= x < x + w <= 1.0001 and 0 <= y < y + h <= 1.0001 for _, x, y, w, h in track.boxes)
        for a, b in combinations(shot.tracks, 2):
            together = {box[0] for box in a.boxes} & {box[0] for box in b.boxes}
            assert (a.start < b.end and b.start < a.end) == bool(together)


def test_marked_faces_are_found_and_told_apart(footage):
    _, shots, marks = footage
    found = [(track, label) for track, label in marks if track]
    assert len(found) >= 0.97 * len(marks)

    appearance = {track.id: track.id for track in tracks_of(shots)}
    for new, old in links_of(shots):
        appearance[new] = appearance[old]
    cosines = {True: [], False: []}
    for (a, label_a), (b, label_b) in combinations(found, 2):
        if appearance[a["id"]] == appearance[b["id"]]:
            assert label_a == label_b
        else:
            cosines[label_a == label_b].append(np.dot(a["embedding"], b["embedding"]))
    assert np.mean(cosines[True]) > np.mean(cosines[False]) + 0.2


def test_a_long_shot_comes_in_linked_pieces(watch, mother):
    shots = watch([mother] * 125)
    first, second, third = tracks = tracks_of(shots)
    assert_covers(tracks, 5)
    assert sum(track.frames for track in tracks) == 125
    assert [shot.must_link for shot in shots] == [[], [(second.id, first.id)], [(third.id, second.id)]]


def test_the_thumbnail_is_a_small_portrait_from_the_best_frame(watch, mother, networks):
    blurred = cv2.GaussianBlur(mother, (0, 0), 3)
    [track] = tracks_of(watch([blurred] * 20 + [mother] * 5 + [blurred] * 20))
    [sharp] = tracks_of(watch([mother]))
    jpeg = base64.b64decode(track.thumbnail)
    portrait, expected = (
        cv2.imdecode(np.frombuffer(base64.b64decode(t.thumbnail), np.uint8), 1) for t in (track, sharp)
    )
    assert portrait.shape == (128, 128, 3)
    assert len(jpeg) < 8000
    assert cv2.Laplacian(portrait, cv2.CV_32F).std() > 0.8 * cv2.Laplacian(expected, cv2.CV_32F).std()
    [face] = networks.detect(portrait)
    assert 0.02 < face.box[:2].min() < (face.box[:2] + face.box[2:]).max() < 0.98


@pytest.fixture(scope="module")
def stand_ins(networks, mother, father):
    """Two people in the same place before the same background, so that a change between them looks like no cut."""
    images = []
    for image in (mother, father):
        [[(_, face), *_]] = networks.find([image], 640)
        images.append(cv2.resize(scenery(1)[0], (640, 360)))
        images[-1][100:212, 260:372] = face.crop
    return images


@pytest.mark.parametrize("change", [5, 25, 45, 50, 55])
def test_a_cut_between_like_pictures_parts_the_people(watch, stand_ins, change):
    shots = watch([stand_ins[0]] * change + [stand_ins[1]] * (75 - change))
    assert len(shots) == 2
    before = {track.id: track.start < change / 25 for track in tracks_of(shots)}
    assert min(track.start for track in tracks_of(shots) if not before[track.id]) < change / 25 + MAX_SAMPLE_SECONDS
    assert all(before[new] == before[old] for new, old in links_of(shots))
    assert len(before) - len(links_of(shots)) == 2


def test_a_dissolve_within_a_piece_parts_the_people(watch, stand_ins):
    shares = np.clip(np.linspace(-0.5, 1.5, 50), 0, 1)
    shots = watch([cv2.addWeighted(stand_ins[0], 1 - share, stand_ins[1], share, 0) for share in shares])
    assert len(tracks_of(shots)) > 1
    assert links_of(shots) == []


def appearances_of(shots):
    """The tracks, grouped by their links."""
    groups = {}
    for track in tracks_of(shots):
        groups[track.id] = groups.get(dict(links_of(shots)).get(track.id), [])
        groups[track.id].append(track)
    return list({id(group): group for group in groups.values()}.values())


@pytest.mark.parametrize(("start", "frames"), [(20, 12), (38, 25), (10, 75)])
def test_no_appearance_spans_a_dissolve_between_two_scenes(watch, networks, mother, father, start, frames):
    # With both faces in one place, the boxes give the tracker no hint.
    hers, his = (networks.detect(image)[0].landmarks * (640, 360) for image in (mother, father))
    father = cv2.warpAffine(father, cv2.estimateAffinePartial2D(his, hers, ransacReprojThreshold=50)[0], (640, 360))
    shares = np.clip((np.arange(110) - start) / frames, 0, 1)
    shots = watch([cv2.addWeighted(mother, 1 - share, father, share, 0) for share in shares])
    spans = [(group[0].boxes[0][0], group[-1].boxes[-1][0]) for group in appearances_of(shots)]
    assert len(spans) >= 2
    assert all(shares[round(first * 25)] > 0.3 or shares[round(last * 25)] < 0.7 for first, last in spans)


@pytest.mark.parametrize("glare", [[255], [120, 255, 60]])
def test_a_flash_parts_two_people_but_not_one(watch, mother, father, glare):
    flash = [cv2.add(mother, (level,) * 3) for level in glare]
    assert len(appearances_of(watch([mother] * 20 + flash + [mother] * 11 + flash + [mother] * 20))) == 1
    groups = appearances_of(watch([mother] * 20 + flash + [father] * 20))
    assert len(groups) >= 2
    assert all(group[-1].end < 1 or group[0].start >= 0.8 for group in groups)


@pytest.mark.parametrize("height", [0.7, 1, 1.2])
def test_a_face_that_fills_the_frame_is_found(watch, mother, height):
    [plain] = tracks_of(watch([mother]))
    _, left, top, width, tall = np.multiply(plain.boxes[0], [0, 640, 360, 640, 360])
    zoom = 720 * height / tall
    move = [[zoom, 0, 640 - zoom * (left + width / 2)], [0, zoom, 360 - zoom * (top + tall / 2)]]
    [track] = tracks_of(watch([cv2.warpAffine(mother, np.array(move), (1280, 720), flags=cv2.INTER_CUBIC)]))
    assert track.boxes[0][4] > 0.8 * min(height, 1)
    assert np.dot(track.embedding, plain.embedding) > 0.7


def test_a_crowd_that_flickers_costs_a_bounded_number_of_embeddings(watch, crowd, networks):
    images = [np.roll(crowd, 30 * (number // 10 % 2), axis=1) for number in range(20)]
    with patch.object(networks, "embed", wraps=networks.embed) as embed:
        shots = watch(images)
    assert all(MAX_FACES <= len(shot.tracks) <= MAX_RUNS for shot in shots)
    assert sum(len(call.args[0]) for call in embed.call_args_list) <= 3 * MAX_RUNS * len(shots)


def test_a_paced_file_gives_the_same_shots_no_sooner_than_they_end(worker, tmp_path):
    source, began = write(tmp_path / "clip.mp4", scenery(25)), time.monotonic()
    paced = list(worker.shots(Video(source, realtime=True), stream="s"))
    assert time.monotonic() - began >= 0.96
    assert paced == list(worker.shots(Video(source), stream="s"))


def test_frames_are_let_go_as_the_video_runs(worker, mother, tmp_path):
    source = write(tmp_path / "clip.mp4", [cv2.resize(mother, (160, 90))] * 4, [0, 20, 40, 40.04])
    for shot in worker.shots(Video(source), stream="s"):
        if 32 <= shot.start < 34:
            gc.collect()
            alive = sum(type(thing) is Sample for thing in gc.get_objects())
    assert shot.must_link
    assert 0 < alive < 40


def test_video_without_faces_gives_empty_shots(watch):
    shots = watch(scenery(120))
    assert_covers(shots, 4.8)
    assert tracks_of(shots) == []


def test_a_face_keeps_its_times_at_a_variable_frame_rate(watch, mother):
    dark = np.zeros_like(mother)
    shots = watch([dark, dark, mother, mother, dark, dark], [0, 0.04, 1.3, 1.35, 6.5, 6.54])
    tracks = tracks_of(shots)
    assert (tracks[0].start, tracks[-1].end, len(links_of(shots))) == (1.3, 6.5, len(tracks) - 1)
    assert np.diff([box[0] for track in tracks for box in track.boxes]).max() <= 0.5


@pytest.mark.parametrize(("rotation", "pixel_aspect"), [(90, 1), (180, 1), (0, Fraction(8, 5)), (-90, Fraction(3, 2))])
def test_rotation_and_pixel_aspect_change_nothing(watch, mother, rotation, pixel_aspect):
    [plain] = tracks_of(watch([mother]))
    stored = cv2.resize(np.rot90(mother, -rotation // 90), None, fx=float(1 / pixel_aspect), fy=1)
    [turned] = tracks_of(watch([stored], rotation=rotation, pixel_aspect=pixel_aspect))
    np.testing.assert_allclose(turned.boxes, plain.boxes, atol=0.02)
    assert np.dot(turned.embedding, plain.embedding) > 0.85


def test_ids_follow_the_content_on_any_thread(worker, mother, tmp_path):
    original = write(tmp_path / "a.mp4", [mother] * 60)
    sources = [original, shutil.copy(original, f"{tmp_path}/b.mp4"), write(tmp_path / "c.mp4", [mother] * 61)]
    with ThreadPoolExecutor() as pool:
        first, copy, other = pool.map(lambda source: list(worker.shots(Video(source), stream="s")), sources)
    assert first == copy
    assert {item.id for item in first + tracks_of(first)}.isdisjoint(item.id for item in other + tracks_of(other))


@pytest.mark.parametrize(("name", "muxing"), [("clip.mp4", {"movflags": "faststart"}), ("clip.mkv", {})])
def test_a_truncated_file_gives_its_good_part_and_then_an_error(worker, tmp_path, name, muxing):
    path = Path(write(tmp_path / name, scenery(250), **muxing))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    shots = []
    with pytest.raises(CastlineError, match="cut short") as failure:
        shots.extend(worker.shots(Video(str(path)), stream="s"))
    assert 4 < shots[-1].end < 6
    assert f"{name}: the video breaks off at {shots[-1].end:.1f} s" in str(failure.value)


# Matroska's reader may skip damage without a sign. Then the last picture stays, as at a variable frame rate.
@pytest.mark.parametrize(("name", "most_on_screen"), [("clip.mp4", 8.5), ("clip.ts", 8.5), ("clip.mkv", 10.1)])
def test_damage_in_mid_file_is_stepped_over(worker, mother, tmp_path, name, most_on_screen):
    path = Path(write(tmp_path / name, [cv2.resize(mother, (320, 180))] * 250))
    content = bytearray(path.read_bytes())
    fifth = len(content) // 5
    content[2 * fifth : 3 * fifth] = bytes(fifth)
    path.write_bytes(content)
    shots = list(worker.shots(Video(str(path)), stream="s"))
    assert_covers(shots, 10)
    assert 7 < sum(track.end - track.start for track in tracks_of(shots)) < most_on_screen
    assert shots[-1].tracks


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="counts open files as Linux lists them")
def test_closing_early_releases_the_file_and_the_thread(worker, tmp_path):
    source = write(tmp_path / "clip.mp4", scenery(500))

    def held():
        files = [link for link in Path("/proc/self/fd").iterdir() if link.resolve() == Path(source).resolve()]
        return len(files), sum(thread.name.startswith("castline-decode") for thread in threading.enumerate())

    shots = worker.shots(Video(source), stream="s")
    assert held() == (0, 0)
    next(shots)
    assert held() == (1, 1)
    shots.close()
    assert held() == (0, 0)


@pytest.mark.parametrize("names", [{"stream": ""}, {"stream": "a\nb"}, {"stream": "caf\udce9"}, {"cast": "x" * 201}])
def test_an_unusable_name_is_explained(worker, tmp_path, names):
    with pytest.raises(CastlineError, match="cannot name a"):
        next(worker.shots(Video(write(tmp_path / "clip.mp4", scenery(1))), **{"stream": "s"} | names))


def test_a_face_that_has_not_changed_is_embedded_only_now_and_then(watch, mother, networks):
    with patch.object(networks, "embed", wraps=networks.embed) as embed:
        shots = watch([mother] * 200)
    assert len(appearances_of(shots)) == 1
    assert 2 <= sum(len(call.args[0]) for call in embed.call_args_list) < len(shots) - 1
