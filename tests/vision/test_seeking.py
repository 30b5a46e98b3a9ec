"""A file that is started at any time gives the frames that a read from its start gives."""

import time
from contextlib import closing
from functools import partial
from itertools import islice, pairwise

import numpy as np
import pytest

from castline.errors import CastlineError
from castline.vision import Video
from castline.vision.sources import seeking
from castline.vision.sources.decode import Decoder
from castline.vision.sources.opening import opened
from castline.vision.sources.reading import Reading
from tests.vision.numbered import H264, RATE, encode, number_in, spliced, write_numbered
from tests.vision.variants import TS_PACKET, WRAP_SECONDS

SECONDS = 60
MPEG2 = "-c:v mpeg2video -q:v 4 -bf 2 -g 15"
OPEN_GOP = f"{H264} -x264-params open-gop=1"


def plain(name, options):
    return lambda source, folder: encode(source, folder / name, f"-an {options}")


def jumping(options, *offsets):
    return lambda source, folder: spliced(source, folder / "a.ts", f"-an {options}", offsets, SECONDS / len(offsets))


def from_mid_stream(source, folder):
    path = plain("a.ts", MPEG2)(source, folder)
    path.write_bytes(path.read_bytes()[20 * TS_PACKET + 77 :])
    return path


def with_a_hole(source, folder):
    """About 3 s are lost, from the 30th on."""
    path = plain("a.ts", H264)(source, folder)
    packets = np.fromfile(path, np.uint8).reshape(-1, TS_PACKET)
    np.delete(packets, np.s_[len(packets) // 2 : len(packets) * 11 // 20], axis=0).tofile(path)
    return path


FILES = {
    "MP4, open GOP, late start": plain("a.mp4", f"{OPEN_GOP} -output_ts_offset 7.3"),
    "fragmented MP4": plain("a.mp4", f"{H264} -movflags frag_keyframe+empty_moov"),
    "HEVC in Matroska": plain("a.mkv", "-c:v libx265 -preset ultrafast -g 25 -x265-params log-level=none"),
    "WebM without an index": plain("a.webm", "-c:v libvpx -deadline realtime -g 25 -live 1"),
    "variable frame rate": plain("a.mkv", f"-vf select='lt(mod(t,9),4)+not(mod(n,40))' -fps_mode vfr {H264}"),
    "a pause of hours": plain("a.mkv", f"-vf setpts='PTS+gte(T,20)*9000/TB' -fps_mode passthrough {H264}"),
    "AVI": plain("a.avi", "-c:v mpeg4 -q:v 4 -bf 2"),
    "MXF": plain("a.mxf", MPEG2),
    "MPEG-PS": plain("a.mpg", MPEG2),
    "MPEG-TS, open GOP, 29.97 a second": plain("a.ts", f"-r 30000/1001 {OPEN_GOP}"),
    "intra refresh": plain("a.ts", "-c:v libx264 -preset ultrafast -g 100 -intra-refresh 1"),
    "33-bit wrap": plain("a.ts", f"{H264} -output_ts_offset {WRAP_SECONDS - 30:.0f}"),
    "jumps": jumping(H264, 100, 9000, 5, 40),
    "files joined end to end": jumping(MPEG2, 0, 0, 0),
    "3 s repeated": jumping(H264, 100, 127),
    "start in mid-stream": from_mid_stream,
    "a hole": with_a_hole,
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "source.nut", SECONDS)


@pytest.fixture
def decoded(monkeypatch):
    """The packets that have gone into a decoder."""
    packets, pictures = [], Decoder.pictures
    monkeypatch.setattr(Decoder, "pictures", lambda self, packet: packets.append(packet) or pictures(self, packet))
    return packets


def told(frames, count=None):
    with closing(frames):
        return [(frame.start, frame.end, number_in(frame.picture)) for frame in islice(frames, count)]


def from_time(whole, since):
    return [(max(start, since), end, number) for start, end, number in whole if end > since]


@pytest.mark.parametrize("name", FILES)
def test_the_frames_from_any_time_are_those_of_a_whole_read(source, tmp_path, monkeypatch, decoded, name):
    monkeypatch.setattr(seeking, "MAX_READ_BYTES", 0)
    path = FILES[name](source, tmp_path)
    video = Video(str(path), aired=1000)
    whole = told(video.frames(every=True))
    whole_cost = len(decoded)
    assert (whole[0][0], whole[-1][1]) == pytest.approx((1000, 1000 + SECONDS), abs=1.7)
    for video.since in 1000.02, 1014.96, 1020.1, 1031.0, 1057.777, whole[-1][1]:
        expected = from_time(whole, video.since)[:10]
        assert told(video.frames(every=True), 10) == expected
        hasty = Reading(partial(opened, path), 1000, video.since, every=True, hasty=True)
        assert told(hasty.frames(), 10) == expected
    decoded.clear()
    video.since = 1057
    spans = [(frame.start, frame.end) for frame in video.frames()]
    assert (spans[0][0], spans[-1][1]) == (1057, whole[-1][1])
    assert all(earlier[1] == later[0] for earlier, later in pairwise(spans))
    assert len(decoded) < whole_cost * (0.8 if name == "intra refresh" else 0.4)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_hasty_reader_does_not_even_read_what_is_before(source, tmp_path, monkeypatch, name):
    monkeypatch.setattr(seeking, "MAX_READ_BYTES", 0)
    looked_at, stamp = [], seeking._stamp
    monkeypatch.setattr(seeking, "_stamp", lambda packet: looked_at.append(packet) or stamp(packet))
    reading = Reading(partial(opened, plain(name, H264)(source, tmp_path)), 0, 58, every=True, hasty=True)
    assert told(reading.frames(), 1) == [(58, 58.04, 58 * RATE)]
    assert len(looked_at) < 20 * RATE


def test_pictures_without_timestamps_are_counted(source, tmp_path):
    video = Video(str(encode(source, tmp_path / "a.h264", H264, seconds=4)))
    video.since = 3
    assert told(video.frames(every=True), 1) == [(3, 3.04, 3 * RATE)]


@pytest.mark.parametrize("since", [25, 55])
def test_a_file_that_is_cut_short_says_so_wherever_it_is_started(source, tmp_path, since):
    path = plain("a.mp4", f"{H264} -movflags faststart")(source, tmp_path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    video = Video(str(path))
    with pytest.raises(CastlineError, match="breaks off") as from_the_start:
        list(video.frames())
    video.since = since
    with pytest.raises(CastlineError) as resumed:
        list(video.frames())
    assert str(resumed.value) == str(from_the_start.value)


def test_real_time_does_not_wait_for_what_is_skipped(source, tmp_path, monkeypatch):
    video, waits = Video(str(plain("a.mp4", H264)(source, tmp_path)), realtime=True, aired=1.7e9), []
    monkeypatch.setattr(time, "monotonic", lambda: 5.0)
    monkeypatch.setattr(video._stopped, "wait", waits.append)
    video.since = 1.7e9 + 58
    list(video.frames(every=True))
    assert waits == pytest.approx(np.arange(2 * RATE) / RATE, abs=1e-3)


def test_it_can_be_stopped_on_its_way_there(source, tmp_path, monkeypatch):
    video, looked_at = Video(str(plain("a.ts", H264)(source, tmp_path))), []
    monkeypatch.setattr(seeking, "_stamp", lambda packet: looked_at.append(video.stop()))
    video.since = 58
    assert (list(video.frames()), len(looked_at)) == ([], 1)


def test_an_unchecked_video_decodes_nothing_until_it_is_asked(source, tmp_path, decoded):
    path = encode(source, tmp_path / "a.mp4", H264, seconds=2)
    video = Video(str(path), aired=50, checked=False)
    assert (video.duration, video.note, video.since) == (2, None, 50)
    assert video.as_file().model_dump() == {
        "path": bytes(path),
        "size": path.stat().st_size,
        "programme": None,
        "aired": 50,
    }
    assert video.fingerprint
    assert not decoded
    path.write_text("Some notes.\n")
    video = Video(str(path), checked=False)
    with pytest.raises(CastlineError, match=r"a\.mp4: cannot be read as video"):
        video.check()


def test_a_programme_is_chosen_or_else_noted(source, tmp_path):
    two = f"-filter_complex split[a][c];[c]negate[b] -map [a] -map [b] {H264} -program 4:st=0 -program 9:st=1"
    path = str(encode(source, tmp_path / "a.ts", two.replace("-program ", "-program program_num="), seconds=2))
    first, second = Video(path), Video(path, programme=9)
    assert "programme 4" in first.note
    assert (second.note, second.as_file().programme) == (None, 9)
    assert [told(video.frames(), 1)[0][2] for video in (first, second)] == [0, 4095]
    with pytest.raises(CastlineError, match=r"a\.ts: it has no programme 5"):
        Video(path, programme=5)
