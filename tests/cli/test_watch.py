import json
import shutil
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect
from typer.testing import CliRunner

from castline.cli.main import app
from castline.errors import CastlineError
from castline.messages import parse_update
from castline.runtime.local import stored_updates
from castline.runtime.watching.sources import distinct, parsed
from castline.settings import Settings
from castline.transport import Embedded, reset_cast
from castline.vision import Video, Worker, load_pack
from tests.cast.studio import tuning
from tests.cli.command import CASTLINE, castline, eventually, fetch, serving
from tests.dashboard.browser import launch
from tests.shared import score
from tests.transport.sites import metric
from tests.vision.clips import scenery, still, write
from tests.vision.servers import LOGIN, free_port, rtsp_camera


@pytest.fixture
def watch(shared):
    return lambda *arguments: castline("watch", *arguments, "--models", shared / "models", "--no-serve")


@pytest.fixture(scope="module")
def anchor(shared, tmp_path_factory):
    return write(tmp_path_factory.mktemp("anchor") / "anchor.ts", [still(shared / "videos/dinner.mp4", 75.9)] * 75)


async def test_the_family_at_dinner_appears_on_the_page(shared, tmp_path):
    shots, events = tmp_path / "shots.jsonl", tmp_path / "events.jsonl"
    arguments = shared / "videos/dinner.mp4", "--models", shared / "models", "--shots", shots, "--events", events
    with serving("watch", *arguments) as process:
        async with async_playwright() as playwright, await launch(playwright) as browser:
            page = await browser.new_page()
            await page.goto(process.url)
            faces = page.locator(".card img")
            await expect(faces.first).to_be_visible(timeout=60_000)
            assert process.stdout.readline().startswith("dinner: 6 people")
            await expect(faces).to_have_count(6)
    figures = score(shots, events, shared / "videos/dinner.faces.csv")
    assert figures["found"] >= 0.9
    assert figures["f"] >= 0.85
    assert figures["violations"] == 0


def test_watching_a_file_again_counts_nothing_twice(anchor, watch, tmp_path):
    arguments = anchor, "--data", tmp_path / "data", "--events", tmp_path / "events.jsonl"
    first, second = watch(*arguments), watch(*arguments)
    assert first.stdout.startswith("anchor: 1 person\n")
    assert (second.returncode, second.stdout) == (0, first.stdout)
    assert (tmp_path / "events.jsonl").read_text() == ""


@pytest.fixture
def episodes(shared, anchor, tmp_path):
    """Files of one name: two with faces, and two without."""
    for season in "abcd":
        (tmp_path / season).mkdir()
    paths = [tmp_path / season / "e01.ts" for season in "abcd"]
    shutil.copy(anchor, paths[0])
    write(paths[1], [still(shared / "videos/dinner.mp4", 75.9)] * 100)
    write(paths[2], scenery(50))
    write(paths[3], scenery(75))
    return paths


@pytest.fixture
def index(shared, tmp_path):
    """Runs `watch` on one data folder, in this process."""

    def run(*arguments, status=0):
        options = ["--models", shared / "models", "--no-serve", "--data", tmp_path / "data"]
        result = CliRunner().invoke(app, ["watch", *map(str, [*arguments, *options])])
        assert result.exit_code == status, result.output
        return result.stderr

    return run


def timelines(tmp_path):
    """The seconds that each cast's streams were watched for, repeats included."""
    seconds = Counter()
    for update in map(parse_update, stored_updates(tmp_path / "data")):
        if update.type == "watched":
            seconds[update.cast, update.stream] += update.end - update.start
    return {key: round(value) for key, value in seconds.items()}


@pytest.mark.parametrize("cast", ["show", None])
def test_files_of_one_name_are_streams_of_their_own_in_any_order_of_commands(episodes, index, tmp_path, cast):
    options = ["--cast", cast] if cast else []
    first, second, hills, more_hills = episodes
    said = [index(path, *options) for path in (hills, first, more_hills, second)]
    expected = {
        (cast or name, name): seconds for name, seconds in {"e01": 2, "e01-2": 3, "e01-3": 3, "e01-4": 4}.items()
    }
    assert timelines(tmp_path) == expected
    assert "holds another video, so this one is 'e01-2'" in said[1]
    assert index(*episodes, *options).count("is indexed already") == 4
    assert timelines(tmp_path) == expected


def test_a_given_name_that_another_file_has_is_refused(episodes, index, tmp_path):
    index(f"pilot={episodes[0]}")
    assert "the stream 'pilot' holds another video" in index(f"pilot={episodes[1]}", status=1)
    assert timelines(tmp_path) == {("pilot", "pilot"): 3}


def test_a_copy_is_known_by_its_content(episodes, index, tmp_path):
    face, _, hills, _ = episodes
    copies = [shutil.copy(face, tmp_path / "face.ts"), shutil.copy(hills, tmp_path / "hills.ts")]
    assert "face.ts: is the same video as the source 'e01'" in index(face, copies[0], hills, "--cast", "show")
    said = index(copies[0], f"other={copies[1]}", "--cast", "show")
    assert "face.ts: is indexed already as 'e01'" in said
    assert "hills.ts: is indexed already as 'e01-2'" in said
    assert timelines(tmp_path) == {("show", "e01"): 3, ("show", "e01-2"): 2}
    index(face)
    assert "is indexed already as 'e01'; 'face' is a second cast of it" in index(copies[0])


