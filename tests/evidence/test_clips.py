"""Clips of files and recordings, from a real gateway, held against video that tells its own time."""

import asyncio
import os
import shutil
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from io import BytesIO

import av
import httpx2
import numpy as np
import pytest

from castline.archive import Archive
from castline.gateway import Tokens, create_app, serving
from castline.gateway.tokens import Caller
from castline.gateway.web import exports
from castline.messages.media import Names, Segment, Whereabouts
from castline.runtime.running import cut_clip
from castline.vision import Feed, Video
from tests.gateway.parts import MemoryIntake
from tests.vision.numbered import H264, RATE, SOUND_RATE, encode, number_in, picture, spliced, write_numbered
from tests.vision.servers import web_server

AIRED = 1_700_000_000
NAMES = Names.of("news", "one")
INTERLACED = "-vf scale=720:576,setdar=16/9,setfield=tff -c:v mpeg2video -q:v 4 -bf 2 -flags +ildct+ilme"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "source.nut", 20)


@pytest.fixture(scope="module")
def short(source):
    return encode(source, source.with_name("short.mp4"), H264, seconds=4)


class Site:
    def __init__(self):
        self.archive, self.cuts, self.may_cut = Archive(), [], threading.Event()
        self.may_cut.set()

    def cut(self, video, start, end):
        self.cuts.append(start - AIRED)
        self.may_cut.wait()
        return cut_clip(video, start, end)

    def watch(self, path, **options):
        self._note(Whereabouts(file=Video(str(path), aired=AIRED, **options).as_file()))

    def record(self, start, end, content):
        self._note(Whereabouts(record_days=2))
        self.archive.media.put(NAMES.segment(Segment(AIRED + start, AIRED + end, content), 0), content)

    async def get(self, start, end, headers=None, **query):
        query = {"stream": "one", "start": AIRED + start, "end": AIRED + end} | query
        return await self.client.get("/v1/casts/news/clip", params=query, headers=headers)

    async def clip(self, start, end):
        answer = await self.get(start, end)
        assert (answer.status_code, answer.headers["content-type"]) == (200, "video/mp4"), answer.text
        return Clip(answer.content)

    async def refusal(self, start, end):
        answer = await self.get(start, end)
        assert (answer.status_code, answer.json()["error"]["code"]) == (404, "not_found")
        return answer.json()["error"]["message"]

    def _note(self, whereabouts):
        self.archive.media.put(NAMES.whereabouts, whereabouts.model_dump_json().encode())


@asynccontextmanager
async def running(**options):
    site = Site()
    async with (
        serving(create_app(site.archive, MemoryIntake(), clips=site.cut, **options), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False, timeout=120) as site.client,
    ):
        try:
            yield site
        finally:
            site.may_cut.set()


@pytest.fixture
async def site():
    async with running() as site:
        yield site


class Clip:
    def __init__(self, content):
        assert content.index(b"moov") < content.index(b"mdat")
        with av.open(BytesIO(content)) as container:
            self.codecs = [stream.codec_context.name for stream in container.streams]
            self.seconds = container.duration / av.time_base
            assert container.streams.video[0].sample_aspect_ratio in (None, 1)
            decoded = list(container.decode())
        self.frames = [each for each in decoded if isinstance(each, av.VideoFrame)]
        sounds = [each for each in decoded if isinstance(each, av.AudioFrame)]
        assert (self.frames[0].time, sounds[0].time if sounds else 0) == (0, 0)
        assert {(each.format.name, each.rotation, each.interlaced_frame) for each in self.frames} == {
            ("yuv420p", 0, False)
        }
        self.size = self.frames[0].width, self.frames[0].height
        self.sound = np.concatenate([[0], *(each.to_ndarray()[0] for each in sounds)])

    def numbers_at(self, *times):
        return [number_in([each for each in self.frames if each.time <= time][-1]) for time in times]

    @property
    def beeps(self):
        loud = np.flatnonzero(np.abs(self.sound) > 0.1) / SOUND_RATE
        return loud[np.diff(loud, prepend=-1) > 0.02].tolist()


def plain(name, options):
    return lambda source, folder: encode(source, folder / name, options, start=6, seconds=8)


def rotated(source, folder):
    sideways = plain("a.mov", f"-vf transpose=clock {H264}")(source, folder)
    return encode(sideways, folder / "a.mp4", "-c copy -metadata:s:v rotate=90")


