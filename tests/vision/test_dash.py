import re
import time
from datetime import UTC, datetime
from itertools import repeat

import pytest

from castline.errors import CastlineError
from castline.vision import Feed
from tests.vision.servers import web_site
from tests.vision.web import NOON, NOON_TEXT, asked, assert_sound_is_whole, package, sound_by_part, watch

DASH = "-f dash -seg_duration 1"
NUMBERED = f"{DASH} -init_seg_name init$RepresentationID$ -media_seg_name $RepresentationID$-$Number$ @v.mpd"
TICKS = 12800
NAMES = f'timescale="{TICKS}" initialization="init0" media="0-$Number$"'
BY_RULE = f'<SegmentTemplate {NAMES} duration="{TICKS}"/>'
FOUR_SECONDS = 'mediaPresentationDuration="PT4S"'


def manifest(*periods, attributes=FOUR_SECONDS):
    return f'<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" {attributes}>{"".join(periods)}</MPD>'.encode()


def period(*sets, attributes=""):
    return f"<Period {attributes}>{''.join(sets)}</Period>"


def video(inside=BY_RULE, height=96):
    representation = f'<Representation id="0" bandwidth="1" height="{height}"/>'
    return f'<AdaptationSet mimeType="video/mp4">{inside}{representation}</AdaptationSet>'


def timeline(repeats):
    steps = f'<SegmentTimeline><S t="0" d="{TICKS}" r="{repeats}"/></SegmentTimeline>'
    return period(video(f"<SegmentTemplate {NAMES}>{steps}</SegmentTemplate>"))


def live(since=NOON_TEXT):
    return f'type="dynamic" availabilityStartTime="{since}" minimumUpdatePeriod="PT1S"'


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-use_timeline 0",
        "-media_seg_name $Bandwidth$-$RepresentationID$-$Time$.m4s -b:v 500k",
        "-use_template 0",
        "-single_file 1",
    ],
    ids=["timeline", "duration", "time", "list", "ranges"],
)
def test_each_kind_of_static_manifest_is_read_whole_from_zero(tmp_path, options):
    package(tmp_path, f"{DASH} {options} @v.mpd")
    with web_site(tmp_path) as site:
        watched = watch(f"{site.url}/v.mpd")
    watched.assert_shows(range(4))
    assert not watched.notes


@pytest.mark.parametrize(("indexed", "knows_ranges"), [(True, True), (True, False), (False, True)])
def test_a_single_file_is_read_by_its_index_or_else_whole(tmp_path, indexed, knows_ranges):
    package(tmp_path, "-an -movflags dash+global_sidx+frag_keyframe @v.mp4")
    content = (tmp_path / "v.mp4").read_bytes()
    start = content.index(b"sidx") - 4
    index = f'<SegmentBase indexRange="{start}-{start + int.from_bytes(content[start : start + 4]) - 1}"/>'
    script = {"v.mpd": [manifest(period(video("<BaseURL>v.mp4</BaseURL>" + index * indexed)))]}
    with web_site(tmp_path, script, knows_ranges=knows_ranges) as site:
        watch(f"{site.url}/v.mpd").assert_shows(range(4))
    assert len(asked(site, "v.mp4")) == (6 if indexed else 1)


def test_a_manifest_is_known_by_its_content_however_it_is_saved(tmp_path):
    package(tmp_path, NUMBERED)
    body = b"\xef\xbb\xbf\r\n" + (tmp_path / "v.mpd").read_bytes().replace(b"\n", b"\r\n").replace(b":dash:", b":DASH:")
    with web_site(tmp_path, {"channel": repeat(body)}) as site:
        watch(f"{site.url}/channel?format=dash").assert_shows(range(4))


def test_periods_follow_each_other_each_with_its_own_base_and_timestamps(tmp_path):
    package(tmp_path / "media/show", NUMBERED)
    package(tmp_path / "media/advert", NUMBERED, size="80x48")
    resumed = BY_RULE.replace("/>", f' startNumber="4" presentationTimeOffset="{3 * TICKS}"/>')
    body = manifest(
        "<BaseURL>media/</BaseURL>",
        period("<BaseURL>show/</BaseURL>", video(), attributes='duration="PT1S"'),
        period(BY_RULE, video("<BaseURL>advert/</BaseURL>")),
        period('<AdaptationSet contentType="audio"/>', attributes='start="PT3S" duration="P0Y0M0DT0H1M"'),
        period(video(f"<BaseURL>show/</BaseURL>{resumed}")),
        attributes='mediaPresentationDuration="PT1M4S"',
    )
    with web_site(tmp_path, {"v.mpd": [body]}) as site:
        watched = watch(f"{site.url}/v.mpd")
    watched.assert_shows([0, 1, 2, 63])
    assert watched.heights == [96, 48, 48, 96]


