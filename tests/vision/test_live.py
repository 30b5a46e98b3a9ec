import socket
import threading
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pytest

from castline.errors import CastlineError
from castline.vision import Address, Feed
from castline.vision.sources.live import backlog
from tests.cli.command import eventually
from tests.vision.clips import scenery, write, write_sound
from tests.vision.multiplexes import Notes, frames_until
from tests.vision.servers import LOGIN, ffmpeg_sending, free_port, rtsp_camera, tcp_sender, web_server
from tests.vision.variants import H264, WRAP_SECONDS, encode

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def hills(tmp_path):
    """Makes so many seconds of a transport stream."""
    return lambda seconds, **muxing: Path(write(tmp_path / "part.ts", scenery(25 * seconds), **muxing)).read_bytes()


def covered(frames):
    return sum(frame.end - frame.start for frame in frames)


@contextmanager
def sending(protocol, clip):
    port = free_port(socket.SOCK_STREAM if protocol == "rtmp" else socket.SOCK_DGRAM)
    url, muxer, own_options = {
        "udp": (f"udp://127.0.0.1:{port}?localaddr=127.0.0.1", "mpegts", "&pkt_size=1316"),
        "srt": (f"srt://127.0.0.1:{port}?passphrase=hunter2hunter2", "mpegts", "&mode=listener"),
        "rtmp": (f"rtmp://127.0.0.1:{port}/live/hunter2", "flv -listen 1", ""),
    }[protocol]
    with ffmpeg_sending(clip, muxer, url + own_options):
        yield url


@pytest.mark.parametrize("protocol", ["udp", "srt", "rtmp", "rtsp"])
def test_a_face_comes_over_each_protocol_on_unix_time(worker, mother, tmp_path, notes, protocol):
    clip, began = write(tmp_path / "clip.mp4", [mother] * 50), time.time()
    with rtsp_camera(clip) if protocol == "rtsp" else sending(protocol, clip) as url:
        feed = Feed(url, monitor=notes)
        with closing(worker.shots(feed, stream=feed.name)) as shots:
            linked = next(shot for shot in shots if shot.must_link)
    assert began < linked.start < linked.end < time.time() + 3
    assert len(linked.tracks) == 1
    assert "hunter2" not in linked.to_json() + str(notes.causes)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-hls_segment_type fmp4",
        "-hls_key_info_file {folder}/key.txt",
        "-hls_flags single_file -hls_segment_filename {folder}/whole.ts",
    ],
    ids=["ts", "fmp4", "aes", "ranges"],
)
def test_a_recorded_playlist_is_read_whole_from_zero(tmp_path, options):
    (tmp_path / "key").write_bytes(bytes(range(16)))
    (tmp_path / "key.txt").write_text(f"key\n{tmp_path}/key\n")
    hls = f"{H264} -hls_time 1 -hls_list_size 0 {options.format(folder=tmp_path)}"
    encode(write(tmp_path / "clip.mp4", scenery(75)), tmp_path / "low.m3u8", hls)
    variants = "BANDWIDTH=9,RESOLUTION=3840x2160\nabsent.m3u8", "BANDWIDTH=1,RESOLUTION=160x96\nlow.m3u8"
    (tmp_path / "all.m3u8").write_text("\n#EXT-X-STREAM-INF:".join(["#EXTM3U", *variants]))
    with web_server(tmp_path) as url:
        starts = [frame.start for frame in Feed(f"{url}/all.m3u8").frames(every=True) if frame]
    np.testing.assert_allclose(starts, np.arange(75) / 25, atol=0.002)


@pytest.mark.parametrize("seconds", [2, 12])
def test_a_recording_goes_on_past_a_part_of_sound_alone(tmp_path, hills, seconds):
    with av.open(str(tmp_path / "1.ts"), "w", options={"output_ts_offset": "101"}) as container:
        container.mux(write_sound(container, seconds))
    for name, offset in ("0.ts", 100), ("2.ts", 101 + seconds):
        (tmp_path / name).write_bytes(hills(1, output_ts_offset=str(offset)))
    head, end = "#EXTM3U\n#EXT-X-TARGETDURATION:12\n", "#EXT-X-ENDLIST\n"
    (tmp_path / "all.m3u8").write_text(f"{head}#EXTINF:1,\n0.ts\n#EXTINF:{seconds},\n1.ts\n#EXTINF:1,\n2.ts\n{end}")
    (tmp_path / "sound.m3u8").write_text(f"{head}#EXTINF:{seconds},\n1.ts\n{end}")
    with web_server(tmp_path) as url:
        whole, sound = Feed(f"{url}/all.m3u8"), Feed(f"{url}/sound.m3u8")
        starts = [frame.start for frame in whole.frames(every=True) if frame]
        with pytest.raises(CastlineError, match="ended without a frame"):
            list(sound.frames())
    np.testing.assert_allclose(starts, np.r_[0:1:0.04, 1 + seconds + np.r_[0:1:0.04]], atol=0.002)
    assert (whole.has_been_up, sound.has_been_up) == (True, False)


def test_a_playlist_of_what_is_no_video_is_reported(tmp_path, notes):
    (tmp_path / "page").write_text("<html>Sign in</html>")
    (tmp_path / "page.m3u8").write_text("#EXTM3U\n" + "#EXTINF:1,\npage\n" * 3 + "#EXT-X-ENDLIST\n")
    with web_server(tmp_path) as url, pytest.raises(CastlineError, match="ended without a frame"):
        list(Feed(f"{url}/page.m3u8", monitor=notes).frames())
    assert notes.causes[0].endswith("its segments are not video")


