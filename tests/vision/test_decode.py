import os
from itertools import groupby, pairwise
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from castline.errors import CastlineError
from castline.vision import Video
from castline.vision.pictures.frames import Scaler
from castline.vision.sources.clock import Clock
from tests.vision.clips import scenery, write, write_sound


def spans(source):
    return [(frame.start, frame.end) for frame in Video(source).frames(every=True)]


def test_a_video_has_a_name_and_a_duration(tmp_path):
    video = Video(write(tmp_path / "News: 100% é.mp4", scenery(50)))
    assert (video.name, video.duration) == ("News: 100% é", pytest.approx(2, abs=0.05))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "no such file"),
        ("", None, "a folder"),
        ("empty.mp4", b"", "cannot be read as video"),
        ("noise.mp4", np.random.default_rng(0).bytes(50_000), "cannot be read as video"),
        ("notes.txt", b"Some notes.\n" * 500, "no video stream"),
        ("lines.srt", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n", "no video stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_video_is_refused_at_once(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(CastlineError, match=cause) as refusal:
        Video(str(tmp_path / name))
    assert str(refusal.value).startswith(str(tmp_path / name))


def test_a_pipe_is_refused_without_waiting_on_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(CastlineError, match="not a file"):
        Video(str(tmp_path / "pipe"))


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "radio.mkv"), "w") as container:
        container.mux(write_sound(container, 1))
    with pytest.raises(CastlineError, match="no video stream"):
        Video(str(tmp_path / "radio.mkv"))


def test_a_sound_header_over_lost_pictures_is_refused_at_once(tmp_path):
    path = Path(write(tmp_path / "clip.mp4", scenery(25), movflags="faststart"))
    header, mark, pictures = path.read_bytes().partition(b"mdat")
    path.write_bytes(header + mark + bytes(len(pictures)))
    with pytest.raises(CastlineError, match="no frame of it can be decoded"):
        Video(str(path))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("clip.mp4", {}),
        ("clip.mkv", {"layout": "yuv420p10le", "output_ts_offset": "500"}),
        ("clip.webm", {"codec": "libvpx"}),
        ("clip.avi", {"codec": "mpeg4"}),
        ("clip.ts", {"codec": "mpeg2video", "output_ts_offset": "5000"}),
        ("clip.h264", {}),
    ],
)
def test_time_counts_from_the_first_frame_in_any_format(tmp_path, name, encoding):
    expected = [(n / 25, (n + 1) / 25) for n in range(30)]
    source = write(tmp_path / name, scenery(30), **encoding)
    np.testing.assert_allclose(spans(source), expected, atol=1e-6)
    assert Video(source).duration == (None if name == "clip.h264" else pytest.approx(1.2, abs=0.1))


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    times = [0, 0.02, 0.04, 0.2, 0.21, 3.21, 3.3, 3.34]
    frames = list(Video(write(tmp_path / "clip.mkv", scenery(8), times)).frames(every=True))
    assert [next(same).start for _, same in groupby(frames, key=lambda frame: frame.picture)] == times
    assert all(a.end == b.start for a, b in pairwise(frames))
    assert max(frame.end - frame.start for frame in frames) == pytest.approx(0.25)


@pytest.mark.parametrize("offset", ["0", "9000"])
def test_time_runs_on_through_a_splice(tmp_path, offset):
    parts = [Path(write(tmp_path / "part.ts", scenery(50), output_ts_offset=at)).read_bytes() for at in ("100", offset)]
    (tmp_path / "spliced.ts").write_bytes(b"".join(parts))
    assert spans(str(tmp_path / "spliced.ts"))[-1] == (3.96, 4.0)


def test_a_stream_that_appears_in_mid_file_is_ignored(tmp_path):
    long = Path(write(tmp_path / "long.ts", scenery(250))).read_bytes()
    other = Path(write(tmp_path / "other.ts", scenery(25), mpegts_start_pid="700")).read_bytes()
    (tmp_path / "both.ts").write_bytes(long + other)
    assert spans(str(tmp_path / "both.ts"))[-1] == (9.96, 10.0)


def test_sound_that_outlasts_the_picture_is_not_damage(tmp_path):
    with av.open(write(tmp_path / "in.mkv", scenery(25))) as silent, av.open(str(tmp_path / "out.mkv"), "w") as out:
        stream = out.add_stream_from_template(silent.streams.video[0])
        out.mux(write_sound(out, 5))
        for packet in silent.demux():
            if packet.size:
                packet.stream = stream
                out.mux(packet)
    assert spans(str(tmp_path / "out.mkv"))[-1][1] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_images_are_upright_with_square_pixels(tmp_path, rotation):
    [displayed] = scenery(1)
    stored = np.rot90(displayed, -rotation // 90)[:, ::2]
    [frame] = Video(write(tmp_path / "clip.mp4", [stored], rotation=rotation, pixel_aspect=2)).frames()
    image = Scaler(1000)(frame)
    assert image.shape == displayed.shape
    assert np.abs(image - displayed.astype(int)).mean() < 10


@given(st.lists(st.none() | st.floats(-1e5, 1e5) | st.floats(0, 1), min_size=1))
def test_the_clock_starts_at_zero_and_only_runs_forwards(timestamps):
    clock = Clock(frame_seconds=0.04, max_step=10)
    times = [time for time in map(clock.tick, timestamps) if time is not None]
    assert times[0] == 0
    assert all(0 < later - earlier <= 10.002 for earlier, later in pairwise(times))
