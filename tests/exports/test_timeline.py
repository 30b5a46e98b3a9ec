import json
from zoneinfo import ZoneInfo

import opentimelineio as otio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.gateway import Tokens
from castline.gateway.downloads.timeline import Videos, timeline
from castline.messages.airtime import CountedAppearance
from castline.messages.media import Names, VideoFile, Whereabouts
from castline_client import ApiError, Client
from tests.exports.night import FORMULA, NIGHT, THE_NIGHT, ZOE
from tests.exports.server import served


@pytest.fixture(scope="module", autouse=True)
def _with_video(night):
    file = VideoFile(path="/mnt/rushes/été 1.mp4".encode(), size=1)
    for place, whereabouts in (("film", "film"), Whereabouts(file=file)), (("tv", "one"), Whereabouts(record_days=7)):
        night.media.put(Names.of(*place).whereabouts, whereabouts.model_dump_json().encode())


def read(client, **query):
    return otio.adapters.read_from_string(b"".join(client.export_appearances("otio", **query)).decode())


def places(track):
    return [(clip.range_in_parent().start_time.value, clip.duration().value) for clip in track.find_clips()]


def test_each_person_has_a_track_on_each_channel_with_gaps_between_the_clips(client, url):
    made = read(client, rate=50, **THE_NIGHT)
    assert otio.opentime.to_timecode(made.global_start_time) == "02:01:00:00"
    assert {track.name: places(track) for track in made.tracks} == {
        f"{FORMULA} (BBC Two)": [(1750 * 50, 500)],
        f"{ZOE} (one)": [(1740 * 50, 1525), (5340 * 50, 3000), (5400 * 50, 1500)],
        f"{FORMULA} (three)": [(0, 50)],
    }
    unrecorded, *_, last_of_recording, _ = made.find_clips()
    assert unrecorded.media_reference.is_missing_reference
    assert otio.opentime.to_timecode(unrecorded.source_range.start_time) == "02:30:10:00"
    stretch = f"stream=one&start={NIGHT + 5460}&end={NIGHT + 5490}"
    assert last_of_recording.media_reference.target_url == f"{url}/v1/casts/tv/clip?{stretch}"
    assert last_of_recording.source_range == last_of_recording.available_range()


def test_a_clip_of_a_file_refers_to_its_place_in_that_file(client):
    [track] = json.loads(b"".join(client.export_appearances("otio", cast="film", rate=29.97)))["tracks"]["children"]
    gap, clip = track["children"]
    assert clip["media_references"]["DEFAULT_MEDIA"]["target_url"] == "file:///mnt/rushes/%C3%A9t%C3%A9%201.mp4"
    assert clip["media_references"]["DEFAULT_MEDIA"]["available_range"]["duration"]["value"] >= 600 * 29.97
    assert clip["source_range"]["start_time"] == gap["source_range"]["duration"]
    assert [clip["source_range"]["start_time"][each] for each in ("value", "rate")] == [15435, 30000 / 1001]


def test_a_token_for_one_cast_exports_only_that_and_learns_no_folder(night, tmp_path):
    secret = "s" * 32
    (tmp_path / "tokens").write_text(f'[[token]]\nname = "guest"\nsecret = "{secret}"\nrole = "read"\ncasts = ["film"]')
    with served(night, tokens=Tokens.read(tmp_path / "tokens")) as url, Client(url, secret) as client:
        [clip] = read(client).find_clips()
        files = [*client.export_appearances("csv"), *client.export_airtime("csv", by=["person", "channel"])]
    assert clip.media_reference.target_url == "%C3%A9t%C3%A9%201.mp4"
    assert all(b"film" in each and b"BBC" not in each and b"HYPERLINK" not in each for each in files)


def test_too_many_clips_are_refused(client, monkeypatch):
    monkeypatch.setattr("castline.gateway.downloads.timeline.MAX_CLIPS", 3)
    with pytest.raises(ApiError, match="takes 3 clips; choose a shorter range"):
        read(client)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 9000), st.integers(40, 2000)), min_size=1), st.sampled_from([25, 30, 50]))
def test_a_track_covers_the_frames_of_its_spans_and_no_others(spans, rate):
    spans = [(start / 1000, (start + length) / 1000) for start, length in spans]
    same = dict.fromkeys(["id", "identity", "name", "cast", "person", "channel", "programme"], "x")
    same |= {"attributes": {}, "still": False, "confidence": None}
    counted = [CountedAppearance(start=a, end=b, seconds=b - a, spans=[(a, b)], **same) for a, b in spans]
    made = timeline(counted, Videos(lambda *_: Whereabouts(), {}, "", with_folders=True), "", ZoneInfo("UTC"), rate, {})
    [track] = otio.adapters.read_from_string(made.decode()).tracks
    shown = [frame for first, length in places(track) for frame in range(int(first), int(first + length))]
    expected = {frame for a, b in spans for frame in range(round(a * rate), max(round(b * rate), round(a * rate) + 1))}
    assert shown == sorted(expected)
    assert all(clip.source_range == clip.range_in_parent() for clip in track.find_clips())