def test_a_file_on_the_web_is_read_once(tmp_path):
    write(tmp_path / "clip.mkv", scenery(50))
    with web_server(tmp_path) as url:
        frames = list(filter(None, Feed(f"{url}/clip.mkv").frames()))
    assert (frames[0].start, frames[-1].end) == pytest.approx((0, 2), abs=0.1)


def test_a_live_playlist_gives_its_own_times_through_an_outage_and_a_splice(tmp_path, hills, notes):
    def publish(count, *ending):
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", f"#EXT-X-PROGRAM-DATE-TIME:{NOON.isoformat()}"]
        for number in range(count):
            lines += ["#EXT-X-DISCONTINUITY"] * (number == 3) + ["#EXTINF:1,", f"{number}.ts"]
        (tmp_path / "next").write_text("\n".join([*lines, *ending]))
        (tmp_path / "next").replace(tmp_path / "live.m3u8")

    for number, offset in enumerate([100, 101, 102, 7, 8]):
        (tmp_path / f"{number}.ts").write_bytes(hills(1, output_ts_offset=str(offset)))
    publish(2)

    def direct(frames):
        if notes.causes:
            publish(5, "#EXT-X-ENDLIST")
        elif frames:
            (tmp_path / "live.m3u8").unlink(missing_ok=True)

    with web_server(tmp_path) as url:
        frames = frames_until(Feed(f"{url}/live.m3u8", monitor=notes), direct)
    assert "the server answered 404" in notes.causes[0]
    np.testing.assert_allclose([frame.start - NOON.timestamp() for frame in frames], np.arange(25, 125) / 25, atol=0.05)


def test_a_playlist_on_a_dead_port_is_explained(notes):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        frames_until(Feed(f"http://127.0.0.1:{unheard.getsockname()[1]}/a.m3u8", monitor=notes), lambda _: notes.causes)
    assert "no connection to the server" in notes.causes[0]


@pytest.mark.parametrize(("first", "second"), [(100, 9000), (100, 106), (100, 3), (WRAP_SECONDS - 2, WRAP_SECONDS - 1)])
def test_live_time_runs_on_through_a_jump_or_a_wrap(hills, notes, first, second):
    parts = hills(1, output_ts_offset=str(first)), hills(2, output_ts_offset=str(second))
    with tcp_sender(parts) as url:
        frames = frames_until(Feed(url, monitor=notes), lambda frames: len(frames) == 75)
    assert all(earlier.end == later.start for earlier, later in pairwise(frames))
    assert covered(frames) == pytest.approx(3, abs=0.1)


def test_a_silent_or_dropped_feed_is_reported_and_reconnected_with_back_off(hills, notes):
    with tcp_sender([hills(1), 60], [], [hills(1)]) as url:
        feed = Feed(url, monitor=notes, silence_seconds=0.5)
        frames = frames_until(feed, lambda frames: len(notes.pauses) >= 3 and covered(frames) > 1.8)
    assert notes.ups == 2
    assert notes.pauses[0] < notes.pauses[1] < notes.pauses[2]
    assert all(cause.startswith("tcp://127.0.0.1:") and "hunter2" not in cause for cause in notes.causes)
    assert all(earlier.end <= later.start for earlier, later in pairwise(frames))


def test_a_reader_that_falls_behind_sheds_and_goes_on_from_a_key_frame(hills, notes, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_WAIT_SECONDS", 0.2)
    with tcp_sender([hills(10), 60]) as url, closing(Feed(url, monitor=notes).frames(every=True)) as frames:
        first = next(filter(None, frames))
        time.sleep(1.5)
        resumed = next(frame for frame in frames if frame and frame.start > first.start + 0.5)
    assert resumed.picture.key_frame
    assert resumed.start - first.start > 1.2
    assert notes.shed_frames == pytest.approx((resumed.start - first.start) * 25, abs=10)


def test_a_restart_reuses_no_ids_even_at_the_same_times(worker, tmp_path):
    write(tmp_path / "clip.mkv", scenery(25))
    with web_server(tmp_path) as url:
        first, second = (next(worker.shots(Feed(f"{url}/clip.mkv"), stream="s")) for _ in range(2))
    assert first.start == second.start
    assert first.id != second.id


def test_stopping_ends_the_shots_of_a_silent_feed(worker, hills):
    with tcp_sender([hills(2), 60]) as url:
        feed, shots = Feed(url, silence_seconds=60), []
        reader = threading.Thread(target=shots.extend, args=[worker.shots(feed, stream="s")])
        reader.start()
        eventually(lambda: covered(shots) > 1.5)  # The lull brought the unfinished piece out.
        feed.stop()
        reader.join(30)
        assert not reader.is_alive()


@pytest.mark.parametrize(
    "url",
    [
        f"rtsp://{LOGIN}@camera:554/main",
        "rtsp://anchor:12/hunter2@camera/main",
        "rtsp://anchor:hunter2/x@camera/main",
        "rtmp://ingest/live/hunter2",
        "https://cdn/live.m3u8?token=hunter2",
        f"rtsp:/{LOGIN}@camera",
        f"{LOGIN}@camera/main",
        f"gopher://{LOGIN}@camera",
        f"http://{LOGIN}@[camera",
    ],
)
def test_credentials_stay_out_of_names_and_errors(url):
    assert Address.is_meant_by(url)
    try:
        shown = f"{Address(url)} {Address(url).name}"
    except CastlineError as error:
        shown = str(error)
    assert "hunter2" not in shown
    assert "anchor" not in shown


def test_a_name_outlasts_a_password_and_tells_paths_apart():
    old, new, other = (Address(f"rtsp://{rest}").name for rest in ("a:1@cam/x?t=1", "a:2@cam/x?t=2", "a:1@cam/y"))
    assert old == new != other
