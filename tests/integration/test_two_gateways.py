"""Two analysts at work on one site, each through a gateway of their own."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from castline_client import ApiError
from tests.cli.command import eventually
from tests.directory.site import MODEL
from tests.integration.production import air, holding, sign_in, statuses, until_ready


@pytest.fixture
def casts(request, desks, channels):
    """One new cast through each gateway. p1 presents, and p2 and p3 are guests."""
    name = request.node.name
    host, one, other = (f"{part} of {name}" for part in ("host", "one", "other"))
    air(desks[0], channels.shots(name, (host, other), *[host, one, host, other] * 3))
    here, there = (desk.cast(name) for desk in desks)
    eventually(lambda: [each.thumbnail is not None for each in there.people().people] == [True] * 3)
    return here, there


def screen_times(cast):
    return {each.id: each.screen_time for each in cast.people().people}


def test_a_correction_made_on_one_is_seen_and_undone_on_the_other(casts):
    here, there = casts
    before = screen_times(here)
    updates = there.updates(there.people())
    merge = here.merge("p3", "p1", force=True)
    assert screen_times(there) == {"p1": before["p1"] + before["p3"], "p2": before["p2"]}
    assert next(each for each in updates if each.type == "corrected").correction == merge.id
    there.undo(merge.id)
    assert sorted(screen_times(here).values()) == sorted(before.values())
    assert [(each.action, each.by) for each in here.trail()] == [("undo", "night desk"), ("merge", "day desk")]
    assert here.trail()[1].undone


def test_an_erasure_on_one_leaves_nothing_on_the_other(casts, desks):
    here, there = casts
    here.name("p3", "Mira Okafor")
    guest = there.person("p3")
    assert desks[1].download(guest.thumbnail)
    here.erase("p3", expect=[guest])
    assert set(screen_times(there)) == {"p1", "p2"}
    assert "Okafor" not in there.report_csv() + repr(there.trail())
    with pytest.raises(ApiError, match="no thumbnail"):
        desks[1].download(guest.thumbnail)


def test_erasing_someone_who_was_merged_on_the_other_is_refused(casts):
    here, there = casts
    guest = there.person("p3")
    here.merge("p3", "p1", force=True)
    merged = screen_times(here)
    with pytest.raises(ApiError) as refusal:
        there.erase("p3", expect=[guest])
    assert (refusal.value.code, screen_times(here)) == ("stale", merged)


def test_so_it_is_when_both_gateways_took_theirs_before_the_clusterer_read_either(casts, production):
    here, there = casts
    guest, before = there.person("p3"), screen_times(here)

    def taken():
        return sum(b'"type":"correction"' in record.value for record in production.read("shots"))

    earlier = taken()
    with ThreadPoolExecutor(2) as analysts:
        production.clusterer.signal(signal.SIGSTOP)
        try:
            merging = analysts.submit(here.merge, "p3", "p1", force=True)
            eventually(lambda: taken() > earlier)
            erasing = analysts.submit(there.erase, "p3", expect=[guest])
            eventually(lambda: taken() > earlier + 1)
        finally:
            production.clusterer.signal(signal.SIGCONT)
    assert (merging.result().action, erasing.exception().code) == ("merge", "stale")
    assert screen_times(there) == {"p1": before["p1"] + before["p3"], "p2": before["p2"]}


def test_an_alert_is_raised_once_and_acknowledged_for_both(desks, channels, receiver):
    here, there = (desk.directory() for desk in desks)
    wanted = here.enrol("Ada", [channels.face("ada")], model=MODEL, watch=True).identity
    shots = channels.shots("lobby", *["ada"] * 6)
    for desk in desks:  # As a worker does that had no answer from the first.
        air(desk, shots)
    [alert] = eventually(lambda: there.alerts(identity=wanted))
    assert there.acknowledge([alert.id]) == 1
    assert (here.acknowledge([alert.id]), here.alerts(identity=wanted, unread=True)) == (0, [])
    assert [(each.id, each.acknowledged_by) for each in here.alerts(identity=wanted)] == [(alert.id, "night desk")]
    assert eventually(receiver.ids) == [alert.id]


def test_a_sign_out_on_one_holds_on_the_other_on_a_new_one_and_in_an_outage(production, desks, channels):
    air(desks[0], channels.shots("foyer", "porter"))
    one, other = gateways = production.gateways
    ended, kept = sign_in(one, "wall"), sign_in(one, "wall")
    with holding(ended) as copy, copy.stream("GET", f"{other.url}/v1/casts/foyer/events") as events:
        assert (events.status_code, copy.delete(f"{one.url}/v1/session").status_code) == (200, 204)
        events.read()  # It returns only when the gateway ends the stream.
    assert (statuses(ended, gateways), statuses(kept, gateways)) == ([401, 401], [200, 200])

    with production.gateways_shut_out_of_the_database():
        assert statuses(kept, gateways, "casts") == [503, 503]
        assert (statuses(ended, gateways), statuses(kept, gateways)) == ([401, 401], [200, 200])

    fresh = [production.start_gateway(), production.start_gateway(has_database=False)]
    assert 200 not in statuses(ended, fresh)
    until_ready(*fresh)
    assert (statuses(ended, fresh), statuses(kept, fresh)) == ([401, 401], [200, 200])
    for gateway in fresh:
        gateway.stop()
    written = b"".join(
        record.key + (record.value or b"") for topic in ("shots", "faces") for record in production.read(topic)
    )
    assert b"sign_out" in written
    assert not any(part.encode() in written for part in ended.split(".")[1:])
