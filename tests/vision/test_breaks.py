"""Advert breaks, from SCTE-35 in files and feeds, and from playlists and manifests."""

import re
import socket
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castline.vision import Feed, Video
from castline.vision.sources.signals.breaks import UNENDED_SECONDS, Breaks
from castline.vision.sources.signals.scte35 import cues_in
from tests.vision.multiplexes import ONE, TWO, multiplex, udp_sender
from tests.vision.servers import free_port, tcp_sender, web_site
from tests.vision.signalling import (
    breaks_of,
    cancel,
    clip,
    first_timestamp,
    section,
    shots_of,
    signal,
    splice,
    with_cues,
)
from tests.vision.variants import WRAP_SECONDS
from tests.vision.web import NOON, NOON_TEXT, package

OUT, IN = True, False


@pytest.fixture
def video(tmp_path):
    def video(content, **options):
        (tmp_path / "clip.ts").write_bytes(content)
        return Video(str(tmp_path / "clip.ts"), **options)

    return video


def one_break(content, start=3, end=5.4, **options):
    zero = first_timestamp(content, options.get("programme", 0))
    return with_cues(content, [(0.2, splice(1, OUT, zero + start, end - start))], **options)


CUES = {
    "out and in": ([(1, splice(1, OUT, 5)), (8, splice(2, IN, 12))], [(5, 12)]),
    "at once, repeated": ([(5, splice(1, OUT, None, 4)), (6, splice(1, OUT, None, 4))], [(5, 9)]),
    "an event used again": ([(5, splice(1, OUT, None, 4)), (60, splice(1, OUT, None, 4))], [(5, 9), (60, 64)]),
    "an early return": ([(1, splice(1, OUT, 5, 30)), (9, splice(1, IN)), (10, splice(1, OUT, 5, 30))], [(5, 9)]),
    "an automatic return": ([(1, splice(1, OUT, 5, 10)), (12, splice(1, IN, 20))], [(5, 15)]),
    "an overrun": ([(1, splice(1, OUT, 5, 10, returns=False)), (12, splice(1, IN, 20))], [(5, 20)]),
    "a lost return": ([(1, splice(1, OUT, 5, 10, returns=False))], [(5, 15)]),
    "no end": ([(1, splice(1, OUT, 5))], [(5, 5 + UNENDED_SECONDS)]),
    "a return alone": ([(1, splice(1, IN, 5))], []),
    "cancelled": ([(1, splice(1, OUT, 5, 10)), (1, splice(2, OUT, 25, 10)), (2, cancel(1))], [(25, 35)]),
    "cancelled too late": ([(1, splice(1, OUT, 5, 10)), (6, cancel(1))], [(5, 15)]),
    "moved": ([(1, splice(1, OUT, 5, 10)), (2, splice(1, OUT, 7, 10))], [(7, 17)]),
    "adjusted over the wrap": ([(1, splice(1, OUT, WRAP_SECONDS - 10, 2, adjustment=15))], [(5, 7)]),
    "adverts within a break": (
        [
            (1, signal(5, (1, 0x22, None), (2, 0x30, None))),
            (8, signal(9, (2, 0x31, None))),
            (9, signal(20, (1, 0x23, 0))),
        ],
        [(5, 20)],
    ),
    "one advert after another": (
        [(1, signal(5, (1, 0x30, 4))), *[(7, signal(9, (1, 0x31, None), (2, 0x30, 3)))] * 2],
        [(5, 12)],
    ),
    "a placement opportunity": ([(5, signal(None, (1, 0x36, 60))), (9, signal(11, (7, 0x37, None)))], [(5, 11)]),
    "a programme, an overlay and a heartbeat": ([(1, signal(5, (1, 0x10, 9), (2, 0x38, 9))), (2, section(0, b""))], []),
}


@pytest.mark.parametrize(("sent", "expected"), CUES.values(), ids=CUES)
def test_cues_make_breaks(sent, expected):
    breaks = Breaks()
    for now, content in sent:
        for cue in cues_in(content):
            breaks.hear(cue, now)
    assert list(chain(*breaks.between(0, 10_000))) == pytest.approx(list(chain(*expected)), abs=0.001)


def test_any_flipped_bit_or_cut_spoils_a_section():
    whole = splice(1, OUT, 5, 10)
    flipped = [(int.from_bytes(whole) ^ 1 << bit).to_bytes(len(whole)) for bit in range(8 * len(whole))]
    assert cues_in(whole)
    assert not any(map(cues_in, [*flipped, *(whole[:size] for size in range(len(whole)))]))


