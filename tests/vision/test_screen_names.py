import csv
import socket
from contextlib import closing
from itertools import islice

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from castline.errors import CastlineError
from castline.vision import Feed, Video, Worker
from castline.vision.text import screen
from castline.vision.text.models import Detector, Recogniser
from tests.vision.clips import still, write
from tests.vision.lower_thirds import Style, captioned, graphic, grid_of, half_around, laid_over
from tests.vision.servers import ffmpeg_sending, free_port

RATE = 5


@pytest.fixture(scope="module")
def reader(pack, networks):
    return Worker(pack, networks, read_names=True)


@pytest.fixture(scope="module")
def host(shared):
    return still(shared / "videos/panel.mp4", 19.0)


@pytest.fixture(scope="module")
def guest(shared):
    return still(shared / "videos/panel.mp4", 45.0)


@pytest.fixture
def clip(tmp_path):
    def clip(*scenes):
        """Each is a picture and its seconds."""
        images = [image for image, seconds in scenes for _ in range(round(seconds * RATE))]
        return Video(write(tmp_path / "clip.mp4", images, [number / RATE for number in range(len(images))]))

    return clip


@pytest.fixture
def calls(monkeypatch):
    """The names of the models' methods, as they are called."""
    made = []

    def count(model, name):
        method = getattr(model, name)
        monkeypatch.setattr(model, name, lambda *arguments: made.append(name) or method(*arguments))

    count(Detector, "lines")
    count(Recogniser, "read")
    return made


def named(worker, source):
    """Each caption, with the centre of its face. Its frame must be among those that are kept."""
    found = []
    for seen in worker.seen(source, stream="clip"):
        for track in seen.shot.tracks:
            if caption := track.caption:
                assert caption.time in seen.frames
                [(_, left, top, width, height)] = [box for box in track.boxes if box[0] == caption.time]
                found.append((caption, left + width / 2, top + height / 2))
    return found


def quarters(found):
    return {caption.name: (int(2 * x), int(2 * y)) for caption, x, y in found}


@pytest.mark.parametrize(("video", "since", "until"), [("panel", 12, 17), ("panel", 37, 41), ("news", 90, 103)])
def test_real_captions_name_their_people(reader, shared, video, since, until):
    with (shared / "videos/names.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["video"] == video]
    assert names_between(reader, shared / f"videos/{video}.mp4", since, until) == {
        row["name"] for row in rows if since < float(row["shown_at"]) < until
    }


def test_a_caption_under_a_group_names_nobody(reader, shared):
    assert names_between(reader, shared / "videos/news.mp4", 54, 59) == set()


def names_between(worker, path, since, until):
    video, names = Video(str(path)), set()
    video.since = since
    for shot in worker.shots(video, stream="clip"):
        if shot.start > until:
            return names
        names |= {track.caption.name for track in shot.tracks if track.caption}
    return names


def test_a_caption_is_read_once_with_its_role(reader, clip, host, calls):
    picture = captioned(host, "JOSÉ ÁLVAREZ", "Chief Economist")
    [(caption, *_)] = named(reader, clip((host, 1), (picture, 6)))
    assert (caption.name, caption.role) == ("José Álvarez", "Chief Economist")
    assert caption.confidence > 0.9
    assert 1 <= caption.time < 2
    assert calls.count("lines") == 1
    assert calls.count("read") <= 4


def test_a_name_in_a_headline_or_a_credit_or_of_a_voice_is_not_the_faces(reader, clip, host):
    mark = graphic(host.shape, ["On the phone"], 0.06, 0.7, Style(size=0.04))
    pictures = [
        captioned(host, "Keir Starmer", "PRIME MINISTER UNDER PRESSURE"),
        captioned(host, "Margaret Wilson", "1926 - 2022"),
        captioned(host, "Reporting: Anna Berg"),
        laid_over(host, mark, graphic(host.shape, ["Maria Lopez", "Eyewitness"], 0.06, 0.85)),
        captioned(host, "Tom Baker", "A long way from the top"),
    ]
    [(caption, *_)] = named(reader, clip(*((picture, 1.6) for picture in pictures)))
    assert caption.name == "Tom Baker"
    assert 0.5 < caption.confidence < 0.9


def test_a_live_feed_is_read_too(reader, host, tmp_path):
    url = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}?localaddr=127.0.0.1"
    video = write(tmp_path / "clip.mp4", [captioned(host, "Sarah Mitchell")] * 25)
    with (
        ffmpeg_sending(video, "mpegts", f"{url}&pkt_size=1316"),
        closing(reader.shots(Feed(url), stream="tv")) as shots,
    ):
        track = next(track for shot in islice(shots, 30) for track in shot.tracks if track.caption)
    assert track.caption.name == "Sarah Mitchell"
    assert track.start <= track.caption.time < track.end


def test_names_are_not_read_unless_asked_for(worker, clip, host):
    assert named(worker, clip((captioned(host, "Sarah Mitchell"), 2))) == []


def test_footage_without_text_runs_no_model(reader, clip, host, guest, calls):
    assert named(reader, clip((host, 2), (guest, 2))) == []
    assert calls == []


def test_a_role_that_slides_in_later_is_added(reader, clip, host):
    name, role = graphic(host.shape, ["Sarah Mitchell"], 0.06, 0.85), Style(size=0.04)
    both = laid_over(host, name, graphic(host.shape, ["Virologist"], 0.06, 0.91, role))
    found = named(reader, clip((laid_over(host, name), 2.4), (both, 2)))
    assert [caption.role for caption, *_ in found] == [None, "Virologist"]