FILES = {
    "H.264": (plain("a.mp4", H264), (192, 96)),
    "interlaced MPEG-2, AC-3 5.1": (plain("a.ts", f"{INTERLACED} -c:a ac3 -ac 6"), (1024, 576)),
    "MPEG-PS, MP2": (plain("a.mpg", "-c:v mpeg2video -q:v 4 -bf 2 -c:a mp2 -ar 44100"), (192, 96)),
    "10-bit HEVC": (
        plain("a.mkv", "-c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p10le -c:a flac"),
        (192, 96),
    ),
    "VP9, Opus, odd size": (plain("a.webm", "-s 191x95 -c:v libvpx-vp9 -deadline realtime -c:a libopus"), (192, 96)),
    "full range": (plain("a.mov", "-c:v mjpeg -q:v 3 -pix_fmt yuvj422p -c:a pcm_s16le -ar 8000"), (192, 96)),
    "50 a second": (plain("a.mp4", f"-r 50 {H264}"), (192, 96)),
    "rotated": (rotated, (192, 96)),
    "tall": (plain("a.mp4", f"-vf scale=200:1440,setsar=1 -colorspace bt470bg {H264}"), (100, 720)),
}


@pytest.mark.parametrize("name", FILES)
async def test_a_clip_shows_and_sounds_as_its_file_does_at_that_time(site, source, tmp_path, name):
    make, size = FILES[name]
    site.watch(make(source, tmp_path))
    clip = await site.clip(4.5, 6.7)
    assert (clip.codecs, clip.size, clip.seconds) == (["h264", "aac"], size, pytest.approx(2.2, abs=0.002))
    assert clip.numbers_at(0, 0.05, 1, 2.19) == [262, 263, 287, 317]
    assert len(clip.frames) < 2.4 * RATE
    assert clip.beeps == pytest.approx([0.5, 1.5], abs=0.015)
    colour = clip.frames[9].to_ndarray(format="rgb24")[-9, 9]
    assert colour == pytest.approx(picture(0)[-1, 0].astype(int), abs=8)


async def test_a_clip_is_deinterlaced(site, source, tmp_path):
    woven = "-an -vf setpts=PTS/2,tinterlace=interleave_top -c:v mpeg2video -q:v 2 -flags +ildct+ilme -r 25"
    site.watch(encode(source, tmp_path / "a.ts", woven, seconds=4))
    with av.open(tmp_path / "a.ts") as container:
        frames = [next(container.decode(video=0)), (clip := await site.clip(1, 1.5)).frames[4]]
    combing = [np.abs(np.diff(each.to_ndarray(format="gray")[4:40, 8].astype(int))).mean() for each in frames]
    assert combing[0] > 200 > 10 > combing[1]
    assert clip.codecs == ["h264"]


async def test_odd_channels_or_colours_do_not_stop_a_clip_and_odd_pictures_get_a_message(site, source, tmp_path):
    nine_channels = f"-filter_complex {'[0:a]' * 9}amerge=9 -c:a pcm_s16le"
    site.watch(encode(source, tmp_path / "a.mkv", f"{H264} -colorspace bt2020c {nine_channels}", seconds=2))
    assert (await site.clip(1, 2)).numbers_at(0) == [RATE]
    site.watch(encode(source, tmp_path / "dot.mp4", "-s 2x2", seconds=2))
    assert "'dot.mp4' of stream 'one' has pictures that cannot be converted" in await site.refusal(1, 2)


@pytest.mark.parametrize("offsets", [(100, 9000), (0, 0), (100, 107)])
async def test_sound_stays_in_step_across_a_jump(site, source, tmp_path, offsets):
    site.watch(spliced(source, tmp_path / "a.ts", H264, offsets, 10))
    clip = await site.clip(7.5, 12.5)
    assert clip.numbers_at(0, 2.49, 2.51, 4.99) == [187, 249, 250, 312]
    assert clip.beeps == pytest.approx([0.5, 1.5, 2.5, 3.5, 4.5], abs=0.025)


async def test_a_clip_is_of_the_programme_that_was_watched(site, source, tmp_path):
    streams = "-filter_complex [0:v]split[a][c];[c]negate[b];[0:a]adelay=300[s] -map [a] -map 0:a -map [b] -map [s]"
    programmes = "-program program_num=4:st=0:st=1 -program program_num=9:st=2:st=3"
    site.watch(encode(source, tmp_path / "a.ts", f"{streams} {H264} {programmes}", seconds=3), programme=9)
    clip = await site.clip(1, 2)
    assert (clip.numbers_at(0), clip.beeps) == ([4095 - RATE], pytest.approx([0.3], abs=0.015))


