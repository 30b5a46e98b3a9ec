import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from castline.cast import Engine, Settings
from castline.errors import MessageError
from castline.gateway import NotFoundError
from castline.messages import Rename
from tests.cast.analyst import Analyst
from tests.cast.studio import tuning
from tests.cast.test_invariants import links_of, unruly

OTHERS = "cy", "di", "ed"


@pytest.fixture
def studio():
    studio = Analyst()
    studio.show(*OTHERS)
    studio.talk(*OTHERS, turns=2)
    return studio


@pytest.fixture
def confused(studio):
    """Two look-alikes, whom the engine takes for one."""
    studio.talk("ada", "ada", "ada~2")
    assert studio.person("ada") == studio.person("ada~2")
    return studio


def go_on(studio, *names):
    """Through a restart and many re-partitions."""
    studio.restart()
    studio.talk(*names, *OTHERS, turns=12)


def test_a_name_lists_a_passer_by_and_keeps_them_past_the_retention():
    studio = Analyst(retention_days=0.001)
    studio.show("ada", "bo", seconds=0.5)
    ada, bo = studio.person("ada"), studio.person("bo")
    studio.correct("name", person=ada, name="  Ada Example ")
    assert (studio.listed, studio.card(ada).name) == ({ada}, "Ada Example")
    studio.restart()
    studio.talk("cy", turns=120)
    assert studio.gone == {bo}
    studio.show("ada")
    assert studio.person("ada") == ada


@pytest.mark.parametrize(("names", "merges"), [((None, None), True), (("Ada", None), True), (("Ada", "Eve"), False)])
def test_two_differently_named_people_never_merge_by_themselves(studio, names, merges):
    """Two halves start too far apart, and each then drifts to the face between them."""
    between = studio.identity("ada") + studio.identity("eve")
    studio.talk("ada", "eve", turns=2)
    people = studio.person("ada"), studio.person("eve")
    for person, name in zip(people, names, strict=True):
        studio.correct("name", person=person, name=name)
    for step in range(1, 40):
        for name in "ada", "eve":
            studio.show(f"{name}?", faces=[studio.face(name) + step / 6 * between])
    assert (studio.person("ada") == studio.person("eve")) == merges
    assert studio.card(people[0]).name == names[0]


def test_a_merge_sticks_and_its_undo_brings_back_both_people(studio):
    studio.talk("ada", "ada", "ada", "eve")
    ada, eve = studio.person("ada"), studio.person("eve")
    studio.correct("name", person=eve, name="Eve")
    merge = studio.correct("merge", person=eve, into=ada)
    assert (studio.card(eve).id, studio.card(ada).name, studio.card(ada).screen_time) == (ada, "Eve", 40)
    go_on(studio)
    [again] = studio.undo(merge).others
    assert (studio.person("ada"), studio.person("eve")) == (ada, again)
    assert [(studio.card(p).name, studio.card(p).screen_time) for p in (ada, again)] == [(None, 30), ("Eve", 10)]
    go_on(studio, "ada", "eve")
    assert studio.knows("ada", "eve", *OTHERS)
    assert studio.undo(merge).refused == "impossible"


def test_an_undone_merge_gives_back_the_old_id_and_what_was_said_under_it(studio):
    studio.talk("ada", "eve", "flo")
    ada, eve, flo = map(studio.person, ["ada", "eve", "flo"])
    studio.correct("name", person=ada, name="Ada")
    naming = studio.correct("name", person=eve, name="Eve")
    studio.correct("distinct", person=flo, other=eve)
    [again] = studio.undo(studio.correct("merge", person=eve, into=ada, force=True)).others
    assert (studio.card(eve).id, studio.card(eve).name) == (again, "Eve")
    studio.undo(naming)
    assert (studio.card(ada).name, studio.card(again).name) == ("Ada", None)
    assert [studio.correct("merge", person=flo, into=each).refused for each in (eve, ada)] == ["confirm", None]


def test_photos_of_two_people_enrol_nobody(studio):
    assert studio.enrol("Mixed", "cy", "di").refused == "impossible"
    assert studio.enrol("Cy", "cy", "cy").person == studio.person("cy")


def test_an_empty_choice_of_appearances_is_not_the_whole_person(studio):
    with pytest.raises(ValidationError):
        studio.correct("not_a_face", person=studio.person("cy"), appearances=[])


def test_after_a_merge_the_smaller_halfs_next_faces_join_it_too(studio):
    studio.talk("ada", turns=40)
    studio.talk("eve", turns=3)
    studio.correct("merge", person=studio.person("eve"), into=studio.person("ada"))
    go_on(studio, "eve")
    assert studio.person("eve") == studio.person("ada")


