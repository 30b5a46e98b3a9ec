from itertools import chain, repeat

import av
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from castline.errors import CastlineError
from castline.vision import Feed
from castline.vision.sources.live.web.listings import Listing, Track
from tests.deploy.programs import run
from tests.vision.servers import web_site
from tests.vision.web import NOON, NOON_TEXT, asked, assert_sound_is_whole, package, sound_by_part, watch

HLS = "-hls_list_size 0 -hls_time 1"
TS = f"{HLS} -hls_segment_filename @%d.ts @v.m3u8"
FMP4 = f"{HLS} -hls_segment_type fmp4 -hls_segment_filename @%d.m4s"
SECRET = bytes(range(16))
AES = '#EXT-X-KEY:METHOD=AES-128,URI="key",IV=0x' + "07" * 16
FAIRPLAY = '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://hunter2",KEYFORMAT="com.apple.streamingkeydelivery"'
MAP = '#EXT-X-MAP:URI="init.mp4"'


def playlist(count, *tags, name="{}.ts", first=0, ended=False, target=1):
    head = "#EXTM3U", f"#EXT-X-TARGETDURATION:{target}", f"#EXT-X-MEDIA-SEQUENCE:{first}"
    segments = [f"#EXTINF:1,\n{name.format(number)}" for number in range(count)]
    return "\n".join([*head, *tags, *segments, "#EXT-X-ENDLIST" * ended]).encode()


def master(*variants):
    return repeat("\n#EXT-X-STREAM-INF:".join(["#EXTM3U", *variants]).encode())


def encrypt(path):
    content = path.read_bytes()
    padding = 16 - len(content) % 16
    cipher = Cipher(algorithms.AES(SECRET), modes.CBC(b"\7" * 16)).encryptor()
    path.write_bytes(cipher.update(content + bytes([padding] * padding)))


@pytest.fixture
def two_variants(tmp_path):
    package(tmp_path / "main", TS)
    package(tmp_path / "spare", f"-output_ts_offset 3 {TS}", size="80x48")
    variants = "BANDWIDTH=1,RESOLUTION=80x48\nspare/v.m3u8", "BANDWIDTH=2,RESOLUTION=160x96\nmain/v.m3u8"
    return {"all.m3u8": master(*variants)}


def test_a_recording_outlasts_passing_failures(tmp_path):
    package(tmp_path, TS)
    cut_short = 200, {"Content-Length": 10**6}, b"G"
    with web_site(tmp_path, {"v.m3u8": [502], "1.ts": [503] * 4, "2.ts": [cut_short], "3.ts": [429]}) as site:
        watched = watch(f"{site.url}/v.m3u8")
    watched.assert_shows(range(4))
    assert not watched.notes


