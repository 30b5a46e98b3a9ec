"""The video shows its frame's number and beeps on each second, so a segment can be checked against the feed's clock."""

import io
from itertools import pairwise

import av
import numpy as np
import pytest

from castline.vision import Feed
from castline.vision.sources.live import backlog, recorder
from tests.cli.command import eventually
from tests.vision.multiplexes import ONE, TWO, WIDTHS, Notes, frames_until, multiplex, watching, without
from tests.vision.numbered import RATE, encode, number_in, spliced, write_numbered
from tests.vision.servers import tcp_sender, web_site
from tests.vision.variants import TS_PACKET, WRAP_SECONDS

SECONDS = 14
H264 = "-c:v libx264 -preset ultrafast -bf 2 -g 25"
MPEG2 = "-c:v mpeg2video -q:v 4 -bf 2 -g 12"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25:pools=none"
FLV_HEADER_BYTES = 13
STEP = 0.03
"""Sound is in step within this, which is about one of its packets."""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "source.nut", SECONDS)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """So that a loaded machine sheds nothing."""
    monkeypatch.setattr(backlog, "MAX_WAIT_SECONDS", 60)


class Played:
    """A segment, played by itself, with its times on the feed's clock."""

    def __init__(self, segment):
        with av.open(io.BytesIO(segment.content)) as container:
            self.format = container.format.name
            streams = container.streams.video + container.streams.audio
            self.codecs = [stream.codec_context.codec.canonical_name for stream in streams]
            frames = list(container.decode(*streams))
        pictures = [frame for frame in frames if isinstance(frame, av.VideoFrame)]
        assert pictures[0].key_frame
        shift = segment.start - pictures[0].time
        shown = {number_in(picture): picture.time + shift for picture in pictures}
        self.shown = {number: time for number, time in shown.items() if time < segment.end - 0.01}
        sounds = [frame for frame in frames if isinstance(frame, av.AudioFrame)]
        self.sound_seconds = sum(sound.samples / sound.rate for sound in sounds)
        self.loud = []
        for sound in sounds:
            samples = np.abs(sound.to_ndarray()[0] / (1 if "flt" in sound.format.name else 2**15))
            self.loud += list(sound.time + shift + np.flatnonzero(samples > 0.3) / sound.rate)


def recorded(*connections, **options):
    """The frames and the segments, once the sender has closed its last connection."""
    notes, segments = Notes(), []
    with tcp_sender(*connections) as url:
        frames = frames_until(
            Feed(url, monitor=notes, record=segments.append, **options),
            lambda frames: len(notes.causes) >= len(connections) and frames and frames[-1].end > segments[-1].end - 0.1,
        )
    return frames, segments, notes


def check(frames, segments, *, numbers, sound=True):
    """The segments hold these pictures at the times of the feed's frames, and the beeps come with theirs."""
    played = [Played(segment) for segment in segments]
    shown = {number: time for each in played for number, time in each.shown.items()}
    watched = {number_in(frame.picture): frame.start for frame in frames}
    assert list(shown) == list(numbers)
    both = [number for number in shown if number in watched]
    assert len(both) > 0.9 * len(shown)
    np.testing.assert_allclose([shown[number] for number in both], [watched[number] for number in both], atol=0.005)
    assert all(earlier.end <= later.start for earlier, later in pairwise(segments))
    if sound:
        loud = np.array([time for each in played for time in each.loud])
        beeps = np.array([time for number, time in shown.items() if number % RATE == 0])
        loud = loud[loud > beeps[0] - 0.5]
        since_beep = loud - beeps[np.abs(loud[:, None] - beeps).argmin(axis=1)]
        assert since_beep.min() > -STEP
        assert since_beep.max() < 0.1 + STEP
        assert all(np.abs(loud - beep - 0.05).min() < STEP for beep in beeps)
        assert sum(each.sound_seconds for each in played) == pytest.approx(len(shown) / RATE, abs=0.2)
    return played