@given(st.sampled_from([0, 5, 6]), st.binary(max_size=30), st.binary(max_size=40))
def test_nonsense_under_a_right_checksum_raises_nothing(command, body, descriptor):
    for cue in cues_in(section(command, body, bytes([2, len(descriptor) + 4]) + b"CUEI" + descriptor)):
        assert cue.time is None or 0 <= cue.time < WRAP_SECONDS


def test_a_broadcasters_cue_that_ffmpeg_passes_over(shared):
    source = Video(str(shared / "broadcast/scte35_one_break.ts"), aired=NOON)
    source.since = NOON + 28
    assert breaks_of(shots_of(source, until=4), NOON) == [28, 30]


@pytest.mark.parametrize("declared", [True, False])
def test_a_files_cues_follow_its_clock_over_a_wrap_and_a_jump(video, declared):
    wrapping, earlier = clip(start=round(WRAP_SECONDS) - 4), clip()
    damaged, long = bytearray(splice(5, OUT)), signal(first_timestamp(earlier) + 1, (1, 0x34, 9), upid=bytes(200))
    damaged[-1] ^= 1
    cues = [(0, long), (2, splice(1, IN)), (2, signal(first_timestamp(earlier) + 3, (1, 0x35, 0))), (5, damaged)]
    content = one_break(wrapping, declared=declared) + with_cues(earlier, cues, declared=declared)
    assert breaks_of(shots_of(video(content))) == [3, 5.4, 9, 11]
    resumed = video(content, aired=NOON)
    resumed.since = NOON + 10
    assert breaks_of(shots_of(resumed), NOON) == [10, 11]


@pytest.mark.parametrize("declared", [True, False])
def test_each_programme_has_its_own_breaks_in_a_file_and_on_a_shared_line(video, declared):
    content = one_break(multiplex(ONE, TWO, seconds=4), 0.4, 1, declared=declared)
    content = one_break(content, 1.2, 2, declared=declared, programme=1)
    assert breaks_of(shots_of(video(content))) == [0.4, 1]
    assert breaks_of(shots_of(video(content, programme=102))) == [1.2, 2]
    with tcp_sender([content]) as url, ThreadPoolExecutor() as threads:
        feeds = [Feed(url, programme=number) for number in (101, 102)]
        first, second = threads.map(lambda feed: shots_of(feed, until=2.5), feeds)
    assert (breaks_of(first), breaks_of(second)) == ([0.4, 1], [1.2, 2])


def test_a_break_outlasts_a_lost_connection():
    with tcp_sender([one_break(clip(2), 1, 600, declared=False)], [clip(2, start=7)]) as url:
        shots = shots_of(Feed(url), until=3.5)
    assert shots[-1].breaks[0].end == shots[-1].end


def test_undeclared_cues_come_over_http_and_in_segments(tmp_path):
    (tmp_path / "clip.ts").write_bytes(one_break(clip(), declared=False))
    (tmp_path / "all.m3u8").write_text("#EXTM3U\n#EXTINF:8,\nclip.ts\n#EXT-X-ENDLIST\n")
    with web_site(tmp_path) as site:
        for name in "clip.ts", "all.m3u8":
            assert breaks_of(shots_of(Feed(f"{site.url}/{name}"))) == [3, 5.4]


def test_undeclared_cues_come_over_udp():
    content = with_cues(clip(), [(at, splice(1, OUT)) for at in range(8)], declared=False)
    with udp_sender(content, 0.5, free_port(socket.SOCK_DGRAM)) as url:
        assert shots_of(Feed(url), until=4)[-1].breaks


def text(cue):
    return b64encode(cue).decode()


def ranged(attributes, start="2024-05-01T12:00:01.400Z"):
    return f'#EXT-X-DATERANGE:ID="a",START-DATE="{start}",{attributes}'