def test_the_best_clear_main_picture_is_taken_and_a_dead_mirror_is_left(tmp_path):
    package(tmp_path / "mirror", NUMBERED)
    others = [
        video(f"{BY_RULE}<BaseURL>other/</BaseURL>{mark}", height)
        for mark, height in [
            ("", 2160),
            ("", 360),
            ("<ContentProtection/>", 1080),
            ('<Role value="sign"/>', 1080),
            ('<EssentialProperty schemeIdUri="http://dashif.org/guidelines/trickmode"/>', 1080),
        ]
    ]
    best = video(f"{BY_RULE}<BaseURL>dead/</BaseURL><BaseURL>mirror/</BaseURL>", 720)
    with web_site(tmp_path, {"v.mpd": [manifest(period(*others, best))]}) as site:
        watch(f"{site.url}/v.mpd").assert_shows(range(4))
    assert {request.name.partition("/")[0] for request in site.requests} == {"v.mpd", "dead", "mirror"}


def test_a_live_timeline_is_joined_at_its_newest_segment_on_its_own_clock_until_it_ends(tmp_path):
    package(tmp_path, NUMBERED)
    script = {
        "v.mpd": [manifest("<Location>moved.mpd</Location>", timeline(1), attributes=live())],
        "moved.mpd": [manifest(timeline(2), attributes=live()), manifest(timeline(3))],
    }
    with web_site(tmp_path, script) as site:
        watch(f"{site.url}/v.mpd").assert_shows([1, 2, 3], since=NOON)


@pytest.mark.parametrize("segments", [period(video()), timeline(-1)], ids=["duration", "open timeline"])
def test_a_live_template_that_counts_from_1970_is_read_by_the_clock(tmp_path, segments):
    package(tmp_path, NUMBERED)
    began = time.time()
    script = {f"0-{int(began) + step}": repeat((tmp_path / "0-1").read_bytes()) for step in range(-5, 100)}
    script["v.mpd"] = repeat(manifest(segments, attributes=live("1970-01-01T00:00:00Z")))
    with web_site(tmp_path, script) as site:
        frames = filter(None, Feed(f"{site.url}/v.mpd").frames(every=True))
        first = next(frames)
        next(frame for frame in frames if frame.start >= first.start + 1)
    fetched = [request for request in site.requests if re.fullmatch(r"0-\d+", request.name)]
    numbers = [int(request.name[2:]) for request in fetched]
    assert numbers[:2] == [first.start + 1, first.start + 2]
    assert began - 2 < first.start
    # Segment n is whole at the nth second.
    lead = time.time() - time.monotonic()
    assert all(number < request.time + lead + 0.1 for number, request in zip(numbers, fetched, strict=True))


def test_a_live_event_that_is_over_is_read_whole_and_ends(tmp_path):
    package(tmp_path, NUMBERED)
    since = datetime.fromtimestamp(NOON, UTC).replace(tzinfo=None).isoformat()
    with web_site(tmp_path, {"v.mpd": [manifest(period(video()), attributes=f"{live(since)} {FOUR_SECONDS}")]}) as site:
        watch(f"{site.url}/v.mpd").assert_shows(range(4), since=NOON)


def test_drm_ends_a_recording_with_a_clear_message(tmp_path):
    body = manifest(period(video(f'<ContentProtection value="cenc"/>{BY_RULE}')))
    with web_site(tmp_path, {"v.mpd": repeat(body)}) as site, pytest.raises(CastlineError, match="protected by DRM"):
        list(Feed(f"{site.url}/v.mpd").frames())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'<!DOCTYPE MPD [<!ENTITY a "hunter2">]><MPD >&a;</MPD>', "has a DOCTYPE"),
        (manifest(period(video()))[:-9], "not valid XML, at line 1"),
        (manifest(period(video()), " " * 2**24), "over its limit of 16 MiB"),
        (manifest(timeline(10**12)), "over 200,000 segments"),
        (manifest(period(video()) * 5001), "over 5,000 periods"),
        (manifest(period(video()), attributes=""), "states no length"),
        (manifest(period('<AdaptationSet contentType="audio"/>')), "has no video"),
        (manifest(period(video(BY_RULE.replace("$Number$", "$hunter2$")))), "is not valid"),
        (manifest(period(video(BY_RULE.replace(str(TICKS), "0")))), "is not valid"),
        (manifest(period(video()), attributes='mediaPresentationDuration="hunter2"'), "is not valid"),
        (manifest(period(video()), attributes='type="dynamic"'), "is not valid"),
        (b'<?xml version="1.0" encoding="hunter2"?><MPD></MPD>', "is not valid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_manifest_that_cannot_be_read_is_explained(tmp_path, body, cause):
    with web_site(tmp_path, {"v.mpd": repeat(body)}) as site:
        said = watch(f"{site.url}/v.mpd").causes[0]
    assert cause in said
    assert "hunter2" not in said


def test_each_part_has_the_sound_of_its_span(tmp_path):
    package(tmp_path, NUMBERED)
    with web_site(tmp_path) as site:
        parts, notes = sound_by_part(f"{site.url}/v.mpd")
    assert (len(parts), notes) == (4, [])
    assert_sound_is_whole(parts)
