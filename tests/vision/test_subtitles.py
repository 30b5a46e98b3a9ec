"""Speakers' names from a source's own subtitles and closed captions."""

import pytest

from castline.vision import Feed, Video
from tests.deploy.programs import run
from tests.vision.multiplexes import Notes
from tests.vision.servers import tcp_sender, web_site
from tests.vision.signalling import (
    CLEAR,
    CODINGS,
    clip,
    first_timestamp,
    pop_on,
    roll_up,
    shots_of,
    tags_of,
    with_captions,
)
from tests.vision.web import NOON, package

CAPTIONED = "reading names from the closed captions (CEA-608)"
POPPING = {1.6: pop_on("MIRA OKAFOR: Hello."), 3.6: CLEAR, 3.7: pop_on("LEO MARSH: Hi."), 5.6: CLEAR}
SRT = (
    "1\n00:00:02,200 --> 00:00:03,800\n<i>ÉMILE ROUX:</i> Hello.\n\n2\n00:00:04,100 --> 00:00:06,500\n[Leo Marsh] Hi.\n"
)
VTT = "WEBVTT\n\n00:02.200 --> 00:03.800\n<v Émile Roux>Hello.\n\n00:04.100 --> 00:06.500\n<v Leo Marsh>Hi.\n"
ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:02.20,0:00:03.80,Default,,0,0,0,,{\\i1}Well,\\NÉMILE ROUX: Hello.
Dialogue: 0,0:00:04.10,0:00:06.50,Default,Leo Marsh,0,0,0,,Hi, you.
"""
SPOKEN = ["", "Émile Roux", "Leo Marsh", "Leo Marsh"]


def read(path, since=0, **options):
    """The tags of each 2 s, and what is said."""
    video = Video(str(path), report=(said := []).append, aired=NOON, **options)
    video.since += since
    return tags_of(shots_of(video)), said


def saved(folder, content, name="clip.ts"):
    (folder / name).write_bytes(content)
    return folder / name


def muxed(folder, name, options, *tracks, seconds=8):
    inputs = [
        saved(folder, clip(seconds)),
        *(saved(folder, text.encode(), f"{n}.txt") for n, text in enumerate(tracks)),
    ]
    mapped = [word for number in range(len(inputs)) for word in ("-map", number)]
    named = [word for path in inputs for word in ("-i", path)]
    run("ffmpeg", "-nostdin", "-v", "error", *named, *mapped, "-c", "copy", *options.split(), folder / name)
    return folder / name


@pytest.mark.parametrize(
    ("name", "codec", "track"),
    [("a.mp4", "mov_text", SRT), ("a.mkv", "subrip", SRT), ("a.mkv", "ass", ASS), ("a.mkv", "webvtt", VTT)],
    ids=["mov_text", "subrip", "ass", "webvtt"],
)
def test_a_text_track_tags_the_shots(tmp_path, name, codec, track):
    path = muxed(tmp_path, name, "-c:s mov_text" * (codec == "mov_text"), track)
    assert read(path) == (SPOKEN, [f"reading names from subtitle track 1 ({codec})"])
    assert read(path, subtitles=False) == ([""] * 4, [])


def test_webvtt_in_mp4_is_read_though_ffmpeg_does_not_know_it(tmp_path):
    payload = b"\0\0\0\x12payl<v Ana>Hi."
    sample = (len(payload) + 8).to_bytes(4) + b"vttc" + payload
    room = "x" * (len(sample) - 2)
    content = muxed(tmp_path, "a.mp4", "-c:s mov_text", f"1\n00:00:02,200 --> 00:00:03,800\n{room}\n").read_bytes()
    content = content.replace(b"tx3g", b"wvtt").replace(len(room).to_bytes(2) + room.encode(), sample)
    assert read(saved(tmp_path, content, "a.mp4")) == (
        ["", "Ana", "", ""],
        ["reading names from subtitle track 1 (wvtt)"],
    )


def test_a_resumed_file_has_the_subtitle_that_began_before(tmp_path):
    path = muxed(tmp_path, "a.mkv", "", "1\n00:00:20,000 --> 00:00:27,000\nAna: Hello.\n", seconds=30)
    assert read(path, since=26)[0] == ["Ana", ""]


def test_of_several_tracks_the_fullest_is_read(tmp_path):
    forced, plain = SRT.replace("Leo", "Forced"), SRT.replace("Leo", "Plain")
    marks = "-disposition:s:0 forced+default+hearing_impaired -metadata:s:s:2 title=SDH -metadata:s:s:2 language=eng"
    assert read(muxed(tmp_path, "a.mkv", marks, forced, plain, SRT)) == (
        SPOKEN,
        ["reading names from subtitle track 3 (subrip, eng), and not 1 (subrip), 2 (subrip)"],
    )


def test_a_feed_has_its_text_track_read(tmp_path):
    with tcp_sender([muxed(tmp_path, "a.mkv", "", SRT).read_bytes()]) as url:
        assert tags_of(shots_of(Feed(url), until=4.5)) == ["", "", "Émile Roux", "Émile Roux", "Leo Marsh"]


def test_the_programmes_teletext_is_reported(shared):
    [said] = read(shared / "broadcast/multiplex.ts", programme="Rai 2")[1]
    assert said.startswith("subtitle track 1 (teletext")
    assert "cannot be read" in said
    assert "--captions" in said


@pytest.mark.parametrize("codec", CODINGS)
def test_closed_captions_are_whole_though_pictures_are_reordered_and_skipped(tmp_path, codec):
    path = saved(tmp_path, with_captions(clip(codec=codec), POPPING))
    tags, said = read(path)
    assert (tags[:4], said) == (["", "Mira Okafor", "Leo Marsh", ""], [CAPTIONED])


def test_closed_captions_follow_a_jump_a_resumption_and_another_container(tmp_path):
    path = saved(tmp_path, with_captions(clip(), {}) + with_captions(clip(), POPPING))
    assert read(path, since=10)[0] == ["Mira Okafor", "Leo Marsh", ""]
    run("ffmpeg", "-nostdin", "-v", "error", "-i", path, "-c", "copy", tmp_path / "a.mp4")
    assert read(tmp_path / "a.mp4")[0][4:8] == ["", "Mira Okafor", "Leo Marsh", ""]


def test_a_line_that_has_rolled_up_no_longer_speaks_for_a_feed():
    lines = {0: ">> Ana: Hello", 1: "AND WELCOME.", 1.9: "Bo: Thanks.", 3.2: ">> Meet me", 4: "AT 10:30."}
    with tcp_sender([with_captions(clip(), {at: roll_up(line) for at, line in lines.items()})]) as url:
        shots = shots_of(Feed(url, monitor=(notes := Notes())), until=5.5)
    assert (tags_of(shots), notes.texts) == (["Ana", "Ana", "Ana+Bo", "Bo", "", ""], [CAPTIONED])


def test_a_second_language_is_not_mixed_in_and_a_caption_does_not_stay_for_ever(tmp_path):
    first, second = pop_on("Ana: Hello."), pop_on("OTRA: Hola.", channel=2)
    path = saved(tmp_path, with_captions(clip(30), {0: first[:8] + second + first[:2] + first[8:], 3: second}))
    assert [tags for tags in read(path)[0] if tags] == ["Ana"] * 9


def test_captions_in_cea_708_alone_are_not_passed_over_without_a_word(tmp_path):
    words, padding = b"\xff\x02\x22\xfeHi", b"\xff\x01\x00"
    [said] = read(saved(tmp_path, with_captions(clip(), {}, cea708=words)))[1]
    assert said.startswith("the closed captions cannot be read, as so far all are CEA-708; for names, convert")
    assert read(saved(tmp_path, with_captions(clip(), POPPING, cea708=words)))[1] == [CAPTIONED]
    assert read(saved(tmp_path, with_captions(clip(), {}, cea708=padding)))[1] == []


@pytest.mark.parametrize("name", ["cea608_sintel.ts", "cea608_multichannel.ts"])
def test_real_captions_are_found_and_name_nobody(shared, name):
    tags, said = read(shared / "broadcast" / name)
    assert (set(tags), said) == ({""}, [CAPTIONED])


def test_a_rendition_of_webvtt_is_read_and_its_loss_costs_no_video(tmp_path):
    package(tmp_path, "-f hls -hls_time 1 -hls_list_size 0 @video.m3u8")
    ticks = round(first_timestamp((tmp_path / "video0.ts").read_bytes()) * 90_000)
    head = f"WEBVTT\nX-TIMESTAMP-MAP=LOCAL:01:00:00.000,MPEGTS:{ticks}\n\n"
    files = {
        "all.m3u8": '#EXTM3U\n#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="Signs",FORCED=YES,URI="signs.m3u8"\n'
        '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",URI="text.m3u8"\n'
        '#EXT-X-STREAM-INF:BANDWIDTH=1,SUBTITLES="s"\nvideo.m3u8',
        "text.m3u8": "#EXTM3U\n#EXTINF:2,\n0.vtt\n#EXTINF:2,\n1.vtt\n#EXT-X-ENDLIST",
        "0.vtt": f"{head}01:00:01.500 --> 01:00:01.900\n<v Ana>Hello.\n",
        "1.vtt": "\ufeffWEBVTT\r\n\r\n00:02.100 --> 00:02.500\r\nBo: Hi.\r\n",
    }
    for name, content in files.items():
        saved(tmp_path, content.encode(), name)
    with web_site(tmp_path, {"text.m3u8": [404] * 3}) as site:
        for tags, said in (["", ""], "the subtitles 'English' cannot be read"), (["Ana", "Bo"], "reading names from"):
            assert tags_of(shots_of(Feed(f"{site.url}/all.m3u8", monitor=(notes := Notes())))) == tags
            assert [text[: len(said)] for text in notes.texts] == [said]
