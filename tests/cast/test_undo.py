"""An undo in a cast, case by case. `test_undo_property` tries the cases that nobody has thought of."""

import pytest

from castline.archive.queries import airtime, trail
from castline.messages.api import Range
from tests.cast.analyst import Analyst
from tests.cast.studio import tuning

OTHERS = "cy", "di", "ed"


@pytest.fixture
def studio():
    studio = Analyst()
    studio.talk("ada", "eve", *OTHERS, turns=3)
    return studio


@pytest.fixture
def confused():
    """Ada has a look-alike, `ada~2`, whom the engine takes for her."""
    studio = Analyst()
    studio.show(*OTHERS)
    studio.talk(*OTHERS, turns=2)
    studio.talk("ada", "ada", "ada~2")
    assert studio.person("ada") == studio.person("ada~2")
    return studio


def entries(studio):
    with studio.archive.reading("cast") as reading:
        return trail.trail(reading, 0, 100).corrections


def split_off_the_look_alike(studio):
    return studio.correct("split", person=studio.person("ada"), appearances=studio.tracks_of("ada~2"))


# Merges


@pytest.mark.parametrize(
    "memory", [{}, {"windows__appearances": 12, "memory__horizon": 8}], ids=["in the window", "long forgotten"]
)
def test_what_aired_since_a_merge_goes_back_to_whom_it_shows(studio, memory):
    studio.restart(tuning=tuning(**memory))
    ada, eve = studio.person("ada"), studio.person("eve")
    merge = studio.correct("merge", person=eve, into=ada)
    studio.talk("eve", "ada", turns=23, seconds=8)
    studio.talk(*OTHERS)
    assert studio.person("eve") == ada
    studio.restart()
    [again] = studio.undo(merge).others
    studio.talk("eve", "ada", turns=1)
    assert (studio.person("ada"), studio.person("eve")) == (ada, again)
    assert [studio.card(each).appearances for each in (ada, again)] == [27, 27]


def test_so_does_what_airs_while_the_undo_is_on_its_way(studio):
    merge = studio.correct("merge", person=studio.person("eve"), into=studio.person("ada"))
    [undo] = studio.compose("undo", correction=merge.correction)
    studio.talk("eve", "ada", turns=2)
    studio.take(undo)
    assert studio.knows("ada", "eve")


def test_a_long_shot_that_runs_through_a_merge_and_its_undo_stays_whole(studio):
    piece = studio.show("eve")
    merge = studio.correct("merge", person=studio.person("eve"), into=studio.person("ada"))
    piece = studio.show("eve", continues=piece)
    [undo] = studio.compose("undo", correction=merge.correction)
    piece = studio.show("eve", continues=piece)
    [again] = studio.take(undo).others
    studio.show("eve", continues=piece)
    assert (studio.person("eve"), studio.card(again).appearances) == (again, 4)


def test_a_long_shot_that_began_after_the_merge_goes_back_whole(studio):
    merge = studio.correct("merge", person=studio.person("eve"), into=studio.person("ada"))
    piece = studio.show("eve", continues=studio.show("eve"))
    studio.undo(merge)
    studio.show("eve", continues=piece)
    assert studio.knows("ada", "eve")


def test_the_first_of_two_merges_into_one_person_can_be_undone_alone(studio):
    ada, eve, cy = map(studio.person, ["ada", "eve", "cy"])
    first, _ = (studio.correct("merge", person=each, into=ada) for each in (eve, cy))
    studio.talk("ada", "eve", "cy", turns=3)
    [again] = studio.undo(first).others
    assert list(map(studio.person, ["ada", "eve", "cy"])) == [ada, again, ada]


def test_an_undone_merge_is_offered_again_and_does_not_count_as_telling_apart():
    studio = Analyst(strictness=1)
    studio.talk("ada", "ada+2", *OTHERS, "flo")
    ada = studio.person("ada")
    merge = studio.correct("merge", person=studio.person("ada+2"), into=ada)
    assert studio.duplicates() == []
    [again] = studio.undo(merge).others
    assert studio.duplicates() == [{ada, again}]
    assert studio.correct("merge", person=again, into=ada).refused is None


