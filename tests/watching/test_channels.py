"""A running command, while its list of live feeds changes."""

import json
import signal

import pytest

from tests.cli.command import eventually, fetch
from tests.cli.forked import Forked
from tests.transport.sites import metric
from tests.vision.clips import scenery, write
from tests.vision.servers import LOGIN, free_port, rtsp_camera, web_server
from tests.watching.lists import tables

UP, AGE = "castline_worker_source_up", "castline_stream_last_shot_age_seconds"


@pytest.fixture
def watch(shared, tmp_path):
    processes = []

    def start(*arguments):
        processes.append(Forked(tmp_path, "watch", *arguments, "--models", shared / "models", "--port", 0))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def dead():
    return f"tcp://{LOGIN}@127.0.0.1:{free_port()}"


def shots_of(file, stream):
    return [shot for shot in map(json.loads, file.read_text().split("\n")[:-1]) if shot["stream"] == stream]


def runs_of(file, stream):
    """A feed's ids start with a new prefix each time that it is opened."""
    return list(dict.fromkeys(shot["id"].partition("-")[0] for shot in shots_of(file, stream)))


def streams_in(process, name):
    lines = fetch(f"{process.url}/metrics").decode().splitlines()
    return {line.partition('stream="')[2].partition('"')[0] for line in lines if line.startswith(name)}


def test_each_change_touches_only_its_own_source(watch, dead, tmp_path):
    hills, listed, shots = write(tmp_path / "hills.ts", scenery(50)), tmp_path / "sources.toml", tmp_path / "shots"
    listed.write_text("# None yet.")
    process = watch("--sources", listed, "--shots", shots, "--data", tmp_path / "data")
    with rtsp_camera(hills) as one, rtsp_camera(hills) as two, rtsp_camera(hills) as three:
        eventually(lambda: "no source yet" in process.stderr)
        listed.write_text(tables(steady=one, changed=two, removed=three, tape="hills.ts", dead=dead))
        eventually(lambda: streams_in(process, AGE) == {"steady", "changed", "removed"})  # The tape has ended.

        listed.write_text(tables(steady={"url": one, "record_days": "hunter2"}))
        eventually(lambda: metric(process, "castline_worker_sources_file_bad") == 1)
        assert streams_in(process, UP) == {"steady", "changed", "removed", "dead"}

        listed.write_text(tables(tape="hills.ts", changed={"url": two, "record_days": 1}, steady=one))
        eventually(lambda: len(runs_of(shots, "changed")) == 2)
        eventually(lambda: streams_in(process, AGE) == {"steady", "changed"})
        assert streams_in(process, "castline_worker_") - {""} == {"steady", "changed"}

        listed.write_text(tables(tape="hills.ts", changed={"url": two, "record_days": 1}, steady=one, removed=dead))
        eventually(lambda: "removed" in streams_in(process, AGE))  # Now it is an outage.
        process.stop()
    assert len(runs_of(shots, "steady")) == 1
    prefixes = [shot["id"].partition("-")[0] for shot in shots_of(shots, "changed")]
    assert prefixes == sorted(prefixes, key=prefixes.index)
    assert sum(shot["end"] - shot["start"] for shot in shots_of(shots, "tape")) == 2
    assert len(list((tmp_path / "data/media/recordings.v1").iterdir())) == 1
    assert process.stderr.count("The last good list stays") == 1
    assert "hunter2" not in process.stderr


def test_a_file_that_is_taken_off_the_list_and_put_back_goes_on(watch, tmp_path):
    write(tmp_path / "hills.mp4", scenery(1500))
    listed, events = tmp_path / "sources.toml", tmp_path / "events"
    listed.write_text(tables(tape="hills.mp4"))
    process = watch("--sources", listed, "--events", events, "--realtime", "--no-serve")

    def watched():
        updates = map(json.loads, events.read_text().split("\n")[:-1] if events.exists() else [])
        return [(update["start"], update["end"]) for update in updates if update["type"] == "watched"]

    eventually(watched)
    listed.write_text("# None.")
    eventually(lambda: "tape: was removed" in process.stderr)
    listed.write_text(tables(tape="hills.mp4"))
    eventually(lambda: "is indexed already" in process.stderr)
    count = len(watched())
    eventually(lambda: len(watched()) > count)
    assert [end for _, end in watched()[:count]] == [start for start, _ in watched()[1 : count + 1]]
    process.signal(signal.SIGTERM)
    assert process.wait() == 1


@pytest.mark.parametrize("options", [[], ["--no-serve"]])
def test_a_feed_that_never_came_up_fails_the_command(watch, dead, options):
    process = watch(f"news={dead}", *options)
    eventually(lambda: "Reconnecting" in process.stderr)
    process.signal(signal.SIGTERM)
    assert process.wait() == 1
    assert process.stderr.splitlines()[-1].startswith("castline: no video ever came from 'news'")


def test_a_live_feed_that_its_sender_ends_is_an_outage(watch, tmp_path):
    write(tmp_path / "0.ts", scenery(50))
    (playlist := tmp_path / "live.m3u8").write_text(head := "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n0.ts\n")
    with web_server(tmp_path) as url:
        process = watch(f"news={url}/live.m3u8")
        eventually(lambda: streams_in(process, AGE))
        playlist.write_text(f"{head}#EXT-X-ENDLIST\n")
        eventually(lambda: process.stdout.count("\n") > 1)  # The casts are printed.
    assert "news: its sender has ended the live feed" in process.stderr
    assert (streams_in(process, UP), metric(process, UP), streams_in(process, AGE)) == ({"news"}, 0, {"news"})


def test_a_worker_without_a_store_says_that_it_does_not_record(shared, on_kafka, tmp_path):
    with rtsp_camera(write(tmp_path / "hills.ts", scenery(50))) as camera:
        (listed := tmp_path / "sources.toml").write_text(tables(news={"url": camera, "record_days": 7}))
        worker = on_kafka.run("worker", "--sources", listed, "--port", 0, "--models", shared / "models")
        eventually(lambda: metric(worker, "castline_worker_shots_total"))
        worker.stop()
    assert "news: is watched but not recorded" in worker.stderr
