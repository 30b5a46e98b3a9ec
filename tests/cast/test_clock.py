"""Late shots age nobody, and a clock that went wrong runs on."""

import random
from itertools import chain

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.cast import Engine
from castline.cast.state.records import Header
from tests.cast.analyst import Analyst
from tests.cast.studio import Studio

HOUR, NOW, SHOTS = 3600, 1.7e9, 720
ROOM = Header().allowance


def run(start, count=SHOTS, step=2):
    return [start + step * number for number in range(count)]


def interleaved(*runs, block=1):
    return [time for first in range(0, len(runs[0]), block) for each in runs for time in each[first : first + block]]


def shuffled(times):
    return random.Random(0).sample(times, len(times))


def ageing(studio, times, stream="one", seconds=2):
    before = studio.engine.clock
    for time in times:
        studio.show(at=time, stream=stream, seconds=seconds)
    return studio.engine.clock - before


ORDERS = {
    "alternating": lambda late, live: interleaved(late, live),
    "in blocks": lambda late, live: interleaved(late, live, block=90),
    "late first": lambda late, live: late + live,
    "late last": lambda late, live: live + late,
    "late reversed": lambda late, live: interleaved(late[::-1], live),
    "all reversed": lambda late, live: (late + live)[::-1],
    "shuffled": lambda late, live: shuffled(late + live),
    "three periods": lambda late, live: interleaved([time - 5 * HOUR for time in late], late, live),
    "scattered over a month": lambda late, live: interleaved(shuffled(run(late[0], step=-HOUR)), live, block=240),
}


@pytest.mark.parametrize("now", [NOW, 100 * HOUR])
@pytest.mark.parametrize("order", ORDERS)
def test_late_shots_in_any_order_add_nothing_to_the_time_that_passes(order, now):
    studio = Studio()
    studio.show("ada", at=now - 2)
    assert ageing(studio, ORDERS[order](run(now - 2 * HOUR), run(now))) == 2 * SHOTS
    assert not studio.of_type("expired")


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([1, 3, 1000]), st.sampled_from([1, 10, 50]))
def test_a_backlog_on_any_streams_adds_nothing_to_a_live_cast(seed, streams, pace):
    chance, studio = random.Random(seed), Studio()
    backlogs = [NOW - chance.uniform(0.5, 500) * HOUR for _ in range(chance.randint(1, 12))]
    for time in run(NOW, 20):
        studio.show(at=time, stream=str(chance.randrange(streams)))
        for _ in range(pace):
            backlogs[backlog := chance.randrange(len(backlogs))] += chance.choice([2, 2, 2, -2])
            studio.show(at=backlogs[backlog], stream=str(chance.randrange(streams)))
    assert studio.engine.clock <= 40 + ROOM


@pytest.mark.parametrize("now", [NOW, 100 * HOUR])
def test_streams_that_return_with_a_late_shot_age_nobody(now):
    studio = Studio()
    for stream in "abcdef":
        studio.show(at=now - 2, stream=stream)
    ageing(studio, run(now, 5, HOUR), seconds=HOUR)  # The others are closed as idle.
    aged = sum(ageing(studio, [now + HOUR, now + 5 * HOUR], stream) for stream in "abcdef")
    assert aged <= 6 * 4 + ROOM


def test_a_long_backlog_that_was_taken_for_the_present_is_made_up_for():
    studio = Studio()
    studio.show(at=NOW - 60, seconds=60)
    assert ageing(studio, run(NOW - 9 * HOUR, 120, 60) + run(NOW, 180, 60), seconds=60) == 3 * HOUR


@pytest.mark.parametrize("set_back", [2 * HOUR, 1000 * HOUR])
@pytest.mark.parametrize("step", [60, 1800])
def test_a_clock_that_was_set_back_runs_on(set_back, step):
    studio = Studio()
    studio.show(at=NOW)
    times = run(NOW - set_back, 20 * HOUR // step, step)
    assert ageing(studio, times, seconds=step) == pytest.approx(20 * HOUR, abs=step)


def test_a_backlog_after_a_wild_timestamp_neither_stops_nor_hurries_the_clock():
    studio = Studio()
    ageing(studio, [NOW - 2, 4e9])
    times = interleaved(run(NOW, 300, 60), run(NOW - 50 * HOUR, 300, 60))
    assert ageing(studio, times, seconds=60) == 5 * HOUR


def test_files_add_up():
    studio = Studio()
    assert sum(ageing(studio, run(0, 50), f"file {number}") for number in range(10)) == 1000


def test_the_present_and_a_backlog_each_keep_their_unbroken_run():
    studio = Studio()
    ageing(studio, interleaved(run(NOW, 20), run(NOW - 2 * HOUR, 20)))
    assert {update.since for update in studio.of_type("watched")} == {NOW, NOW - 2 * HOUR}


def test_state_that_was_stored_without_periods_knows_a_late_shot():
    studio = Studio()
    studio.show("ada", at=NOW - 2)
    saved = studio.engine.checkpoint()
    for key, record in saved.items():
        if fields := {b"h": 9, b"s": 6, b"p": 7}.get(key[:1]):
            saved[key] = msgspec.msgpack.encode(msgspec.msgpack.decode(record)[:fields])
    studio.engine = Engine("cast", saved=saved)
    assert ageing(studio, interleaved(run(NOW - 2 * HOUR, 20), run(NOW, 20))) == 40


@pytest.mark.parametrize("behind", [600, 2 * HOUR])
def test_a_backlog_spots_each_visit_once(behind):
    analyst = Analyst()
    analyst.show("ada", at=NOW - 2)
    analyst.correct("watch", person=analyst.person("ada"))
    for time in chain(interleaved(run(NOW, 40), run(NOW - behind, 40)), [NOW + 200]):
        analyst.show("ada", at=time)
    assert [update.start for update in analyst.of_type("spotted")] == [NOW, NOW - behind, NOW + 200]