@pytest.mark.parametrize(("lost", "status"), [(0, 404), (1, 503), (2, 404)])
def test_a_long_segment_that_stays_lost_is_told_of_and_later_times_are_right(tmp_path, lost, status):
    package(tmp_path, TS.replace("time 1", "time 12"), seconds=36, rate=5)
    with web_site(tmp_path, {f"{lost}.ts": repeat(status)}) as site:
        watched = watch(f"{site.url}/v.m3u8", silence_seconds=1)
    watched.assert_shows([second for second in range(36) if second // 12 != lost], rate=5)
    [note] = watched.notes
    assert f"12.0 s at {12 * lost}.0 s is passed over: the server answered {status}" in note


@pytest.mark.parametrize("options", ["-vn", "-bsf:v noise=drop=1"], ids=["no video", "video announced"])
def test_a_recording_goes_on_after_a_segment_of_sound_alone(tmp_path, options):
    package(tmp_path, TS.replace("time 1", "time 12"), seconds=36, rate=5)
    run("ffmpeg", "-v", "error", "-i", tmp_path / "1.ts", "-c", "copy", *options.split(), tmp_path / "sound.ts")
    (tmp_path / "sound.ts").replace(tmp_path / "1.ts")
    with web_site(tmp_path) as site:
        watched = watch(f"{site.url}/v.m3u8")
    watched.assert_shows([*range(12), *range(24, 36)], rate=5)
    assert watched.notes[0].endswith("at 12.0 s is passed over: it holds no video")


@pytest.mark.parametrize(
    ("first_lost", "status", "advice"),
    [(0, 403, "without a frame: the server answered 403.*`headers`"), (4, 404, "breaks off.* at 13.0 s.*404")],
)
def test_a_recording_that_is_not_to_be_had_ends_with_the_cause(tmp_path, first_lost, status, advice):
    package(tmp_path, TS)
    script = {f"{number}.ts": repeat(status) for number in range(first_lost, 50)}
    script["v.m3u8"] = repeat(playlist(50, ended=True))
    with web_site(tmp_path, script) as site, pytest.raises(CastlineError, match=advice):
        list(Feed(f"{site.url}/v.m3u8").frames())


@pytest.mark.parametrize(
    ("tags", "init_is_encrypted"),
    [
        ((AES, MAP), True),
        ((MAP, AES), False),
        ((AES, MAP), False),
        ((AES, FAIRPLAY, MAP), True),
        ((FAIRPLAY, f'{AES},KEYFORMAT="identity"', MAP), True),
        ((MAP, AES, '#EXT-X-KEY:METHOD=AES-128,URI="other",KEYFORMAT="com.example"'), False),
    ],
)
def test_aes_is_read_over_the_map_and_beside_other_key_formats(tmp_path, tags, init_is_encrypted):
    package(tmp_path, f"{FMP4} @v.m3u8")
    for path in [*tmp_path.glob("*.m4s"), *[tmp_path / "init.mp4"] * init_is_encrypted]:
        encrypt(path)
    with web_site(tmp_path, {"key": [SECRET], "v.m3u8": [playlist(4, *tags, name="{}.m4s", ended=True)]}) as site:
        watch(f"{site.url}/v.m3u8").assert_shows(range(4))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (playlist(1, FAIRPLAY), "protected by DRM"),
        (playlist(1, AES), "no AES-128 key"),
        (playlist(1, "#EXT-X-KEY:hunter2"), "is not valid"),
        (playlist(1).replace(b"INF:1", b"INF:nan"), "is not valid"),
        (b"<html>Sign in</html>", "no HLS playlist"),
        (next(master('BANDWIDTH=1,CODECS="mp4a.40.2"\nradio.m3u8')), "no variant with video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_playlist_that_cannot_be_read_is_explained(tmp_path, body, cause):
    package(tmp_path, TS)
    with web_site(tmp_path, {"v.m3u8": repeat(body), "key": repeat(b"Please sign in")}) as site:
        said = watch(f"{site.url}/v.m3u8").causes[0]
    assert cause in said
    assert "hunter2" not in said


@pytest.mark.parametrize("codecs", [',CODECS="mp4a.40.2"', ""])
def test_video_above_1080_lines_is_preferred_to_sound_alone(tmp_path, codecs):
    package(tmp_path, TS)
    sizes = "BANDWIDTH=9,RESOLUTION=3840x2160\n4k.m3u8", "BANDWIDTH=5,RESOLUTION=2560x1440\nv.m3u8"
    with web_site(tmp_path, {"all.m3u8": master(f"BANDWIDTH=1{codecs}\nradio.m3u8", *sizes)}) as site:
        watch(f"{site.url}/all.m3u8").assert_shows(range(4))
    assert [request.name for request in site.requests if "m3u8" in request.name] == ["all.m3u8", "v.m3u8"]


@pytest.mark.parametrize(
    ("dead", "heights"),
    [(["v.m3u8"], [48] * 4), (["1.ts"], [96, 48, 96, 96]), (["1.ts", "2.ts", "3.ts"], [96, 48, 48, 48])],
)
def test_another_variant_gives_what_a_recordings_best_one_lacks(tmp_path, two_variants, dead, heights):
    with web_site(tmp_path, two_variants | {f"main/{name}": repeat(404) for name in dead}) as site:
        watched = watch(f"{site.url}/all.m3u8")
    watched.assert_shows(range(4))
    assert watched.heights == heights
    assert "a variant failed" in watched.notes[0]


@pytest.mark.parametrize("death", ["playlist", "segments", "frozen"])
def test_a_live_variant_that_dies_hands_over_to_its_backup(tmp_path, two_variants, death):
    dated = f"#EXT-X-PROGRAM-DATE-TIME:{NOON_TEXT}"
    later = {"playlist": 410, "segments": playlist(4, dated), "frozen": playlist(2, dated)}[death]
    script = {
        "main/v.m3u8": chain([playlist(2, dated)], repeat(later)),
        "main/2.ts": repeat(410),
        "main/3.ts": repeat(410),
        "spare/v.m3u8": repeat(playlist(4, dated, first=700, ended=True)),
    }
    with web_site(tmp_path, two_variants | script) as site:
        watched = watch(f"{site.url}/all.m3u8", silence_seconds=1)
    watched.assert_shows([1, 2, 3], since=NOON)
    assert watched.heights == [96, 48, 48]


def test_a_live_playlist_is_reloaded_no_sooner_than_the_rfc_allows(tmp_path):
    package(tmp_path, TS)
    loads = [playlist(1), playlist(1), playlist(2), playlist(4, ended=True)]
    with web_site(tmp_path, {"v.m3u8": loads}) as site:
        watched = watch(f"{site.url}/v.m3u8")
    assert len(watched.frames) == 100
    times = [request.time for request in asked(site, "v.m3u8")]
    assert len(times) == 4
    assert times[-1] - times[0] > 2  # 1 + 0.5 + 1. A loaded machine can only make it longer.


def test_the_wait_for_a_reload_counts_from_when_the_last_began():
    loads = iter([(6, 100), (6, 106), (4, 109)])

    def load():
        target, began = next(loads)
        return Listing([], False, target, began)

    track, moments = Track(load), []
    for _ in range(3):
        track.listing(at_once=True)
        moments.append(track.reload_at)
    assert moments == [106, 109, 113]


def test_a_playlist_is_known_by_its_content(tmp_path):
    package(tmp_path, TS)
    body = b"\xef\xbb\xbf" + playlist(4, ended=True).replace(b"\n", b"\r\n\r\n")
    with web_site(tmp_path, {"channel": repeat(body), "go": repeat("/v.m3u8")}) as site:
        for name in ("channel", "go"):
            watch(f"{site.url}/{name}").assert_shows(range(4))


@pytest.fixture
def rendition(tmp_path):
    package(tmp_path, f"-an {TS}")
    package(tmp_path / "en", f"-vn {TS}")
    media = '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="{}",NAME="{name}",DEFAULT={},URI="{name}/v.m3u8"\n'
    sounds = media.format("b", "YES", name="de") + media.format("a", "NO", name="fr")
    sounds += media.format("a", "YES", name="en")
    return {"all.m3u8": repeat(f'#EXTM3U\n{sounds}#EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO="a"\nv.m3u8'.encode())}


@pytest.mark.parametrize("live", [False, True])
def test_the_default_rendition_gives_each_part_its_sound(tmp_path, rendition, live):
    if live:
        rendition["v.m3u8"] = [playlist(2), playlist(4, ended=True)]
        rendition["en/v.m3u8"] = [playlist(2, first=40), playlist(4, first=40, ended=True)]
    with web_site(tmp_path, rendition) as site:
        parts, notes = sound_by_part(f"{site.url}/all.m3u8")
    assert (len(parts), notes) == (3 if live else 4, [])
    assert_sound_is_whole(parts)


def test_packed_sound_takes_its_time_from_its_tag(tmp_path, rendition):
    for number in range(4):
        segment = tmp_path / f"en/{number}.ts"
        with av.open(segment) as container:
            packets = [packet for packet in container.demux(audio=0) if packet.size]
        private = b"com.apple.streaming.transportStreamTimestamp\0" + packets[0].pts.to_bytes(8)
        frame = b"PRIV" + len(private).to_bytes(4) + b"\0\0" + private
        segment.write_bytes(b"".join([b"ID3\4\0\0", len(frame).to_bytes(4), frame, *map(bytes, packets)]))
    with web_site(tmp_path, rendition) as site:
        assert_sound_is_whole(sound_by_part(f"{site.url}/all.m3u8")[0])


def test_sound_is_fetched_only_if_wanted_and_its_loss_costs_no_video(tmp_path, rendition):
    with web_site(tmp_path, rendition | {"en/1.ts": repeat(404)}) as site:
        sound_by_part(f"{site.url}/all.m3u8", with_sound=False)
        assert not asked(site, "en/v.m3u8")
        parts, [note] = sound_by_part(f"{site.url}/all.m3u8")
    assert [bool(times) for _, times in parts] == [True, False, True, True]
    assert "its sound is lost" in note
