import pytest

from tests.cast.studio import Studio, tuning

HOUR = 3600


def stay_on_air(studio, name, hours):
    for _ in range(hours):
        studio.show(name)
        studio.show(seconds=HOUR - 2)


def test_someone_back_after_a_week_gets_the_old_id():
    studio = Studio()
    studio.talk("guest", "anchor", turns=1)
    before = studio.person("guest")
    stay_on_air(studio, "anchor", hours=7 * 24)
    studio.show("guest")
    assert studio.person("guest") == before


def test_passers_by_expire_first_and_then_everyone_who_stays_away():
    studio = Studio(retention_days=6)
    studio.talk("guest", "anchor")
    studio.show("passer-by", seconds=0.5)
    people = [studio.person("passer-by"), studio.person("guest")]
    for hours, expired in (47, 0), (3, 1), (93, 1), (3, 2):
        stay_on_air(studio, "anchor", hours)
        assert [update.person for update in studio.of_type("expired")] == people[:expired]
    [back] = studio.show("guest")
    assert studio.tracks[back] not in people


@pytest.mark.parametrize("shots_in_the_future", [1, 50])
def test_a_timestamp_far_in_the_future_expires_nobody_and_the_clock_runs_on(shots_in_the_future):
    studio = Studio(retention_days=5)
    studio.talk("guest", "anchor")
    for number in range(shots_in_the_future):
        studio.show("anchor", at=4e9 + 2 * number)
    studio.talk("anchor")
    assert studio.knows("guest", "anchor")
    stay_on_air(studio, "anchor", hours=5 * 24 + 2)
    assert studio.person("guest") is None


def test_the_state_stops_growing():
    studio, sizes = Studio(retention_days=0.005, tuning=tuning(memory__horizon=200)), []
    for number in range(1500):
        studio.show("anchor", f"guest {number}", stream=f"feed {number // 500}")
        sizes.append(studio.engine.record_count)
    assert max(sizes[1000:]) < 1.1 * max(sizes[500:1000])