def test_a_name_is_not_taken_for_an_earlier_one_that_looks_like_it(reader, clip, host, guest):
    found = named(reader, clip((captioned(host, "Mario Lopez"), 2), (guest, 1), (captioned(guest, "Maria Lopez"), 2)))
    assert [caption.name for caption, *_ in found] == ["Mario Lopez", "Maria Lopez"]


@pytest.mark.parametrize("seconds", [0.4, 2])
def test_a_caption_that_stays_over_a_cut_does_not_name_the_next_person(reader, clip, host, guest, seconds):
    first, second = (captioned(image, "Sarah Mitchell") for image in (host, guest))
    found = named(reader, clip((host, 1), (first, seconds), (second, 3), (guest, 2), (second, 2)))
    scenes = [int(np.searchsorted(np.cumsum([1, seconds, 3, 2]), each.time, "right")) for each, *_ in found]
    assert scenes == ([1, 4] if seconds > 1 else [4])


def test_a_split_screen_names_the_face_in_the_captions_panel(reader, clip, host, guest):
    split = np.hstack([half_around(host, 0.54), half_around(guest, 0.45)])
    right = captioned(split, "Tom Baker", x=0.51, size=0.04)
    between = captioned(split, "Sarah Mitchell", x=0.5, centred=True)
    assert list(quarters(named(reader, clip((right, 2), (between, 2)))).items()) == [("Tom Baker", (1, 0))]


def test_each_tile_of_a_call_gets_its_own_name(reader, clip, host, guest, mother, father):
    names = {"Tom Baker": (0, 0), "Priya Iyer": (1, 0), "Lucy Chen": (0, 1), "Tariq Haddad": (1, 1)}
    picture = grid_of([host, mother, guest, father])
    for name, (column, row) in names.items():
        picture = captioned(picture, name, x=column / 2 + 0.01, y=row / 2 + 0.49, size=0.035)
    assert quarters(named(reader, clip((picture, 2)))) == names


def test_a_two_shot_is_named_only_right_under_one_face_and_never_surely(reader, clip, shared):
    two = still(shared / "videos/studio.mp4", 30.0)
    between, under = (captioned(two, name, x=x, centred=True) for name, x in (("Tom Baker", 0.46), ("Ana Costa", 0.7)))
    [(caption, x, _)] = named(reader, clip((between, 2), (under, 2)))
    assert (caption.name, x > 0.5, caption.confidence < 0.9) == ("Ana Costa", True, True)


def test_a_name_in_a_ticker_or_a_subtitle_is_no_caption(reader, clip, host):
    ticker = [(captioned(host, "Sarah Mitchell", x=0.6 - step / 30), 1 / RATE) for step in range(12)]
    lines = ["and then we all went to see", "Sarah Mitchell"]
    subtitle = laid_over(host, graphic(host.shape, lines, 0.5, 0.95, Style(plate=None, centred=True), smaller=1))
    assert named(reader, clip(*ticker, (subtitle, 2))) == []


def test_text_that_never_stops_changing_is_read_within_an_allowance(reader, clip, host, calls, monkeypatch):
    monkeypatch.setattr(screen, "MAX_SAVED", 0.05)
    monkeypatch.setattr(screen, "ALLOWANCE", 0.005)
    named(reader, clip(*((captioned(host, f"{7919**n % 10**9} votes"), 1) for n in range(3, 15))))
    assert 1 < calls.count("lines") < 6


def recogniser_that_reads(path, text, characters):
    """A model that gives the same answer for any picture."""
    alphabet = ["", *sorted(set(text) - {" "}), " "]
    steps = np.eye(len(alphabet), dtype=np.float32)[[step for letter in text for step in (alphabet.index(letter), 0)]]
    answer = helper.make_node("Constant", [], ["y"], value=numpy_helper.from_array(steps[None]))
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in (("x", [1, 3, 32, "w"]), ("y", None)))
    graph = helper.make_graph([answer], "recogniser", [x], [y])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    helper.set_model_props(model, {"character": "\n".join(characters)} if characters else {})
    onnx.save(model, path)
    return path


def test_a_recogniser_for_another_script_is_used(pack, networks, clip, host, tmp_path):
    name = "Иван Петров"
    model = recogniser_that_reads(tmp_path / "cyrillic.onnx", name, sorted(set(name) - {" "}))
    worker = Worker(pack, networks, read_names=True, text_model=model)
    assert list(quarters(named(worker, clip((captioned(host, name), 2))))) == [name]


def test_a_bad_recogniser_is_refused_with_the_cause(pack, networks, tmp_path):
    (tmp_path / "notes.onnx").write_text("not a model")
    causes = {
        tmp_path / "missing.onnx": "no such file",
        tmp_path: "no such file",
        tmp_path / "notes.onnx": "no ONNX model",
        recogniser_that_reads(tmp_path / "bare.onnx", "ab", ""): "no `character` list",
        recogniser_that_reads(tmp_path / "short.onnx", "abc", "ab"): "does not match",
        pack.embedder.path: "no ONNX model that takes a line of text",
    }
    for path, cause in causes.items():
        with pytest.raises(CastlineError, match=f"{path.name}: .*{cause}.*--text-model"):
            Worker(pack, networks, read_names=True, text_model=path)