async def test_a_clip_is_black_before_its_file_and_ends_with_it(site, short):
    site.watch(short)
    clip = await site.clip(-2, 58)
    assert clip.numbers_at(0, 1.99, 2, 5.99) == [None, None, 0, 99]
    assert (clip.seconds, clip.beeps) == (6, pytest.approx([2, 3, 4, 5], abs=0.015))
    assert "'short.mp4' of stream 'one' begins later" in await site.refusal(-9, -8)
    assert f"ends at {AIRED + 4}.000 s" in await site.refusal(4, 5)
    assert (await site.clip(1.001, 1.002)).numbers_at(0) == [RATE]
    assert "at most 60 s" in (await site.get(0, 61)).json()["error"]["message"]


async def test_a_file_that_is_moved_replaced_or_damaged_is_named_without_its_folder(site, short, tmp_path):
    assert "no video at hand of a stream 'one'; give a feed `record_days`" in await site.refusal(1, 2)
    site.watch(path := shutil.copy(short, tmp_path / os.fsdecode(b"caf\xe9.mp4")))
    await site.clip(1, 2)
    moved = path.rename(tmp_path / "moved.mp4")
    messages = {"has been moved": await site.refusal(1, 2)}
    path.write_bytes(bytes(9))
    messages["has been replaced"] = await site.refusal(1, 2)
    path.write_bytes(bytes(moved.stat().st_size))
    messages["is damaged"] = await site.refusal(1, 2)
    for cause, message in messages.items():
        assert cause in message
        assert "'caf\ufffd.mp4'" in message
        assert tmp_path.name not in message
    assert "watch the folder that it is in now" in messages["has been moved"]
    site.watch(moved)
    assert (await site.clip(1, 2)).numbers_at(0) == [RATE]


def segment(source, folder, start, name="a.ts", options=H264):
    return start, start + 2, encode(source, folder / name, options, start, 2).read_bytes()


async def test_a_recording_keeps_its_times_through_gaps_damage_and_other_codecs(site, source, tmp_path):
    site.record(*segment(source, tmp_path, 2))
    site.record(*segment(source, tmp_path, 4, "a.mkv", "-s 96x96 -c:v libvpx -deadline realtime -c:a libopus"))
    site.record(7, 8, bytes(5000))
    site.record(*segment(source, tmp_path, 8, options="-c:v mpeg2video -q:v 4 -c:a ac3 -ac 6 -ar 44100"))
    clip = await site.clip(2.5, 30)
    assert clip.numbers_at(0, 1.49, 1.51, 3.49, 3.51, 5.49, 5.51) == [62, 99, 100, 149, None, None, 200]
    assert (clip.size, clip.seconds) == ((192, 96), pytest.approx(7.5, abs=0.01))
    assert clip.beeps == pytest.approx([0.5, 1.5, 2.5, 5.5, 6.5], abs=0.015)
    for start in 0, 6, 10:
        assert "stream 'one' has nothing of that time: it began later" in await site.refusal(start, start + 1)
    assert "is damaged" in await site.refusal(7.2, 7.8)


def test_a_feeds_own_segments_join_without_a_seam(source, tmp_path):
    encode(source, tmp_path / "a.ts", f"{H264} -x264-params open-gop=1 -c:a aac", seconds=10)
    segments = []
    with web_server(tmp_path) as url:
        first, *_ = filter(None, Feed(f"{url}/a.ts", record=segments.append).frames())
    clip = Clip(cut_clip(segments, first.start + 4.5, first.start + 8.5))
    assert len(segments) == 2
    assert clip.numbers_at(*np.arange(0.01, 4, 1 / RATE)) == list(range(112, 212))
    assert clip.beeps == pytest.approx([0.5, 1.5, 2.5, 3.5], abs=0.005)


async def test_the_clip_of_an_unfinished_recording_grows_but_not_under_its_player(site, source, tmp_path):
    site.record(*segment(source, tmp_path, 0))
    first = await site.get(1, 4, {"Range": "bytes=0-"})
    site.record(*segment(source, tmp_path, 2))
    assert (await site.get(1, 4, {"Range": "bytes=99-"})).content == first.content[99:]
    assert [Clip(first.content).seconds, (await site.clip(1, 4)).seconds] == [1, 3]
    outdated = await site.get(1, 4, {"Range": "bytes=99-", "If-Range": first.headers["etag"]})
    assert (outdated.status_code, Clip(outdated.content).seconds) == (200, 3)
    site.archive.media.delete(*(each.name for each in site.archive.videos.segments(NAMES, AIRED, AIRED + 4)))
    assert (await site.get(1, 4, {"Range": "bytes=99-"})).status_code == 404