# Names


def test_the_first_of_two_namings_can_be_undone_only_after_the_second(studio):
    ada = studio.person("ada")
    first, second = (studio.correct("name", person=ada, name=name) for name in ("Ada", "Adah"))
    assert f"first undo the later naming of {ada} (correction {second.correction})" in studio.undo(first).reason
    assert studio.card(ada).name == "Adah"
    studio.undo(second)
    assert studio.card(ada).name == "Ada"
    studio.undo(first)
    assert studio.card(ada).name is None


@pytest.mark.parametrize("heirs_name", ["Ada", None])
def test_the_naming_of_someone_who_was_merged_away_can_be_undone_only_after_the_merge(studio, heirs_name):
    ada, eve = studio.person("ada"), studio.person("eve")
    studio.correct("name", person=ada, name=heirs_name)
    naming = studio.correct("name", person=eve, name="Eve")
    merge = studio.correct("merge", person=eve, into=ada, force=True)
    assert f"(correction {merge.correction})" in studio.undo(naming).reason
    assert studio.card(ada).name == (heirs_name or "Eve")
    studio.undo(merge)
    studio.undo(naming)
    assert (studio.card(ada).name, studio.card(eve).name) == (heirs_name, None)


def test_a_name_given_after_a_merge_outlasts_its_undo(studio):
    ada, eve = studio.person("ada"), studio.person("eve")
    studio.correct("name", person=eve, name="Eve")
    merge = studio.correct("merge", person=eve, into=ada)
    naming = studio.correct("name", person=ada, name="Ada")
    studio.undo(merge)
    assert (studio.card(ada).name, studio.card(eve).name) == ("Ada", "Eve")
    studio.undo(naming)
    assert (studio.card(ada).name, studio.card(eve).name) == (None, "Eve")


# Moves


def test_what_was_said_of_a_split_off_person_goes_with_them(confused):
    before = confused.card(ada := confused.person("ada"))
    split = split_off_the_look_alike(confused)
    [new] = split.others
    said = confused.correct("name", person=new, name="Twin"), confused.correct("watch", person=new)
    assert confused.undo(split).lapsed == [each.correction for each in said]
    assert confused.card(ada).model_dump(exclude={"version"}) == before.model_dump(exclude={"version"})
    assert [each.undone for each in entries(confused)] == [False, True, True, True]
    confused.talk("ada", turns=1, at=1000)
    assert confused.of_type("spotted") == []


def test_what_a_split_off_person_has_gained_since_goes_back_too(confused):
    ada, split = confused.person("ada"), split_off_the_look_alike(confused)
    confused.talk("ada~2", turns=3)
    assert confused.person("ada~2") != ada
    confused.undo(split)
    assert (confused.person("ada~2"), len(confused.listed)) == (ada, 4)


def test_a_split_off_person_who_airs_while_the_undo_is_on_its_way_goes_all_the_same(confused):
    ada, split = confused.person("ada"), split_off_the_look_alike(confused)
    [undo] = confused.compose("undo", correction=split.correction)
    confused.show("ada~2")
    confused.take(undo)
    assert confused.person("ada~2") == ada


def test_appearances_go_to_the_chosen_person_however_unlike_and_only_they_come_back(studio):
    ada, eve, [moved, *_] = studio.person("ada"), studio.person("eve"), studio.tracks_of("ada")
    move = studio.correct("not_this_person", person=ada, appearances=[moved], to=eve)
    assert (move.others, studio.tracks[moved]) == ([eve], eve)
    studio.talk("eve", turns=2)
    studio.undo(move)
    assert (studio.person("ada"), studio.person("eve")) == (ada, eve)
    assert studio.correct("not_this_person", person=ada, appearances=[moved], to=ada).refused == "impossible"