def test_a_file_that_was_stopped_goes_on_even_beyond_the_horizon(shared, episodes, index, tmp_path, monkeypatch):
    monkeypatch.setattr("castline.cli.watch.Settings", partial(Settings, tuning=tuning(memory__horizon=2)))
    first, second, hills, _ = episodes
    begun = next(Worker(load_pack(shared / "models")).shots(Video(str(second)), stream="e01", cast="show"))
    with Embedded(tmp_path / "data") as transport:
        transport.accept([begun])
    index(f"hills={hills}", first, "--cast", "show")
    index(first, second, "--cast", "show", "--shots", tmp_path / "shots.jsonl")
    assert timelines(tmp_path) == {("show", "e01"): 4, ("show", "hills"): 2, ("show", "e01-2"): 3}
    assert len((tmp_path / "shots.jsonl").read_text().splitlines()) == 2 + 3
    index(f"hills={hills}", "--cast", "show")
    assert len(timelines(tmp_path)) == 3


def test_a_cast_that_was_reset_takes_its_files_anew(episodes, index, tmp_path):
    index(episodes[0])
    reset_cast(tmp_path / "data", "e01")
    assert "indexed already" not in index(episodes[0])
    assert timelines(tmp_path) == {("e01", "e01"): 6}


def test_a_video_without_faces_says_so(watch, tmp_path):
    result = watch(write(tmp_path / "hills.mp4", scenery(50)), "--shots", tmp_path / "shots.jsonl")
    assert result.returncode == 0
    assert "hills: no faces were found" in result.stdout
    assert {len(json.loads(line)["tracks"]) for line in (tmp_path / "shots.jsonl").read_text().splitlines()} == {0}


def test_a_bad_source_is_reported_and_the_others_are_watched(anchor, watch, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    result = watch(tmp_path / "absent.mp4", tmp_path / "notes.mp4", f"rtsp:/{LOGIN}@camera", f"kitchen={anchor}")
    assert result.returncode == 1
    assert "absent.mp4: no such file" in result.stderr
    assert "notes.mp4: " in result.stderr
    assert "source 3: it is neither a file nor a feed's URL" in result.stderr
    assert LOGIN not in result.stderr
    assert result.stdout.startswith("kitchen: 1 person")


def test_a_dead_feed_is_reported_while_a_live_one_is_listed(shared, anchor, capfd):
    dead = f"rtmp://{LOGIN}@127.0.0.1:{free_port()}/live"
    with (
        rtsp_camera(anchor) as camera,
        serving("watch", f"dead={dead}", f"studio={camera}", "--models", shared / "models") as process,
    ):
        eventually(lambda: [cast for cast in fetch(f"{process.url}/v1/casts")["casts"] if cast["people"]])
        eventually(lambda: metric(process, "castline_worker_reconnects_total", stream="dead") >= 2)
        assert [metric(process, "castline_worker_source_up", stream=name) for name in ("dead", "studio")] == [0, 1]
        metrics = fetch(f"{process.url}/metrics").decode()
    log = capfd.readouterr().err
    assert 'castline_worker_shed_frames_total{stream="studio"}' in metrics
    assert "dead: rtmp://127.0.0.1" in log
    assert "hunter2" not in log + metrics


def test_standard_input_is_watched_through_a_silence_to_its_end(shared, anchor, tmp_path):
    command = [CASTLINE, "watch", "-", "--models", shared / "models", "--no-serve", "--silence-seconds", "0.5"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        assert b"standard input: no video came for 0.5 s" in process.stderr.readline()
        output, _ = process.communicate(Path(anchor).read_bytes())
    assert process.returncode == 0
    assert output.startswith(b"stdin: 1 person")


def test_captions_tag_the_shots_of_one_file(watch, anchor, tmp_path):
    captions, shots = tmp_path / "news.vtt", tmp_path / "shots.jsonl"
    captions.write_text("WEBVTT\n\n00:00.200 --> 00:01.000\n<v Ada Example>Good evening.\n")
    assert watch(anchor, "--captions", captions, "--shots", shots).returncode == 0
    assert [json.loads(line)["tags"] for line in shots.read_text().splitlines()] == [["Ada Example"], []]
    assert "--captions belong to one video file" in watch(anchor, "-", "--captions", captions).stderr


def test_sources_take_their_given_names_or_unique_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a=b.mp4").touch()
    texts = ["x/news.mp4", "news=srt://host:1?mode=caller", "y/news.mp4", "a=b.mp4", "c=d.mp4", "c=d.mp4", "-"]
    assert [(source.name, source.location, source.is_feed) for source in distinct(parsed(texts))] == [
        ("news-2", "x/news.mp4", False),
        ("news", "srt://host:1?mode=caller", True),
        ("news-3", "y/news.mp4", False),
        ("a=b", "a=b.mp4", False),
        ("c", "d.mp4", False),
        ("stdin", "-", True),
    ]
    with pytest.raises(CastlineError, match="two sources are named 'a'"):
        distinct(parsed(["a=1.mp4", "a=2.mp4"]))
