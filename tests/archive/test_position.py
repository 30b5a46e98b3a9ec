"""A stream's position, and so who is on air, under shots that come out of order."""

import pytest

from castline.archive.queries.reading import LIVE_SECONDS
from tests.gateway.parts import Script

NOW = 1_700_000_000


def present(archive):
    return archive.cast("news").streams[0].position, [
        person.id for person in archive.people("news", on_air=True).people
    ]


@pytest.mark.parametrize("start", [NOW, 100_000])
@pytest.mark.parametrize("behind", [90, 7200])
def test_a_backlog_is_not_the_present(archive, clock, start, behind):
    script = Script()
    for second in range(0, 60, 2):
        clock.now, live = NOW + second, start + second
        script.show("p1", live, live + 2).play(archive).show("p2", live - behind, live - behind + 2).play(archive)
        assert present(archive) == (live + 2, ["p1"])


def test_a_clock_that_went_back_takes_over_when_the_old_one_falls_silent(archive, clock):
    clock.now = NOW
    script = Script().show("p1", NOW - 2, NOW).play(archive)
    for second in range(1, LIVE_SECONDS + 1):
        clock.now = NOW + second
        script.show("p2", second, second + 1).play(archive)
        assert archive.cast("news").streams[0].live
    assert present(archive) == (LIVE_SECONDS + 1, ["p2"])
