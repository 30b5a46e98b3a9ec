import pytest

from castline.tuning import Tuning
from tests.cast.studio import Studio


@pytest.fixture
def studio():
    studio = Studio()
    studio.talk("ada", "ben")
    return studio


def fill_the_window(studio):
    studio.talk("cy", "dee", turns=Tuning().windows.appearances)


def test_the_pieces_of_a_long_shot_are_one_appearance(studio):
    pieces = studio.show("ada")
    for _ in range(3 * Tuning().windows.pieces):
        pieces += studio.show("ada", continues=pieces[-1:])
    assert {studio.appearances[piece] for piece in pieces} == {pieces[0]}
    assert studio.knows("ada", "ben")


def test_a_must_link_carries_a_face_that_could_not_be_placed_alone(studio):
    [piece] = studio.show("ada", quality=0.1, faces=[studio.face("back of the head")], continues=studio.show("ada"))
    assert studio.tracks[piece] == studio.person("ada")


def test_a_link_waits_for_its_track(studio):
    first = studio.shot("ada")
    [second] = studio.show("ada", quality=0.1, faces=[studio.face("blur")], continues=[first.tracks[0].id])
    assert studio.tracks[second] is None
    studio.send(first)
    assert studio.knows("ada", "ben")


def test_a_link_does_not_wait_for_ever(studio):
    first = studio.shot("ada")
    [second] = studio.show("blur", quality=0.1, continues=[first.tracks[0].id])
    for _ in range(5):
        studio.show(seconds=3600)
    studio.send(first)
    assert studio.tracks[second] is None


def test_a_tracker_that_switches_faces_fuses_nobody(studio):
    piece = studio.show("ada")
    for name in "ada", "ben", "ben":
        piece = studio.show(name, continues=piece)
    studio.talk("ada", "ben")
    assert studio.knows("ada", "ben")
    assert studio.reasons() == [("must_link", "different_faces")]


def test_a_face_that_a_wrong_link_misplaced_does_not_keep_a_person_in_halves(studio):
    [misplaced] = studio.show("blur", quality=0.2, continues=studio.show("ada"))
    side = studio.identity("side archive")
    [beside] = studio.show("ada", at=studio.time - 1, seconds=1, faces=[0.8 * studio.face("ada") + side])
    fill_the_window(studio)
    assert studio.tracks[beside] != studio.tracks["t0"]
    for _ in range(40):
        studio.show("ada", faces=[0.8 * studio.face("ada") + side])
        studio.talk("ada", "ben", turns=1)
    assert studio.tracks[beside] == studio.tracks["t0"] != studio.tracks[misplaced]
    assert not studio.overridden


def test_a_listed_must_link_outranks_overlap(studio):
    studio.show("ada", at=studio.time + 1, continues=studio.show("ada", seconds=4, at=studio.time))
    assert studio.knows("ada", "ben")
    assert studio.reasons() == [("cannot_link", "conflict")]


def test_a_listed_cannot_link_parts_two_tracks_of_one_person():
    studio = Studio()
    studio.show("ben")
    [first], [second] = studio.show("ada"), studio.show("ada")
    studio.show(cannot_link=[(first, second)])
    assert studio.tracks[first] != studio.tracks[second]


def test_a_wrong_listed_cannot_link_does_not_keep_a_person_in_halves():
    studio = Studio()
    studio.show("ben")
    studio.show(cannot_link=[(*studio.show("ada"), *studio.show("ada"))])
    studio.talk("ada", "ben", turns=20)
    assert studio.knows("ada", "ben")
    assert studio.reasons() == [("cannot_link", "same_face")]


@pytest.mark.parametrize("pictures", [2, 6])
def test_a_monitor_wall_founds_no_twin(studio, pictures):
    pieces = []
    for _ in range(5):
        pieces = studio.show(*["ada"] * pictures, continues=pieces)
    studio.talk("ada", "ben")
    assert studio.knows("ada", "ben")
    assert set(studio.reasons()) == {("cannot_link", "same_face")}


@pytest.mark.parametrize(("seconds", "is_listed"), [(1.0, False), (2.0, True)])
def test_a_picture_shown_three_times_is_listed_no_sooner(studio, seconds, is_listed):
    studio.talk("ada", "ben")
    face = studio.face("walker")
    studio.show(*["walker"] * 3, faces=[face] * 3, seconds=seconds)
    assert (studio.person("walker") in studio.listed) == is_listed


def test_siblings_who_were_on_screen_together_stay_two_people(studio):
    def sibling(name):
        return studio.identity("family") + studio.face(name)

    studio.show("eve", "fay", faces=[sibling("eve"), sibling("fay")])
    for _ in range(2):
        for name in ["eve", "fay"] * 10:
            studio.show(name, faces=[sibling(name)])
        fill_the_window(studio)
    assert studio.knows("eve", "fay")
    assert not studio.overridden


def test_a_late_shot_keeps_its_cannot_links_to_retired_tracks(studio):
    fill_the_window(studio)
    [late] = studio.show("other", at=0, quality=0.5, faces=[studio.face("ada")])
    fill_the_window(studio)
    assert studio.tracks[late] != studio.person("ada")
    assert not studio.overridden
