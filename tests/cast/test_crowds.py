"""Shots with many tracks at once: the limit on them, and that their cost follows the tracks and not the pairs."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.cast import Engine, Settings
from castline.errors import MessageError
from castline.messages import Shot, Track
from tests.cast.analyst import Analyst
from tests.cast.studio import Reader, Studio, tuning
from tests.cast.test_invariants import applied, links_of, unruly

GUESTS = [f"guest {number}" for number in range(1000)]


@pytest.fixture
def studio():
    studio = Studio(noise=0.4)
    studio.talk("ada", "ben")
    studio.engine.checkpoint()
    return studio


def stored_bytes(studio):
    return sum(len(record or b"") for record in studio.engine.checkpoint().values())


def shot_of(name, spans):
    tracks = [Track(id=f"{name}-{n}", start=a, end=b, embedding=[1, n]) for n, (a, b) in enumerate(spans)]
    return Shot(stream="cast", id=str(name), start=0, end=10_000, model="made-up", tracks=tracks)


def on_screen(spans, instant):
    inside = sum(start < instant < end for start, end in spans)
    still = spans.count((instant, instant)) if inside else 0
    return max(sum(start <= instant < end for start, end in spans), inside + still)


SPANS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3)).map(lambda s: (s[0], sum(s))), min_size=1, max_size=6)


@settings(max_examples=100)
@given(st.lists(SPANS, max_size=5))
def test_a_shot_is_refused_exactly_when_too_many_would_be_on_screen(shots):
    engine, taken = Engine("cast", Settings(tuning=tuning(crowds__most_on_screen=4))), []
    for number, spans in enumerate(shots):
        if max(on_screen(taken + spans, instant) for instant in range(10)) <= 4:
            engine.handle(shot_of(number, spans))
            taken += spans
            continue
        engine.checkpoint()
        with pytest.raises(MessageError, match="over the limit of 4; give times on the stream's own clock"):
            engine.handle(shot_of(number, spans))
        assert engine.checkpoint() == {}


@pytest.mark.parametrize("decoy", [[], [(0, 0)], [(90, 99)]])
def test_the_third_full_shot_over_one_span_is_refused(decoy):
    engine, spans = Engine("cast"), decoy + [(0, 2)] * (500 - len(decoy))
    for number in range(2):
        engine.handle(shot_of(number, spans))
    with pytest.raises(MessageError, match="on screen"):
        engine.handle(shot_of(2, spans))


def test_long_tracks_over_thousands_of_short_ones_are_taken_without_their_pairs(studio):
    for second in range(1100):
        studio.show("ada", "ben", at=100 + second, seconds=1)
    studio.engine.checkpoint()
    studio.show(*GUESTS[:30], at=100, seconds=1100)
    assert stored_bytes(studio) < 200_000
    assert studio.knows("ada", "ben", *GUESTS[:30])


@pytest.mark.parametrize("name", ["ada", "newcomer"])
def test_one_face_many_times_is_one_person_and_two_updates_a_track(studio, name):
    for _ in range(2):
        before = len(studio.updates)
        studio.show(*[name] * 500, at=50)
        assert len(studio.updates) - before <= 1002
        assert stored_bytes(studio) < 100_000
    studio.time = 52
    studio.talk(name, "ben")
    assert studio.knows(*{name, "ada", "ben"})
    assert studio.reasons() == [("cannot_link", "same_face")] * 999


def test_many_faces_are_many_people_and_are_known_again(studio):
    for names in GUESTS[:500], GUESTS[500:]:
        studio.show(*names, at=50)
        assert stored_bytes(studio) < 500 * 2500  # Each has their faces, and the portrait that was last sent.
    studio.time = 52
    studio.talk(*GUESTS[::10], turns=1)
    assert studio.knows(*GUESTS)
    assert not studio.overridden


def test_a_first_crowd_under_a_model_that_keeps_everyone_close_is_not_one_person():
    studio = Studio(common=2)
    studio.show(*GUESTS[:100])
    assert studio.knows(*GUESTS[:100])


def test_siblings_from_a_crowd_stay_two_people(studio):
    def sibling(name):
        return studio.identity("family") + studio.face(name)

    studio.show("eve", "fay", *GUESTS[:40], faces=[sibling("eve"), sibling("fay"), *map(studio.face, GUESTS[:40])])
    for name in ["eve", "fay"] * 30:
        studio.show(name, faces=[sibling(name)])
    assert studio.knows("eve", "fay")
    assert not studio.overridden


def test_a_person_whom_a_crowd_left_in_halves_is_mended():
    studio = Studio()
    studio.talk("ada", "ben")
    first, second, *_ = studio.show("cy", "cy", *GUESTS[:40])
    assert studio.tracks[first] != studio.tracks[second]
    studio.talk("cy", "ben", turns=30)
    assert studio.knows("cy", "ben")
    assert studio.overridden == {("cannot_link", frozenset((first, second)))}


def test_an_analyst_must_confirm_a_merge_of_two_from_a_crowd():
    analyst = Analyst()
    analyst.show(*GUESTS[:40])
    pair = {"person": analyst.person(GUESTS[0]), "into": analyst.person(GUESTS[1])}
    assert analyst.correct("merge", **pair).refused == "confirm"
    analyst.undo(analyst.correct("merge", force=True, **pair))
    assert analyst.knows(*GUESTS[:40])


def test_a_face_that_an_analyst_moves_does_not_go_to_someone_beside_it_in_a_crowd():
    analyst = Analyst(noise=0.4)
    analyst.talk("ada", "ben")
    moved, *_ = analyst.show("ada", "ada~sister", *GUESTS[:40])
    assert not analyst.correct("not_this_person", person=analyst.person("ada"), appearances=[moved]).refused
    assert analyst.tracks[moved] != analyst.person("ada~sister")


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.integers(1, 3), st.sampled_from([2, 64]))
def test_among_crowds_each_broken_link_has_its_update_and_a_restart_changes_nothing(seed, crowd, max_spans):
    small = Settings(tuning=tuning(crowds__on_screen=crowd, crowds__spans=max_spans, windows__appearances=12))
    shots, engine, restored, reader, saved = unruly(seed), Engine("cast", small), Engine("cast", small), Reader(), {}
    for sent, shot in enumerate(shots, 1):
        reader.read(updates := engine.handle(shot))
        assert restored.handle(shot) == updates
        assert reader.tracks == engine.assignments()
        if sent % 10 == 0:
            restored = Engine("cast", small, saved := applied(saved, restored.checkpoint()))
            assert_links_hold(reader, shots[:sent])


def assert_links_hold(reader, shots):
    links, listed = links_of(shots), {frozenset(pair) for shot in shots for pair in shot.cannot_link}
    named_first = {update.tracks[0] for update in reader.of_type("overridden") if update.link == "cannot_link"}
    assert all(pair in links[kind] for kind, pair in reader.overridden)
    for pair in map(frozenset, combinations(reader.tracks, 2)):
        first, second = (reader.tracks[track] for track in pair)
        if pair in links["must_link"] and first != second:
            assert ("must_link", pair) in reader.overridden
        if pair in links["cannot_link"] and first and first == second:
            assert ("cannot_link", pair) in reader.overridden or (pair not in listed and pair & named_first)
