"""Folders, times of broadcast, and files that were stopped half-way."""

import hashlib
import os
import shutil
from collections import Counter
from contextlib import closing
from itertools import islice

import av
import pytest

from castline.archive.media import ObjectStore
from castline.archive.videos import Videos
from castline.messages import parse_update
from castline.messages.media import Names
from castline.runtime.local import stored_updates
from castline.runtime.watching.folders import Walk
from castline.runtime.watching.shares import Share
from castline.runtime.watching.sources import parsed
from castline.transport import Embedded, reset_cast
from castline.vision import Video, Worker, load_pack
from tests.cli.test_watch import timelines
from tests.deploy.programs import run
from tests.vision.clips import jpeg, scenery, write, write_sound
from tests.watching.lists import tables

AIRED, UNIX_TIME = "2025-03-01T18:00+01:00", 1740848400


@pytest.fixture
def tapes(anchor, tmp_path):
    for season in "s1", "s2", ".trash":
        (tmp_path / "tapes" / season).mkdir(parents=True)
    shutil.copy(anchor, tmp_path / "tapes/s1/e01.ts")
    write(tmp_path / "tapes/s2/e01.MP4", scenery(50))
    write(tmp_path / "tapes/.trash/old.mp4", scenery(25))
    return tmp_path / "tapes"


@pytest.fixture
def work(monkeypatch):
    """Counts the files that are opened as video or read whole."""
    calls = Counter()

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, **options: calls.update([name]) or real(*given, **options))

    count(av, "open")
    count(hashlib, "file_digest")
    return calls


def spans(tmp_path):
    return [(u.start, u.end) for u in map(parse_update, stored_updates(tmp_path / "data")) if u.type == "watched"]


def test_a_folder_passes_over_what_is_not_video_and_reports_what_is_damaged(tapes, index, tmp_path):
    for name in "cover.jpg", "picture.without-a-suffix":
        (tapes / name).write_bytes(jpeg(scenery(1)[0]))
    for name in "notes.txt", "e01.srt", "README", "script.ts":
        (tapes / name).write_text("let words = 'about the tapes';\n" * 99)
    for name in "radio.ts", "theme.mp2":
        with av.open(tapes / name, "w") as container:
            container.mux(write_sound(container, 1))
    (tapes / "old/media").mkdir(parents=True)
    (tapes / "old/media/archive-1.v1").touch()
    write(tapes / "old/media/segment.ts", scenery(25, seed=2))
    os.mkfifo(tapes / "pipe.ts")
    for link, target in ("s1/loop", tapes), ("up", tmp_path), ("latest", tapes / "s2"), ("self", "self"):
        (tapes / link).symlink_to(target)
    shutil.copy(tapes / "s1/e01.ts", tapes / "s2/repeat.ts")
    write(tapes / "capture.ts", scenery(25, seed=1))
    (tapes / "capture.ts").rename(tapes / "capture.0001")
    expected = {(name, name): seconds for name, seconds in {"capture": 1, "s1/e01": 3, "s2/e01": 2}.items()}
    assert "tapes: 3 watched, 1 skipped as a copy, 10 not video" in index(tapes)
    assert timelines(tmp_path) == expected
    (tapes / "cut.mp4").write_bytes((tapes / "s2/e01.MP4").read_bytes()[:2000])
    assert "cut.mp4: cannot be read as video" in index(tapes, status=1)
    assert timelines(tmp_path) == expected


def test_a_folder_tells_each_cast_of_a_file_where_it_went(tapes, index, tmp_path):
    index(tapes / "s1/e01.ts")
    (folder := tmp_path / "moved").mkdir()
    assert "second cast" in index((tapes / "s1/e01.ts").rename(folder / "pilot.ts"))
    index(folder := folder.rename(tmp_path / "again"))
    videos = Videos(ObjectStore(tmp_path / "data/media"))
    paths = [videos.whereabouts(Names.of(name, name)).file.path for name in ("e01", "pilot")]
    assert paths == [bytes(folder / "pilot.ts")] * 2


def test_what_is_indexed_is_neither_opened_nor_read_and_is_found_where_it_went(tapes, index, work, tmp_path):
    index(tapes, "--cast", "show")
    assert work["file_digest"] == 2
    (tapes / "s1/e01.ts").rename(tapes / "pilot.ts")
    moved, _ = tapes.rename(tmp_path / "year=2025"), work.clear()
    assert index(tmp_path, "--cast", "show").endswith(": 2 indexed already\n")  # The data folder is within it.
    assert work == {}
    assert timelines(tmp_path) == {("show", "s1/e01"): 3, ("show", "s2/e01"): 2}
    file = Videos(ObjectStore(tmp_path / "data/media")).whereabouts(Names.of("show", "s1/e01")).file
    assert file.path == bytes(moved / "pilot.ts")
    shutil.rmtree(tmp_path / "data/media/files.v1")  # The archive alone is enough, as in a folder of a past release.
    before = spans(tmp_path)
    assert index(moved, "--cast", "show").count("is indexed already") == 2
    assert spans(tmp_path) == before
    write(moved / "s2/e01.MP4", scenery(25))
    assert "so this one is 's2/e01-2'" in index(moved, "--cast", "show")