RANGE_OUT, RANGE_IN = f"SCTE35-OUT=0x{splice(1, OUT, 77, 1.2).hex()}", f"SCTE35-IN=0x{splice(1, IN, 78).hex()}"
TAGS = {
    "out and in": ({1: "#EXT-X-CUE-OUT", 3: "#EXT-X-CUE-IN"}, [1, 3]),
    "a length": ({1: "#EXT-X-CUE-OUT:DURATION=1.52"}, [1, 2.52]),
    "an overrun": ({1: "#EXT-X-CUE-OUT:1", 3: "#EXT-X-CUE-IN"}, [1, 3]),
    "an early return": ({0: '#EXT-X-CUE-OUT:"30"', 1: "#EXT-X-CUE-OUT-CONT:1/30", 2: "#EXT-X-CUE-IN"}, [0, 2]),
    "begun before": ({0: "#EXT-X-CUE-OUT-CONT:ElapsedTime=28,Duration=30"}, [0, 2]),
    "a place for an insert": ({1: "#EXT-X-CUE-OUT:0\n#EXT-X-CUE-IN"}, []),
    "a payload's length": ({1: f"#EXT-OATCLS-SCTE35:{text(splice(1, OUT, 77, 2))}\n#EXT-X-CUE-OUT"}, [1, 3]),
    "payloads alone": (
        {1: f"#EXT-OATCLS-SCTE35:{text(splice(1, OUT, 77))}", 2: f'#EXT-X-SCTE35:CUE="{text(splice(1, IN, 78))}"'},
        [1, 2],
    ),
    "SCTE's own": ({1: '#EXT-X-SCTE35:CUE="?",CUE-OUT=YES', 3: '#EXT-X-SCTE35:CUE="?",CUE-IN=YES'}, [1, 3]),
    "a range ahead of its time": ({0: ranged(RANGE_OUT)}, [1.4, 2.6]),
    "a range that overruns": ({1: ranged(RANGE_OUT), 4: ranged(f"DURATION=2,{RANGE_IN}")}, [1.4, 3.4]),
    "a range that ends at its tag": ({1: ranged(f"PLANNED-DURATION=60,{RANGE_OUT}"), 3: ranged(RANGE_IN)}, [1.4, 3]),
    "another range, and nonsense": ({0: ranged("DURATION=2"), 1: ranged(f"DURATION=x,{RANGE_OUT}", "soon")}, []),
}


def playlist(tags, segments=range(4), ended=True, dated=True):
    lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:0", f"#EXT-X-MEDIA-SEQUENCE:{segments[0]}"]
    lines += [f"#EXT-X-PROGRAM-DATE-TIME:{NOON_TEXT.replace('0Z', f'{segments[0]}Z')}"] * dated
    lines += [line for number in segments for line in (tags.get(number, ""), "#EXTINF:1,", f"live{number}.ts")]
    return "\n".join([*lines, tags.get(segments[-1] + 1, ""), "#EXT-X-ENDLIST" * ended]).encode()


def watched(folder, *loads):
    package(folder, "-f hls -hls_time 1 -hls_list_size 0 @live.m3u8")
    with web_site(folder, {"live.m3u8": loads}) as site:
        return shots_of(Feed(f"{site.url}/live.m3u8"))


@pytest.mark.parametrize(("tags", "expected"), TAGS.values(), ids=TAGS)
def test_a_playlists_tags_make_breaks(tmp_path, tags, expected):
    assert breaks_of(watched(tmp_path, playlist(tags))) == expected


@pytest.mark.parametrize(
    ("tag", "dated"), [("#EXT-X-CUE-OUT:2.6", False), (ranged(f"PLANNED-DURATION=2.6,{RANGE_OUT}", NOON_TEXT), True)]
)
def test_a_live_playlist_is_joined_in_a_break_whose_tag_then_scrolls_away(tmp_path, tag, dated):
    loads = playlist({0: tag}, range(2), ended=False, dated=dated), playlist({}, range(1, 4), dated=dated)
    assert breaks_of(watched(tmp_path, *loads)) == [0, 1.6]


def test_a_manifests_events_make_breaks(tmp_path):
    package(tmp_path, "-f dash -seg_duration 1 @live.mpd")
    events = f"""<EventStream schemeIdUri="urn:scte:scte35:2014:xml+bin" timescale="10" presentationTimeOffset="100">
        <Event presentationTime="104" duration="10"><Signal><Binary>{text(splice(1, OUT, 77))}</Binary></Signal></Event>
        <Event presentationTime="soon"/>
        <Event presentationTime="130"><SpliceInsert spliceEventId="2" outOfNetworkIndicator="true">
            <BreakDuration autoReturn="true" duration="36000"/></SpliceInsert></Event></EventStream>"""
    manifest = re.sub("<Period.*?>", lambda period: period[0] + events, (tmp_path / "live.mpd").read_text())
    with web_site(tmp_path, {"live.mpd": [manifest.encode()]}) as site:
        assert breaks_of(shots_of(Feed(f"{site.url}/live.mpd"))) == [0.4, 1.4, 3, 3.4]
