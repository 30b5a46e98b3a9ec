from itertools import repeat

import pytest

from castline.errors import CastlineError
from castline.vision import Address, Feed
from castline.vision.sources.live.headers import MAX_CHARACTERS
from tests.vision.servers import rtsp_camera, web_site
from tests.vision.web import package, watch

PUBLIC = {"Referer": "https://player.example/", "user-agent": "Player/1"}
PRIVATE = {"Authorization": "Bearer hunter2", "Cookie": "pass=hunter2", "X-Api-Key": "hunter2"}
HEADERS = PUBLIC | PRIVATE
FEEDS = {
    "v.m3u8": "-hls_time 1 -hls_list_size 0 -hls_segment_type fmp4 @v.m3u8",
    "v.mpd": "-f dash -seg_duration 1 @v.mpd",
    "v.mkv": "-an @v.mkv",
}


def assert_only_public_headers_came(site):
    assert site.requests
    assert not any("hunter2" in str(request.headers) for request in site.requests)


@pytest.mark.parametrize("name", FEEDS)
def test_headers_go_with_every_request_and_their_want_is_explained(tmp_path, name):
    package(tmp_path, FEEDS[name])
    with web_site(tmp_path, {"go": repeat(f"/{name}")}, wants=HEADERS) as site:
        for path in (name, "go"):
            watch(f"{site.url}/{path}", headers=HEADERS).assert_shows(range(4))
        refused = watch(f"{site.url}/{name}", headers=PRIVATE).causes[0]
    assert "answered 403" in refused
    assert "`headers`" in refused
    assert "hunter2" not in refused


@pytest.mark.parametrize("name", FEEDS)
def test_a_redirect_to_another_origin_takes_the_referer_and_no_credential(tmp_path, name):
    package(tmp_path, FEEDS[name])
    with (
        web_site(tmp_path, wants=PUBLIC) as cdn,
        web_site(tmp_path, {"go": repeat(f"{cdn.url}/{name}")}, wants=HEADERS) as home,
    ):
        watch(f"{home.url}/go", headers=HEADERS).assert_shows(range(4))
    assert_only_public_headers_came(cdn)


@pytest.mark.parametrize("path", ["v.m3u8", "channel"])
def test_segments_on_another_origin_get_the_referer_and_no_credential(tmp_path, path):
    package(tmp_path, "-hls_time 1 -hls_list_size 0 -hls_segment_filename @part%d.ts @v.m3u8")
    with web_site(tmp_path, wants=PUBLIC) as cdn:
        body = (tmp_path / "v.m3u8").read_text().replace("part", f"{cdn.url}/part").encode()
        answers = repeat((200, {"Content-Type": "application/vnd.apple.mpegurl"}, body))
        with web_site(tmp_path, {path: answers}, wants=HEADERS) as home:
            watch(f"{home.url}/{path}", headers=HEADERS).assert_shows(range(4))
            cdn.wants = HEADERS
            assert "another host answered 403" in watch(f"{home.url}/{path}", headers=HEADERS).causes[0]
    assert_only_public_headers_came(cdn)


def test_the_servers_cookies_join_those_that_were_given(tmp_path):
    package(tmp_path, FEEDS["v.m3u8"])
    answer = 200, {"Set-Cookie": "session=new"}, (tmp_path / "v.m3u8").read_bytes()
    with web_site(tmp_path, {"v.m3u8": [answer]}) as site:
        watch(f"{site.url}/v.m3u8", headers={"Cookie": "pass=hunter2; session=old"})
    assert site.requests[-1].headers.get_all("Cookie") == ["pass=hunter2; session=new"]


def test_the_longest_headers_allowed_can_be_sent(tmp_path):
    package(tmp_path, FEEDS["v.mkv"])
    headers = {"Key": "k" * (MAX_CHARACTERS - len("Key: \r\n"))}
    with web_site(tmp_path, wants=headers) as site:
        watch(f"{site.url}/v.mkv", headers=headers).assert_shows(range(4))


def test_rtsp_sends_its_user_agent(tmp_path):
    package(tmp_path, FEEDS["v.mkv"])
    agents = []
    with rtsp_camera(tmp_path / "v.mkv", agents) as url:
        next(filter(None, Feed(url, headers={"User-Agent": "Player/1"}).frames()))
    assert set(agents) == {"Player/1"}


@pytest.mark.parametrize(
    ("url", "headers", "cause"),
    [
        ("http://cdn", {"Key": "hunter2\r\nOther: 1"}, "value of the header Key"),
        ("http://cdn", {"Key": "hunter2\n"}, "value of the header Key"),
        ("http://cdn", {"Key": "hunter2\0"}, "value of the header Key"),
        ("http://cdn", {"Key": "hunter2é"}, "value of the header Key"),
        ("http://cdn", {"Key": ["hunter2"]}, "value of the header Key"),
        ("http://cdn", {"Key": "", "Key: hunter2": ""}, "name of header 2"),
        ("http://cdn", {"Key\n": "hunter2"}, "name of header 1"),
        ("http://cdn", {"Key": "hunter2", "key": "hunter2"}, "same name"),
        ("http://cdn", {"Range": "hunter2"}, "belongs to the connection"),
        ("http://cdn", {"Key": "hunter2" * 1000}, "over 6,000 characters"),
        ("rtsp://camera", {"Referer": "hunter2"}, "no header but User-Agent"),
        *[(url, {"Referer": "hunter2"}, "has no headers") for url in ("udp://a:1", "srt://a:1", "rtmp://a", "-")],
    ],
)
def test_headers_that_cannot_be_sent_are_refused_unquoted(url, headers, cause):
    with pytest.raises(CastlineError, match=cause) as refused:
        Address(url, headers)
    assert "hunter2" not in str(refused.value)