def test_merging_people_who_shared_the_screen_asks_first(studio):
    cy, di, before = studio.person("cy"), studio.person("di"), dict(studio.tracks)
    refused = studio.correct("merge", person=cy, into=di)
    assert (refused.refused, studio.tracks) == ("confirm", before)
    assert "on screen together" in refused.reason
    merge = studio.correct("merge", person=cy, into=di, force=True)
    assert (studio.person("cy"), studio.reasons()) == (di, [("cannot_link", "analyst")])
    assert studio.card(di).screen_time == 10, "the seconds that they shared count once"
    [again] = studio.undo(merge).others
    assert "on screen together" in studio.correct("merge", person=again, into=di).reason


@pytest.mark.parametrize("horizon", [50_000, 8])
def test_a_split_teaches_the_engine_two_look_alikes(confused, horizon):
    confused.restart(tuning=tuning(memory__horizon=horizon))
    studio, ada = confused, confused.person("ada")
    studio.talk(*OTHERS)
    split = studio.correct("split", person=ada, appearances=studio.tracks_of("ada~2"))
    assert [studio.person("ada"), studio.person("ada~2")] == [ada, *split.others]
    go_on(studio, "ada", "ada~2")
    assert studio.knows("ada", "ada~2", *OTHERS)
    assert studio.duplicates() == []


def test_undoing_a_split_leaves_one_person(confused):
    ada = confused.person("ada")
    confused.undo(confused.correct("split", person=ada, appearances=confused.tracks_of("ada~2")))
    assert (confused.person("ada~2"), confused.card(ada).appearances, len(confused.listed)) == (ada, 15, 4)


def test_a_split_takes_all_pieces_and_those_still_to_come(confused):
    pieces = confused.show("ada~2")
    pieces += confused.show("ada~2", continues=pieces)
    [new] = confused.correct("split", person=confused.person("ada"), appearances=pieces[:1]).others
    pieces += confused.show("ada~2", continues=pieces[-1:])
    assert {confused.tracks[piece] for piece in pieces} == {new}
    assert (confused.card(new).appearances, confused.card(new).screen_time) == (1, 6)


def test_not_this_person_finds_the_right_one_and_can_be_undone(studio):
    studio.talk("ada", "eve")
    ada, eve = studio.person("ada"), studio.person("eve")
    [wrong] = studio.show("eve", faces=[studio.face("eve") + 1.3 * studio.face("ada")])
    assert studio.tracks[wrong] == ada
    done = studio.correct("not_this_person", person=ada, appearances=[wrong])
    go_on(studio, "ada", "eve")
    assert (studio.tracks[wrong], done.others) == (eve, [eve])
    studio.undo(done)
    assert studio.tracks[wrong] == ada
    assert studio.correct("merge", person=ada, into=eve).refused is None


def test_a_moved_appearance_takes_its_cannot_links_along(confused):
    ada = confused.person("ada")
    confused.talk("eve")
    [double, _] = confused.show("ada~2", "eve")
    [new] = confused.correct("split", person=ada, appearances=[double]).others
    eve = confused.person("eve")
    assert confused.correct("merge", person=new, into=eve).refused == "confirm"
    assert confused.correct("merge", person=ada, into=eve).refused is None


@pytest.mark.parametrize("action", ["hide", "not_a_face"])
def test_whoever_is_hidden_or_junk_stays_off_the_list_until_that_is_undone(studio, action):
    studio.talk("logo")
    done = studio.correct(action, person=(logo := studio.person("logo")))
    go_on(studio, "logo")
    assert studio.person("logo") == logo not in studio.listed
    studio.undo(done)
    assert logo in studio.listed


def test_junk_can_be_taken_out_of_a_person(confused):
    ada = confused.person("ada")
    done = confused.correct("not_a_face", person=ada, appearances=confused.tracks_of("ada~2"))
    go_on(confused, "ada", "ada~2")
    assert confused.card(confused.person("ada~2")).not_a_face
    assert confused.listed & {ada, *done.others} == {ada}


def test_likely_duplicates_are_offered_until_they_are_told_apart():
    studio = Analyst(strictness=1)
    studio.talk("ada", "ada+2", *OTHERS, "flo")
    pair = studio.person("ada"), studio.person("ada+2")
    assert studio.duplicates() == [set(pair)]
    done = studio.correct("distinct", person=pair[0], other=pair[1])
    assert studio.duplicates() == []
    assert "told apart" in studio.correct("merge", person=pair[0], into=pair[1]).reason
    studio.undo(done)
    assert studio.duplicates() == [set(pair)]