async def test_ranges_come_from_one_export(site, short):
    site.watch(short)
    whole, saved = await asyncio.gather(site.get(1, 2), site.get(1, 2, download=True))
    content, size = whole.content, len(whole.content)
    assert saved.headers["content-disposition"] == f'attachment; filename="one_{AIRED + 1}-{AIRED + 2}.mp4"'
    assert "content-disposition" not in whole.headers
    parts = {"0-1": (0, 1), "100-": (100, size - 1), "-10": (size - 10, size - 1), "5-99999999": (5, size - 1)}
    for asked, (first, last) in parts.items():
        answer = await site.get(1, 2, {"Range": f"bytes={asked}"})
        assert (answer.status_code, answer.content) == (206, content[first : last + 1])
        assert answer.headers["content-range"] == f"bytes {first}-{last}/{size}"
    for asked in "bytes=0-1,5-6", "lines=1-2", "bytes=x":
        assert (await site.get(1, 2, {"Range": asked})).content == content
    beyond = await site.get(1, 2, {"Range": f"bytes={size}-"})
    assert (beyond.status_code, beyond.headers["content-range"]) == (416, f"bytes */{size}")
    assert site.cuts == [1]
    assert cut_clip(site.archive.videos.whereabouts(NAMES).file, AIRED + 1, AIRED + 2) == content


async def test_a_streams_name_cannot_shape_the_saved_files(site, short):
    site.watch(short)
    stream = '../Köln "1"; x=\\'
    site.archive.media.put(Names.of("news", stream).whereabouts, site.archive.media.get(NAMES.whereabouts))
    saved = await site.get(1, 2, stream=stream, download=True)
    assert saved.headers["content-disposition"] == f'attachment; filename="K-ln-1-x_{AIRED + 1}-{AIRED + 2}.mp4"'


async def test_the_oldest_clips_make_room(short, monkeypatch):
    monkeypatch.setattr(exports, "KEPT_BYTES", 1.5 * len(cut_clip(Video(str(short)).as_file(), 1, 2)))
    async with running() as site:
        site.watch(short)
        for start in 1, 1, 2, 2, 1:
            await site.clip(start, start + 1)
    assert site.cuts == [1, 2, 1]


async def test_exports_take_turns_and_too_many_are_refused(site, short):
    site.watch(short)
    site.may_cut.clear()
    asked = [asyncio.create_task(site.get(number / 4, 2)) for number in range(7)]
    refused = await next(asyncio.as_completed(asked))
    assert (refused.status_code, refused.headers["retry-after"], refused.json()["error"]["code"]) == (429, "5", "busy")
    assert (await site.client.get("/v1/casts")).status_code == 200
    assert len(site.cuts) <= 2
    site.may_cut.set()
    assert sorted(answer.status_code for answer in await asyncio.gather(*asked)) == [200] * 6 + [429]
    assert (await site.get(3, 4)).status_code == 200


async def test_a_waiting_export_is_dropped_if_its_asker_has_left(site, short):
    site.watch(short)
    site.may_cut.clear()
    asked = [asyncio.create_task(site.get(number / 4, 2)) for number in range(7)]
    await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
    for each in asked:
        each.cancel()
    await asyncio.wait(asked)
    await site.client.get("/v1/casts")  # By now the server has seen them leave.
    site.may_cut.set()
    while (await site.get(3, 4)).status_code == 429:
        pass
    assert len(site.cuts) <= 3


async def test_only_a_token_for_the_cast_gets_its_clips(short):
    tokens = Tokens({cast * 4: Caller(cast, "read", frozenset([cast])) for cast in ("news", "sport")})
    async with running(tokens=tokens) as site:
        site.watch(short)
        headers = [{"Authorization": f"Bearer {cast * 4}"} for cast in ("news", "sport")]
        assert [(await site.get(1, 2, each)).status_code for each in (*headers, None)] == [200, 403, 401]


def test_a_gateway_starts_without_the_video_libraries():
    check = "import sys, castline.runtime.roles; sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