def test_a_move_waits_for_the_undo_of_a_later_move_of_the_same_appearances(studio):
    ada, eve, cy = map(studio.person, ["ada", "eve", "cy"])
    moved = studio.tracks_of("ada")[:1]
    first = studio.correct("not_this_person", person=ada, appearances=moved, to=eve)
    second = studio.correct("not_this_person", person=eve, appearances=moved, to=cy)
    assert f"(correction {second.correction})" in studio.undo(first).reason
    assert [studio.undo(each).refused for each in (second, first)] == [None, None]
    assert studio.knows("ada", "eve", "cy")


@pytest.mark.parametrize("horizon", [50_000, 4])
@pytest.mark.parametrize("action", ["merge", "split", "not_this_person"])
def test_appearances_come_back_as_doubtful_as_they_were(studio, action, horizon):
    def confidences():
        with studio.archive.reading("cast") as reading:
            return {each.id: each.confidence for each in airtime.appearances(reading, ada, Range(), 0, 99).appearances}

    studio.restart(tuning=tuning(memory__horizon=horizon, windows__appearances=12))
    studio.talk(*OTHERS, turns=8)
    ada, eve = studio.person("ada"), studio.person("eve")
    before, some = confidences(), {"appearances": studio.tracks_of("ada")[:2]}
    fields = {"merge": {"into": eve}, "split": some, "not_this_person": some | {"to": eve}}[action]
    studio.undo(studio.correct(action, person=ada, **fields))
    assert confidences() == before
    assert max(before.values()) < 1


# Junk, and double clicks


@pytest.mark.parametrize("whole", [True, False])
def test_junk_can_be_made_a_face_again_without_an_undo(confused, whole):
    some = {} if whole else {"appearances": confused.tracks_of("ada~2")}
    confused.correct("not_a_face", person=confused.person("ada"), **some)
    junk = confused.person("ada~2")
    assert junk not in confused.listed
    mending = confused.correct("not_a_face", person=junk, not_a_face=False)
    assert junk in confused.listed
    confused.undo(mending)
    assert junk not in confused.listed


@pytest.mark.parametrize("click", [0, 1], ids=["undo the first", "undo the second"])
@pytest.mark.parametrize("action", ["name", "hide", "watch", "not_a_face", "distinct"])
def test_a_double_click_is_one_correction_that_one_undo_takes_back(studio, action, click):
    def cards():
        return [
            (card.name, card.listed, card.watched, card.appearances)
            for card in map(studio.card, map(studio.person, ["ada", "eve"]))
        ]

    before, ada, eve = cards(), studio.person("ada"), studio.person("eve")
    fields = {"name": {"name": "Eve"}, "distinct": {"other": ada}}.get(action, {})
    clicks = [studio.correct(action, person=eve, **fields) for _ in range(2)]
    assert [each.action for each in entries(studio)] == [action]
    assert studio.undo(clicks[click]).refused is None
    assert cards() == before
    assert studio.correct("merge", person=studio.person("eve"), into=ada).refused is None


def test_a_merge_that_is_asked_for_twice_is_made_once(studio):
    ada, eve = studio.person("ada"), studio.person("eve")
    first, second = (studio.correct("merge", person=eve, into=ada) for _ in range(2))
    assert (second.refused, [each.undoable for each in entries(studio)]) == ("impossible", [False, True])
    studio.undo(first)
    assert studio.knows("ada", "eve")


def test_a_view_from_right_after_a_correction_is_fresh_and_one_from_before_it_is_not(studio):
    def hiding():
        card = studio.card(studio.person("ada"))
        return studio.compose("hide", person=card.id, expect={card.id: card.version})[0]

    outdated = hiding()
    studio.correct("merge", person=studio.person("eve"), into=studio.person("ada"))
    fresh = hiding()
    assert [studio.take(each).refused for each in (outdated, fresh)] == ["impossible", None]