def test_someone_enrolled_before_any_shot_is_spotted_each_time_they_come_on_air():
    studio = Analyst()
    ada = studio.enrol("Ada", "ada").person
    assert (studio.card(ada).watched, studio.card(ada).first_seen, studio.listed) == (True, None, set())
    studio.talk(*OTHERS)
    studio.talk("ada", "cy")
    go_on(studio)
    studio.talk("ada")
    assert (studio.person("ada"), studio.card(ada).name, ada in studio.listed) == (ada, "Ada", True)
    assert [each.track for each in studio.of_type("spotted")] == studio.tracks_of("ada")[::5]


def test_enrolling_someone_who_was_on_air_names_them_and_can_be_undone(studio):
    known, stranger = studio.enrol("Cy", "cy"), studio.enrol("Zed", "zed")
    assert known.person == studio.person("cy") != stranger.person
    assert studio.enrol("zed ", "zed~2").person == stranger.person
    studio.undo(known)
    assert (studio.card(known.person).name, studio.card(known.person).watched) == (None, False)
    studio.undo(never_seen := studio.enrol("Yan", "yan"))
    assert never_seen.person in studio.gone


def test_a_repeated_correction_changes_nothing_and_a_wrong_one_says_why(studio):
    cy = studio.person("cy")
    studio.correct("name", person=cy, name="Cy")
    rename = studio.messages[-1]
    studio.restart()
    assert studio.take(rename) is None
    assert studio.take(rename.model_copy(update={"id": "other", "person": "p99"})).refused == "not_found"
    assert studio.correct("merge", person=cy, into=cy).refused == "impossible"
    assert studio.correct("split", person=cy, appearances=studio.tracks_of("cy")).refused == "impossible"
    with pytest.raises(MessageError, match="there is no cast 'new'"):
        Engine("new").handle(Rename(cast="new", id="c", by="ann", at=0, person="p1"))


def test_an_erased_person_leaves_no_name_in_the_state_and_returns_as_someone_new(studio):
    cy, di = studio.person("cy"), studio.person("di")
    studio.correct("name", person=di, name="Secret Name")
    studio.correct("name", person=di, name="Di")
    studio.correct("name", person=cy, name="Secret Nmae")
    studio.correct("name", person=cy, name="secret name")
    studio.correct("erase", person=cy)
    assert b"secret" not in b"".join(studio.saved.values()).lower()
    secrets = [each.seq for each in studio.of_type("named") if each.name != "Di"]
    assert [seq for each in studio.of_type("erased") for seq in each.redacted] == secrets
    [back] = studio.show("cy")
    assert studio.tracks[back] not in (cy, None)


def meddle(studio, chance):
    """Any correction, sensible or not."""
    people = sorted({*studio.tracks.values()} - {None})
    done = studio.of_type("corrected")
    if not people or chance.random() < 0.1:
        return studio.enrol(chance.choice("AB"), chance.choice("abz"))
    if done and chance.random() < 0.3:
        return studio.undo(chance.choice(done[-4:]))
    person, other = chance.choice(people), chance.choice(people)
    shown = studio.appearances_of(person)
    some = {"appearances": chance.sample(shown, chance.randint(1, len(shown)))}
    choices = [
        ("name", {"name": chance.choice(["A", "B", None])}),
        ("merge", {"into": other, "force": chance.random() < 0.7}),
        ("distinct", {"other": other}),
        *((action, some) for action in ("split", "not_this_person", "not_a_face")),
        (chance.choice(["hide", "watch", "not_a_face", "erase"]), {}),
    ]
    action, fields = chance.choice(choices)
    return studio.correct(action, person=person, **fields)


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([20, 50_000]))
def test_any_corrections_keep_the_links_the_view_and_a_restore_true(seed, horizon):
    chance, shots = random.Random(seed), unruly(seed, 50)
    dimension = max(len(track.embedding) for shot in shots for track in shot.tracks)
    small = tuning(windows__appearances=12, memory__horizon=horizon)
    studio = Analyst(dimension=dimension, tuning=small)
    for shot in shots:
        studio.send(shot)
        while chance.random() < 0.3:
            with suppress(NotFoundError):
                meddle(studio, chance)
            studio.restart()
        assert studio.engine.assignments().items() <= studio.tracks.items()
    unbroken = Engine("cast", Settings(tuning=small))
    assert [update for message in studio.messages for update in unbroken.handle(message)] == studio.updates
    cards = studio.archive.people("cast", unlisted=True).people
    assert {card.id for card in cards} == {*studio.tracks.values()} - {None}
    for kind, pairs in links_of(shots).items() if horizon > 20 else ():
        for pair in pairs:
            if pair <= studio.tracks.keys() and (kind, pair) not in studio.overridden:
                first, second = (studio.tracks[track] for track in pair)
                assert first == second if kind == "must_link" else first != second or first is None, (kind, pair)
