import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.errors import CastlineError
from castline.messages import parse_update
from castline.segments import StoredCast


def assigned(track, person, start, end):
    span = {"stream": "news", "start": start, "end": end}
    return {"type": "assigned", "track": track, "person": person, "appearance": track, "quality": None} | span


def watched(since, end):
    return {"type": "watched", "stream": "news", "start": since, "end": end, "since": since}


def tagged(start, end, *tags):
    return {"type": "tagged", "stream": "news", "start": start, "end": end, "tags": tags}


def cut(*updates):
    cast = StoredCast()
    for seq, update in enumerate(updates, 1):
        cast.fold(parse_update(json.dumps({"cast": "news", "seq": seq} | update)))
    return cast.segments(10)


def described(*updates):
    return {segment.id: (segment.people, segment.tags) for segment in cut(*updates)}


def test_tracks_and_tags_fall_into_the_watched_slots_that_they_overlap():
    updates = assigned("t1", "p1", 6, 12), tagged(6, 10, "News"), watched(0, 20), watched(45, 47)
    assert described(*updates) == {"news@0": ({"p1": 4}, ["News"]), "news@10": ({"p1": 2}, []), "news@40": ({}, [])}


def test_later_updates_correct_earlier_ones():
    updates = [
        tagged(0, 1, "Erased Person"),
        *(assigned(f"t{number}", f"p{number}", number, number + 1) for number in range(7)),
        assigned("t1", "p0", 1, 2),
        {"type": "merged", "person": "p0", "into": "p2"},
        {"type": "merged", "person": "p2", "into": "p3"},
        {"type": "named", "person": "p3", "name": "Ada", "correction": None},
        {"type": "erased", "tracks": ["t4"], "redacted": [1]},
        {"type": "expired", "person": "p4"},
        {"type": "flagged", "person": "p5", "hidden": True, "not_a_face": False, "watched": False},
        assigned("t6", None, 6, 7),
        watched(0, 10),
    ]
    assert described(*updates) == {"news@0": ({"Ada": 4}, [])}
    assert described(*updates, {"type": "started", "model": "m", "epoch": "2"}, watched(0, 1)) == {"news@0": ({}, [])}


def test_a_wild_span_is_refused_at_once():
    with pytest.raises(CastlineError, match="over 50,000 segments of 10 s; raise --segment-seconds"):
        cut(watched(0, 1e11))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["p1", "p2", "p3"]), st.floats(-40, 40), st.floats(0.1, 30))))
def test_cutting_keeps_all_screen_time(tracks):
    updates = [assigned(f"t{n}", person, start, start + length) for n, (person, start, length) in enumerate(tracks)]
    segments = cut(*updates, watched(-40, 70))
    assert sum(sum(segment.people.values()) for segment in segments) == pytest.approx(sum(row[2] for row in tracks))
    for segment in segments:
        assert np.linalg.norm(segment.features) == pytest.approx(float(any(segment.people.values())))
