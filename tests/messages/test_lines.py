import io
import json

import pytest

from castline.errors import MessageError
from castline.messages import MAX_MESSAGE_BYTES, numbered_lines, parse_shot, parse_shots
from tests.clustering.shots import shot, track

LIVE = 1.7e9
GOOD = json.dumps(shot(track("t", 0), stream="nyheter-å"), ensure_ascii=False)


def read(data):
    return parse_shots(numbered_lines(io.BytesIO(data)))


def with_track(**fields):
    return json.dumps(shot(track("t", 0)) | {"tracks": [track("t", 0) | fields]})


@pytest.mark.parametrize("form", ["{0}\n{0}", "\ufeff{0}\r\n{0}\r\n", "\n {0} \n\t\n{0}\n\n", "{0}\r{0}\r"])
def test_a_file_reads_the_same_however_it_was_saved(form):
    shots, refusals = read(form.format(GOOD).encode())
    assert (list(shots.values()), refusals) == ([parse_shot(GOOD)] * 2, {})


@pytest.mark.parametrize("bad", [b"\xff\xfe{", b"{" + b" " * 2 * MAX_MESSAGE_BYTES, b"[" * 100_000], ids=len)
def test_the_lines_around_a_bad_one_count(bad):
    shots, refusals = read(b"\n".join([GOOD.encode(), bad, GOOD.encode()]))
    assert (list(shots), list(refusals)) == ([1, 3], [2])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{not json", "not JSON, from column 2.*one JSON object a line"),
        ("[]", "one JSON object a line"),
        (GOOD.replace('"model"', '"Model"'), "model: it is missing; add it"),
        (json.dumps(shot(v=2)), "v: .*reads shots and corrections of version 1"),
        (with_track(embedding=[0.123456, float("nan")]), r"tracks\[0\].embedding\[1\]: .*NaN or infinite"),
        (with_track(hair=[0.123456, float("nan")]), r"tracks\[0\].hair\[1\]: .*send the track without it"),
        (with_track(clothes=[]), r"tracks\[0\].clothes: .*send the track without it"),
        (with_track(embedding=[0, 0]), r"tracks\[0\].embedding is all zeros"),
        (with_track(embedding=[0.123456, "1"]), r"embedding\[1\]: it is not a number"),
        (with_track(start=5), r"tracks\[0\] ends at 1.0, before its start at 5.0"),
        (with_track(end=1.7e12), "seconds, not milliseconds"),
        (json.dumps(shot(track("t", 0, seconds=LIVE + 3), start=LIVE)), "track 't' from 0.0.*stream's own clock"),
        (json.dumps(shot(track("t", 0), start=LIVE, end=LIVE + 3)), "over 300 s outside it"),
        (with_track(end=302), "over 300 s outside it"),
        (json.dumps(shot(track("t", LIVE), start=0)), "from 0.0 to 1700000001.0, which is over 7 days; give both"),
        (json.dumps(shot(end=LIVE)), "over 7 days"),
        (with_track(quality=83), "quality: .*give at most 1$"),
        (with_track(thumbnail="0.123456"), "not a base64 JPEG"),
        (with_track(id="a\nb"), "control characters"),
        (json.dumps(shot(track("t", 0), track("t", 1))), "track 't' more than once"),
        (json.dumps(shot(track("t", 0), track("u", 1, (1, 0)))), r"dimensions \[2, 3\]"),
        (json.dumps(shot(cannot_link=[["t", "t"]])), "to itself"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause_and_quotes_no_face(line, message):
    with pytest.raises(MessageError, match=message) as refusal:
        parse_shot(line)
    assert "123456" not in str(refusal.value)


def test_a_track_may_reach_a_little_outside_its_shot():
    assert parse_shot(with_track(start=-300, end=301)).tracks


def test_unknown_fields_are_ignored_and_a_shot_survives_its_own_json():
    parsed = parse_shot(with_track(age=30, quality=0.5, boxes=[[0, 0.1, 0.1, 0.2, 0.2]]))
    assert parse_shot(parsed.to_json()) == parsed
    assert parsed.cast_name == "news"
