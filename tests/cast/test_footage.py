"""The engine on what the worker sees in real video."""

import numpy as np
import pytest

from tests.cast.recordings import CASE_SECONDS, CASES, CLIPS, HARD_CLIPS, case, clip

pytestmark = pytest.mark.usefixtures("shared")


def test_the_hard_clips_are_clustered_well():
    figures = [clip(name).played().figures for name in HARD_CLIPS]
    assert np.mean([each["f"] for each in figures]) >= 0.92
    assert min(each["precision"] for each in figures) >= 0.87


def test_people_who_are_small_or_in_profile_are_listed():
    listed = {name: clip(name).played().figures["listed"] for name in CLIPS}
    assert np.mean(list(listed.values())) >= 0.9
    assert min(listed["news"], listed["interview"]) >= 0.9


def test_sure_appearances_are_right_and_hold_most_of_the_screen_time():
    verdicts = [verdict for name in CLIPS for verdict in clip(name).played().verdicts]
    sure = [verdict for verdict in verdicts if verdict.confidence >= 0.9]
    assert np.mean([verdict.is_right for verdict in sure]) >= 0.97
    assert sum(verdict.seconds for verdict in sure) > sum(verdict.seconds for verdict in verdicts) / 2


@pytest.mark.parametrize("name", CASES)
def test_the_same_scene_in_another_layout_keeps_its_people(name):
    figures = case(name).played().figures
    assert figures["f"] >= 0.88
    assert figures["listed"] >= 0.9


def test_a_picture_beside_itself_founds_no_twins():
    outcome = case("twice").played()
    people = [outcome.person[track] for track, _ in outcome.recording.marks]
    assert people[::2] == people[1::2]


def test_a_poster_is_recognised_but_is_no_living_person():
    outcome = case("poster").played()
    [poster] = outcome.listed - outcome.living
    shown = [track for key, track in outcome.recording.tracks.items() if outcome.person[key] == poster]
    assert all(track.still for track in shown)
    assert sum(track.end - track.start for track in shown) == pytest.approx(CASE_SECONDS, abs=1)
