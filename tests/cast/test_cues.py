"""Clothes and hair, beside the face."""

import zlib

import numpy as np
import pytest

from castline.cast.state import State
from castline.settings import Settings
from tests.cast.analyst import Analyst
from tests.cast.studio import Studio, tuning

CAST = {"ada": "red dress", "ben": "blue shirt", "cy": "green coat"}


def outfit(studio, name):
    """Histograms, as the worker's are: never negative, and a little different in each shot."""
    colours = np.random.default_rng(zlib.crc32(name.encode())).random((2, 64)) ** 4
    clothes, hair = (colours + 0.12 * studio.random.random((2, 64))).tolist()
    return {"clothes": clothes, "hair": hair}


def scene(studio, wearing, turns=6):
    for name, clothes in list(wearing.items()) * turns:
        studio.show(name, each=outfit(studio, clothes))


def turned(studio, name, likeness):
    """A view that the embedder hardly recognises."""
    return likeness * studio.identity(name) + studio.identity(f"{name} turned") * (1 - likeness**2) ** 0.5


@pytest.mark.parametrize(("clothes", "is_joined"), [("red dress", True), ("yellow anorak", False), (None, False)])
def test_a_profile_joins_the_person_whose_clothes_it_wears(clothes, is_joined):
    studio = Studio()
    scene(studio, CAST)
    cues = outfit(studio, clothes) if clothes else None
    [track] = studio.show("profile", faces=[turned(studio, "ada", 0.1)], quality=0.45, each=cues)
    scene(studio, CAST)
    assert (studio.tracks[track] == studio.person("ada")) == is_joined


def test_clothes_from_a_scene_long_past_say_nothing():
    studio = Studio()
    scene(studio, CAST)
    studio.show(seconds=900)
    studio.show("profile", faces=[turned(studio, "ada", 0.1)], quality=0.45, each=outfit(studio, "red dress"))
    assert studio.knows(*CAST, "profile")


def test_two_men_in_dark_suits_stay_two():
    studio = Studio()
    scene(studio, CAST | {"di": "dark suit", "ed": "dark suit"})
    assert studio.knows(*CAST, "di", "ed")


def test_a_teams_kit_comes_to_count_for_nothing():
    studio, team = Studio(), [f"player {number}" for number in range(11)]
    scene(studio, dict.fromkeys(team, "whites"))
    studio.show("substitute", quality=0.45, each=outfit(studio, "whites"))
    assert studio.knows(*team, "substitute")


@pytest.mark.parametrize("quality", [0.9, 0.6])
def test_a_change_of_costume_parts_nobody(quality):
    studio = Studio()
    scene(studio, CAST)
    studio.talk("ada", quality=quality, each=outfit(studio, "ball gown"))
    scene(studio, CAST)
    assert studio.knows(*CAST)


def test_a_cue_of_another_length_is_another_cue():
    studio = Studio()
    scene(studio, CAST)
    studio.talk(*CAST, each={"clothes": [0.1, 0.7, 0.2]})
    assert studio.knows(*CAST)


def kept_cues(records):
    state = State({key: record for key, record in records.items() if record}, Settings())
    return [appearance.person for appearance in state.appearances.values() if appearance.cues]


def test_cues_are_kept_only_while_the_appearance_is_in_its_window():
    studio = Studio(tuning=tuning(windows__appearances=8))
    scene(studio, CAST, turns=30)
    assert 0 < len(kept_cues(studio.engine.checkpoint())) <= 12


def test_cues_are_erased_with_the_face():
    studio = Analyst()
    scene(studio, CAST)
    studio.correct("erase", person=studio.person("ada"))
    studio.restart()
    assert {f"p{person}" for person in kept_cues(studio.saved)} == {studio.person("ben"), studio.person("cy")}