def test_a_folder_without_video_says_so(index, tmp_path):
    assert "holds no video" in index(tmp_path, status=1)


def test_any_path_gives_a_name_and_each_file_has_one_replica(tmp_path):
    (deep := tmp_path / ("d" * 150)).mkdir()
    for name in "e" * 100 + "1", "e" * 100 + "2", "two\nlines", os.fsdecode(b"caf\xe9"), os.fsdecode(b"caf\xe8"):
        (deep / f"{name}.mp4").touch()
    [folder] = parsed([f"old={tmp_path}"])
    files = Walk(folder, []).files
    assert len({file.name for file in files if file.name.isprintable() and len(file.name) <= 200}) == 5
    assert files[0].name.startswith("old/ddd")
    shares = [Share(replica, 3) for replica in range(3)]
    assert [share.of([folder]) for share in shares] == [[folder]] * 3
    assert [sum(share.has_found(file) for share in shares) for file in files] == [1] * 5


def test_a_time_of_broadcast_is_kept_and_cannot_be_changed_unnoticed(tapes, index, tmp_path):
    face, hills = tapes / "s1/e01.ts", tapes / "s2/e01.MP4"
    (listed := tapes / "sources.toml").write_text(tables(tapes=".", pilot={"url": "s1/e01.ts", "aired": AIRED}))
    index("--sources", listed)
    assert timelines(tmp_path) == {("pilot", "pilot"): 3, ("tapes/s2/e01", "tapes/s2/e01"): 2}
    assert sorted(before := spans(tmp_path))[-1][1] == UNIX_TIME + 3
    assert "2 indexed already" in index(tapes)
    other = "--aired", "2025-03-02T18:00Z"
    assert "as aired at 2025-03-01T17:00:00+00:00, and is not counted" in index(f"pilot={face}", *other, status=1)
    assert "without a time of broadcast" in index(hills, *other, status=1)
    assert spans(tmp_path) == before
    reset_cast(tmp_path / "data", "pilot")
    index(f"pilot={face}", *other)
    assert spans(tmp_path)[-1][1] == UNIX_TIME + 25 * 3600 + 3


def test_captions_keep_to_a_file_with_a_time_of_broadcast(anchor, index, tmp_path):
    (captions := tmp_path / "news.vtt").write_text("WEBVTT\n\n00:00.200 --> 00:01.000\n<v Ada Example>Good evening.\n")
    index(anchor, "--aired", AIRED, "--captions", captions, "--shots", shots := tmp_path / "shots.jsonl")
    assert ["Ada Example" in line for line in shots.read_text().splitlines()] == [True, False]


@pytest.mark.parametrize("aired", [0, UNIX_TIME])
def test_a_stopped_file_goes_on_where_it_was(shared, index, tmp_path, monkeypatch, aired):
    file = write(tmp_path / "hills.mp4", scenery(250))
    shots = Worker(load_pack(shared / "models")).shots(Video(file, aired=aired), stream="hills")
    with closing(shots), Embedded(tmp_path / "data") as transport:
        transport.accept(begun := list(islice(shots, 3)))
    starts, frames = [], Video.frames

    def noted(video, **options):
        for frame in frames(video, **options):
            starts.append(frame.start)
            yield frame

    monkeypatch.setattr(Video, "frames", noted)
    assert "is indexed already as 'hills'" in index(file, *["--aired", AIRED] * bool(aired))
    assert starts[0] == begun[-1].end
    edges = [edge for span in spans(tmp_path) for edge in span]
    assert (edges[0], edges[1:-1:2], edges[-1]) == (aired, edges[2::2], aired + 10)


def test_each_programme_of_a_file_is_a_video_of_its_own(index, tmp_path):
    one, two = write(tmp_path / "one.ts", scenery(25)), write(tmp_path / "two.ts", scenery(75, seed=1))
    programmes = ["-program", "program_num=1:st=0", "-program", "program_num=2:st=1"]
    run("ffmpeg", "-i", one, "-i", two, "-map", "0", "-map", "1", "-c", "copy", *programmes, mux := tmp_path / "mux.ts")
    assert "reading programme 1" in index(mux, "--cast", "tv")
    index(f"two={mux}", "--programme", 2, "--cast", "tv")
    index(f"one={mux}", "--programme", 1, "--cast", "tv")
    assert timelines(tmp_path) == {("tv", "mux"): 1, ("tv", "two"): 3}


def test_a_worker_with_a_media_store_sends_no_file_twice(tapes, shared, on_kafka, tmp_path):
    def send(*options):
        worker = on_kafka.run("worker", tapes, "--media", tmp_path / "media", "--models", shared / "models", *options)
        assert worker.wait() == 0, worker.stderr
        return worker.stderr

    assert "tapes: 2 watched" in send()
    assert "tapes: 2 indexed already" in send()
    assert "tapes: 2 watched" in send("--again")
