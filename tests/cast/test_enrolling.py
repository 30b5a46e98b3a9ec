"""An enrolment whose face and name plainly disagree asks first. Any other goes through."""

import pytest

from castline.messages import Enrol, Photo
from tests.cast.analyst import Analyst

PEOPLE = "rob", "cy", "di", "ed"


@pytest.fixture
def studio():
    studio = Analyst()
    studio.show(*PEOPLE)
    studio.talk(*PEOPLE, turns=3)
    studio.correct("name", person=studio.person("rob"), name="Robert Example")
    return studio


def test_a_known_face_under_another_name_asks_whether_it_is_they(studio):
    rob, before = studio.person("rob"), len(studio.updates)
    asked = studio.enrol("Bob", "rob")
    assert (asked.refused, asked.person, asked.others) == ("confirm", None, [rob])
    assert studio.updates[before:] == [asked]
    assert "Bob" not in asked.to_json()
    assert "Robert" not in asked.to_json()
    done = studio.enrol("Bob", "rob", person=rob)
    assert (done.person, studio.card(rob).name, studio.card(rob).watched) == (rob, "Robert Example", True)
    studio.show("rob")
    assert [each.person for each in studio.of_type("spotted")] == [rob]
    studio.undo(done)
    assert (studio.card(rob).name, studio.card(rob).watched) == ("Robert Example", False)


def test_force_makes_a_look_alike_someone_else(studio):
    twin = studio.enrol("Ron Example", "rob", force=True).person
    assert (studio.card(twin).name, studio.card(studio.person("rob")).name) == ("Ron Example", "Robert Example")
    assert studio.enrol("Ron Example", "rob").person == twin


def test_someone_who_has_not_aired_is_known_by_their_photo(studio):
    zed = studio.enrol("Zed", "zed").person
    assert studio.enrol("Zee", "zed").others == studio.enrol("Zed", "yan").others == [zed]


@pytest.mark.parametrize("face", ["zed", "cy"])
def test_a_stranger_under_a_name_in_use_is_warned_of(studio, face):
    rob, asked = studio.person("rob"), studio.enrol("robert example", face)
    assert (asked.refused, asked.others, studio.card(rob).watched) == ("confirm", [rob], False)
    assert "does not match" in asked.reason
    assert studio.enrol("Robert Example", face, force=True).person == rob
    assert studio.enrol("Robert Example", face).person == rob  # Now it is one of their looks.


def test_what_is_not_clear_goes_through(studio):
    rob = studio.person("rob")
    assert studio.enrol("Ron", "rob+2").refused is None
    assert studio.enrol("Robert Example", "rob+3").person == rob
    blurred = Photo(id="blurred", embedding=studio.face("zed").tolist(), quality=0.4)
    enrol = Enrol(cast="cast", id="e", by="ann", at=0, name="Robert Example", model="made-up", photos=[blurred])
    assert studio.take(enrol).person == rob


def test_a_face_goes_to_the_namesake_whom_it_shows(studio):
    studio.correct("name", person=studio.person("ed"), name="Robert Example")
    assert [studio.enrol("Robert Example", face).person for face in PEOPLE[::3]] == [*map(studio.person, PEOPLE[::3])]


def test_a_chosen_person_must_exist_and_takes_the_name_if_they_have_none(studio):
    assert studio.enrol("Cy", "cy", person="p99").refused == "not_found"
    assert studio.card(studio.enrol("Cy", "zed", person=studio.person("cy")).person).name == "Cy"


def test_before_any_shot_of_a_model_whose_faces_all_lie_close_only_the_same_photo_asks():
    studio = Analyst(common=2.5, noise=0.0)
    assert [studio.enrol(name, name).refused for name in PEOPLE] == [None] * len(PEOPLE)
    assert studio.enrol("Bob", "rob").refused == "confirm"