@pytest.mark.parametrize(
    ("options", "codecs"),
    [(f"{H264} -c:a aac", ["h264", "aac"]), (f"{HEVC} -c:a ac3", ["hevc", "ac3"]), (MPEG2, ["mpeg2video", "mp2"])],
    ids=["H.264", "open-GOP HEVC", "open-GOP MPEG-2"],
)
def test_a_feed_joined_in_mid_gop_is_recorded_from_its_first_key_frame(source, tmp_path, options, codecs):
    content = encode(source, tmp_path / "feed.ts", options).read_bytes()
    with av.open(io.BytesIO(content)) as container:
        packets = [packet for packet in container.demux(video=0) if packet.size]
    key = next(packet for packet in packets[1:] if packet.is_keyframe)
    frames, segments, notes = recorded([content[packets[2].pos + TS_PACKET // 2 :]])
    played = check(frames, segments, numbers=range((key.pts - packets[0].pts) * RATE // 90_000, SECONDS * RATE))
    assert [(each.format, each.codecs) for each in played] == [("mpegts", codecs)] * 3
    assert all(5.4 < earlier.end - earlier.start < 6.6 for earlier in segments[:-1])
    assert all(earlier.end == later.start for earlier, later in pairwise(segments))
    assert not notes.texts


@pytest.mark.parametrize("offsets", [(100, 9000), (100, 20), (100, 104), (WRAP_SECONDS - 5, WRAP_SECONDS + 2)], ids=str)
def test_sound_stays_in_step_through_a_jump_or_a_wrap(source, tmp_path, offsets):
    content = spliced(source, tmp_path / "feed.ts", H264, offsets, SECONDS // 2).read_bytes()
    frames, segments, _ = recorded([content])
    check(frames, segments, numbers=range(SECONDS * RATE))


def test_sound_that_begins_after_the_join_is_recorded(source, tmp_path):
    content = without(encode(source, tmp_path / "feed.ts", f"{H264} -c:a aac").read_bytes(), pid=0x101, share=0.3)
    frames, segments, _ = recorded([content])
    check(frames, segments[1:], numbers=range(6 * RATE, SECONDS * RATE))


def test_an_open_gop_of_h264_gets_the_parameters_that_its_container_kept_apart(source, tmp_path):
    options = f"{H264} -x264-params open-gop=1:keyint=24 -c:a aac"
    frames, segments, _ = recorded([encode(source, tmp_path / "feed.flv", options, seconds=8).read_bytes()])
    assert len(check(frames, segments, numbers=range(8 * RATE))) == 2


def test_a_change_of_parameters_in_an_rtmp_feed_begins_a_segment(source, tmp_path):
    first = encode(source, tmp_path / "feed.flv", f"{H264} -an", 0, 2).read_bytes()
    second = encode(source, tmp_path / "feed.flv", f"{H264} -an -s 384x192", 2, 8).read_bytes()
    frames, segments, _ = recorded([first + second[FLV_HEADER_BYTES:]])
    assert len(check(frames, segments, numbers=range(10 * RATE), sound=False)) == 3


def test_a_loss_ends_a_segment_and_the_next_connection_begins_one(source, tmp_path):
    halves = [[encode(source, tmp_path / "feed.ts", H264, start, 2).read_bytes()] for start in (0, 2)]
    frames, segments, _ = recorded(*halves)
    assert len(check(frames, segments, numbers=range(4 * RATE))) == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (f"{H264} -c:a aac -f flv", ("mpegts", ["h264", "aac"])),
        (f"{H264} -c:a pcm_s16le -f nut", ("matroska,webm", ["h264", "pcm_s16le"])),
        ("-c:v libvpx -deadline realtime -g 25 -c:a libopus -f webm", ("matroska,webm", ["vp8", "opus"])),
        ("-c:v mjpeg -an -f matroska", ("matroska,webm", ["mjpeg"])),
        (f"{H264} -c:a nellymoser -ar 22050 -f flv", ("mpegts", ["h264"])),
    ],
    ids=["RTMP's", "PCM", "WebM", "MJPEG", "odd sound"],
)
def test_the_format_follows_the_codecs(source, tmp_path, options, expected):
    frames, segments, notes = recorded([encode(source, tmp_path / "feed", options, seconds=3).read_bytes()])
    [played] = check(frames, segments, numbers=range(3 * RATE), sound=len(expected[1]) == 2)
    assert (played.format, played.codecs) == expected
    assert ["without its sound (nellymoser)" in text for text in notes.texts] == [True] * ("nellymoser" in options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("list.m3u8", "-hls_time 1 -hls_list_size 0"),
        ("list.m3u8", "-hls_time 1 -hls_list_size 0 -hls_segment_type fmp4"),
        ("list.mpd", "-seg_duration 2"),
    ],
    ids=["HLS", "fMP4", "DASH, with sound apart"],
)
def test_a_segment_goes_on_over_a_playlists_parts(source, tmp_path, name, options):
    encode(source, tmp_path / name, f"{H264} -c:a aac {options}")
    segments = []
    with web_site(tmp_path) as site:
        frames = list(filter(None, Feed(f"{site.url}/{name}", record=segments.append).frames(every=True)))
    check(frames, segments, numbers=range(SECONDS * RATE))
    assert [round(segment.start) for segment in segments] == [0, 6, 12]


def test_what_the_decoder_sheds_is_recorded_and_a_stop_hands_over_the_rest(source, tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_WAIT_SECONDS", -60)
    notes, segments = Notes(), []
    with tcp_sender([encode(source, tmp_path / "feed.ts", H264, seconds=4).read_bytes(), 60]) as url:
        feed = Feed(url, monitor=notes, record=segments.append, silence_seconds=60)
        assert not frames_until(feed, lambda _: notes.shed_frames > 80)
    [segment] = segments
    assert list(Played(segment).shown)[:80] == list(range(80))


def test_only_the_chosen_programme_is_recorded():
    _, [segment], _ = recorded([multiplex(ONE, TWO)], programme=102)
    with av.open(io.BytesIO(segment.content)) as container:
        assert [stream.width for stream in container.streams] == [WIDTHS[TWO]]


@pytest.mark.parametrize(("limit", "value"), [("MAX_SECONDS", 2), ("MAX_BYTES", 2000)])
def test_without_key_frames_the_recording_pauses(source, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(recorder, limit, value)
    content = encode(source, tmp_path / "feed.ts", f"{H264} -an -g 250 -sc_threshold 0").read_bytes()
    frames, segments, notes = recorded([content])
    assert len(frames) > 10 * RATE
    assert [round(segment.start - frames[0].start) for segment in segments] == [0, 10]
    assert all(segment.end - segment.start < 3 for segment in segments)
    assert "key frames are too rare" in notes.texts[0]


def test_a_recording_that_fails_does_not_stop_the_feed(source, tmp_path):
    def record(segment):
        raise OSError(28, "No space left on device", "/hunter2")

    notes = Notes()
    with (
        tcp_sender([encode(source, tmp_path / "feed.ts", H264).read_bytes()]) as url,
        watching(Feed(url, monitor=notes, record=record)) as frames,
    ):
        eventually(lambda: len(frames) == SECONDS * RATE)
    assert set(notes.texts) == {
        "some of it could not be recorded (No space left on device), though it is still watched"
    }
