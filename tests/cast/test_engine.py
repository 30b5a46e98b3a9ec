import doctest

import numpy as np
import pytest

from castline.cast import Settings, engine
from castline.errors import CastlineError, MessageError
from tests.cast.studio import Studio, tuning


@pytest.fixture
def studio():
    return Studio()


def blurred(studio):
    """Junk faces are all alike, and like nobody."""
    return studio.identity("blur") + studio.random.standard_normal(128) / 128**0.5


def test_the_example_runs():
    assert doctest.testmod(engine) == (0, 4)


def test_people_are_found_without_being_told_how_many(studio):
    studio.show("ada", "ben")
    studio.talk("ada", "ben", "cy")
    assert studio.knows("ada", "ben", "cy")
    assert studio.listed == set(studio.tracks.values())


def test_a_cast_starts_with_started_and_each_shot_ends_with_watched(studio):
    studio.show()
    studio.show("ada")
    assert [update.type for update in studio.updates] == ["started", "watched", "assigned", "listed", "watched"]


def test_the_surer_of_two_faces_takes_the_person(studio):
    studio.talk("ada", "ben")
    lookalike = 0.55 * studio.identity("ada") + 0.85 * studio.identity("sister")
    studio.show("sister", "ada", faces=[lookalike, studio.face("ada")])
    assert studio.knows("ada", "ben", "sister")


def test_a_poor_face_joins_a_person_but_founds_none(studio):
    studio.talk("ada", "ben")
    studio.show("ada", quality=0.1)
    junk = [studio.show(f"junk {number}", quality=0.1, faces=[blurred(studio)])[0] for number in range(100)]
    assert studio.knows("ada", "ben")
    assert set(studio.tracks.values()) == {studio.person("ada"), studio.person("ben"), None}
    assert sum(studio.tracks[track] is not None for track in junk) < 20


def test_a_poor_face_is_placed_once_its_person_is_known(studio):
    [early] = studio.show("ada", quality=0.2)
    assert studio.tracks[early] is None
    studio.talk("ada", "ben")
    assert studio.knows("ada", "ben")


def test_passers_by_and_junk_are_not_listed(studio):
    studio.talk("ada", turns=1)
    studio.show("walker", seconds=0.8)
    studio.show(seconds=120)
    studio.talk("blur", quality=0.35, seconds=0.9)
    assert studio.knows("ada", "walker", "blur")
    assert studio.listed == {studio.person("ada")}


def test_two_halves_merge_when_a_view_between_them_arrives(studio):
    left, right = studio.identity("left"), studio.identity("right")
    studio.talk("ben", "cy")
    for face in [left, right] * 2 + [left + right] * 6:
        studio.show("ada", faces=[face + 0.3 * studio.face("ada")])
    assert studio.knows("ada", "ben", "cy")
    assert studio.of_type("merged")


def test_streams_of_a_cast_share_people_and_may_show_one_at_once(studio):
    for second in range(0, 20, 2):
        for stream in "one", "two":
            studio.show("ada", "ben", at=second, stream=stream)
    assert studio.knows("ada", "ben")
    assert not studio.overridden


def test_an_advert_does_not_take_over_its_actor(studio):
    studio.talk("ada", "ben")
    frames = studio.identity("ada") + 0.8 * studio.identity("make-up")
    for _ in range(2000):
        studio.show("ada", faces=[frames])
    studio.show("other", faces=[studio.identity("make-up") + 1.2 * studio.identity("other")])
    studio.talk("ada", "ben")
    assert studio.knows("ada", "ben", "other")
    assert len(studio.of_type("assigned")) == len(studio.tracks)


def test_people_are_found_again_through_the_graph():
    studio = Studio(dimension=256, noise=0.4, tuning=tuning(search__exact_people=8))
    names = [f"guest {number}" for number in range(200)]
    studio.talk(*names, turns=2)
    assert studio.knows(*names)


@pytest.mark.parametrize(("strictness", "people"), [(0, 1), (1, 2)])
def test_strictness_trades_merges_against_splits(strictness, people):
    studio = Studio(strictness=strictness, noise=0)
    for name in "ada", "sister":
        studio.show(name, faces=[0.8 * studio.identity("family") + studio.identity(name)], model="sface")
    assert len(set(studio.tracks.values())) == people


@pytest.mark.parametrize("setting", [{"strictness": 1.5}, {"strictness": np.nan}, {"retention_days": 0}])
def test_settings_out_of_range_are_refused(setting):
    with pytest.raises(CastlineError, match="choose a value"):
        Settings(**setting)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda studio: studio.shot("ada", model="other"), "model 'made-up'.*another cast name"),
        (lambda studio: studio.shot("ada", faces=[np.ones(3)]), "dimension 128, not 3"),
        (lambda studio: Studio().shot("ada", at=9), "track id 't0' is taken"),
        (lambda studio: studio.shot("ada").model_copy(update={"cast": "other"}), "one engine each"),
    ],
)
def test_a_refused_shot_changes_nothing(studio, change, message):
    studio.show("ada")
    studio.engine.checkpoint()
    with pytest.raises(MessageError, match=message):
        studio.send(change(studio))
    assert studio.engine.checkpoint() == {}
    studio.show("ada")


def test_times_that_start_again_in_each_shot_are_refused_before_they_pile_up():
    studio = Studio(tuning=tuning(crowds__most_on_screen=5))
    studio.talk("ada", at=0)
    with pytest.raises(MessageError, match="stream's own clock"):
        studio.show("ada", at=0)


def test_a_checkpoint_follows_the_change_and_not_the_size_of_the_cast(studio):
    studio.talk(*map(str, range(400)), turns=1)
    whole = studio.engine.checkpoint()
    studio.show()
    assert len(whole) > 1000
    assert len(studio.engine.checkpoint()) == 3


@pytest.mark.parametrize(("seconds", "still", "is_listed"), [(8, None, True), (4, None, False), (8, True, False)])
def test_a_poor_face_that_stays_is_listed_unless_it_is_a_picture(studio, seconds, still, is_listed):
    studio.talk("ada", "ben")
    [track] = studio.show("reporter", quality=0.25, seconds=seconds, each={"still": still})
    assert (studio.tracks[track] in studio.listed - {studio.person("ada"), studio.person("ben")}) == is_listed


def test_a_plain_match_is_surer_than_a_face_between_two_people(studio):
    studio.talk("ada", "ben", "cy")
    between = studio.identity("ada") + 0.9 * studio.identity("ben") + studio.identity("blur")
    tracks = studio.show("ada") + studio.show("someone", faces=[between], quality=0.5)
    plain, doubtful = ([u.confidence for u in studio.of_type("assigned") if u.track == track][-1] for track in tracks)
    assert doubtful < 0.9 <= plain < 1
