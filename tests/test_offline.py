import json

import pytest

from castline.errors import CastlineError, MessageError
from castline.messages import parse_shot
from castline.offline import MAX_ON_SCREEN, RecordedCast
from tests.clustering.shots import ADA, BEN, shot, track


def recorded(*shots):
    cast = RecordedCast("news")
    for message in shots:
        cast.add(parse_shot(json.dumps(message)))
    return cast


@pytest.mark.parametrize(
    ("second", "people"),
    [
        (shot(track("b", 0.5)), 2),
        (shot(track("b", -0.5)), 2),
        (shot(track("b", 1)), 1),
        (shot(track("b", 0.5), stream="sport"), 1),
        (shot(track("b", 5), cannot_link=[("a", "b")]), 2),
    ],
    ids=["overlap", "late shot", "touching", "other stream", "listed"],
)
def test_what_keeps_two_tracks_apart(second, people):
    cast = recorded(shot(track("a", 0)), second)
    assert cast.cluster(1).of_track == {"a": 0, "b": people - 1}
    assert cast.cluster(1, cannot_links=False).of_track == {"a": 0, "b": 0}


def test_a_chain_of_must_links_outranks_an_overlap_and_may_come_before_its_tracks():
    cast = recorded(shot(track("a", 0), track("b", 0, BEN), must_link=[("a", "c"), ("b", "c")]), shot(track("c", 1)))
    people, [note] = cast.cluster()
    assert people == {"a": 0, "b": 0, "c": 0}
    assert note.endswith("one person by their must-links: 1")
    assert cast.cluster(2, must_links=False).of_track == {"a": 0, "b": 1, "c": 0}


def test_contradicting_listed_links_name_the_tracks():
    links = {"must_link": [("a", "b"), ("b", "c")], "cannot_link": [("c", "a")]}
    with pytest.raises(CastlineError, match="tracks 'c' and 'a' are cannot-linked"):
        recorded(shot(track("a", 0), track("b", 1), track("c", 2), **links)).cluster()


def test_a_link_to_an_absent_track_is_reported():
    people, [note] = recorded(shot(track("a", 0), must_link=[("a", "gone")])).cluster()
    assert people == {"a": 0}
    assert "'gone'" in note


def test_repeated_shots_and_tracks_count_once():
    first, second = shot(track("a", 0), track("b", 0, BEN)), shot(track("c", 1, BEN))
    mixed = shot(track("b", 0, BEN), track("c", 1, BEN))
    assert recorded(first, first, mixed, second).cluster(2) == ({"a": 0, "b": 1, "c": 1}, [])


def test_an_id_used_for_another_track_is_reported():
    people, [note] = recorded(shot(track("a", 0)), shot(track("a", 7, BEN))).cluster()
    assert people == {"a": 0}
    assert "another stream or span: 1, such as 'a'" in note


@pytest.mark.parametrize(
    ("bad", "cause"),
    [(shot(track("x", 1), model="other"), "model 'm', not 'other'"), (shot(track("x", 1, (1, 0))), "3, not 2")],
)
def test_another_model_or_dimension_is_refused_and_changes_nothing(bad, cause):
    cast = recorded(shot(), shot(track("a", 0)), shot())
    with pytest.raises(MessageError, match=cause):
        cast.add(parse_shot(json.dumps(bad)))
    cast.add(parse_shot(json.dumps(shot(track("b", 2)))))
    assert cast.cluster(1).of_track == {"a": 0, "b": 0}


def test_embeddings_of_any_scale_are_compared_by_direction():
    faces = [(ADA, 1e-30), (BEN, 1e30), (ADA, 1e300), (BEN, 1e-300)]
    tracks = [track(f"t{n}", n, [value * scale for value in face]) for n, (face, scale) in enumerate(faces)]
    assert list(recorded(shot(*tracks)).cluster().of_track.values()) == [0, 1, 0, 1]


def test_a_clock_that_stands_still_is_refused_before_its_pairs_are_made():
    cast = recorded(*(shot(track(f"t{n}", 3)) for n in range(MAX_ON_SCREEN + 1)))
    with pytest.raises(CastlineError, match=r"stream 'news' shows 1001 tracks at once at 3\.0 s"):
        cast.cluster()
    assert set(cast.cluster(1, cannot_links=False).of_track.values()) == {0}
