"""An alert for each visit of someone who is watched, stored until it is read."""

import time

import pytest

from castline.runtime.webhooks import Webhooks
from tests.directory.site import running
from tests.webhooks.receivers import Receiver


def test_a_visit_raises_one_alert_on_each_channel_which_stays_unread_until_acknowledged(site):
    ada = site.enrol("Ada", "ada", watch=True).identity
    site.enrol("Bo", "bo")
    site.send(shots := site.two_channels())
    site.restart()
    site.air("news", "ada", "bo", "ada")
    alerts = sorted(site.directory.alerts(unread=True), key=lambda each: each.cast)
    assert [(each.identity, each.name, each.stream, each.start, each.late) for each in alerts] == [
        (ada, "Ada", cast, next(shot.start for shot in shots if shot.cast == cast), False) for cast in ("news", "sport")
    ]
    assert all(0.5 < each.confidence <= 1 for each in alerts)
    assert site.ask(site.url + alerts[0].thumbnail, "wall").is_success

    assert [site.directory.acknowledge([alerts[0].id, "unknown"]) for _ in range(2)] == [1, 0]
    site.restart()
    assert [each.id for each in site.directory.alerts(unread=True)] == [alerts[1].id]
    assert [each.acknowledged_by for each in site.directory.alerts(cast="news", identity=ada)] == ["desk"]


def test_45_visits_come_in_pages(site):
    site.enrol("Ada", "ada", watch=True)
    site.send([shot for visit in range(45) for shot in site.shots("tape", "ada", "ada", at=1000 * visit)])
    pages = [site.get("alerts", offset=offset, limit=20) for offset in (0, 20, 40)]
    assert [(page["total"], page["next_offset"]) for page in pages] == [(45, 20), (45, 40), (45, None)]
    assert [each["start"] for page in pages for each in page["alerts"]] == list(range(44_000, -1, -1000))


@pytest.mark.parametrize("by", ["merge", "link"])
def test_a_face_that_comes_to_a_watched_person_later_alerts_with_the_time_when_it_came_on(folder_site, by):
    site = folder_site
    site.air("news", *["ada"] * 4, at=0)
    site.directory.watch(ada := site.identity_of("news", "p1"))
    site.air("news", *["ada in a wig"] * 4, at=2000)
    assert site.directory.alerts() == []
    site.cast("news").merge("p2", "p1") if by == "merge" else site.directory.link(ada, "news", "p2")
    site.settle()
    assert [(each.identity, each.start, each.end) for each in site.directory.alerts()] == [(ada, 2000, 2008)]


def test_a_watch_in_one_cast_alerts_on_another_and_a_wrong_link_is_retracted(folder_site):
    site = folder_site
    site.air("news", *["ada"] * 4)
    site.cast("news").watch("p1")
    site.air("sport", *["ada"] * 4)
    [alert] = site.directory.alerts()
    assert (alert.cast, alert.retracted) == ("sport", False)
    site.directory.unlink(alert.identity, "sport", "p1")
    assert [each.retracted for each in site.directory.alerts()] == [True]


def test_live_alerts_reach_the_webhook_and_old_shots_ring_nobody(tmp_path):
    with Receiver() as receiver:
        (file := tmp_path / "webhooks.toml").write_text(receiver.table())
        with running(tmp_path / "data", webhooks=Webhooks.read(file)) as site:
            site.enrol("Ada", "ada", watch=True)
            site.air("tape", *["ada"] * 4, at=time.time() - 86_400)
            site.air("news", *["ada"] * 4)
            receiver.wait_for(1)
            live, old = site.directory.alerts()
        assert [(each.cast, each.late) for each in (live, old)] == [("news", False), ("tape", True)]
        assert receiver.ids() == [live.id]


def test_undoing_a_link_gives_each_their_alerts_back(site):
    ada, bo = (site.enrol(name.title(), name, watch=True).identity for name in ("ada", "bo"))
    site.air("news", *["ada", "bo"] * 4)
    site.air("sport", *["bo", "ada"] * 4)
    before = site.directory.alerts()
    assert sorted(each.name for each in before) == ["Ada", "Ada", "Bo", "Bo"]
    link = site.directory.merge(bo, ada, force=True)
    assert {(each.name, each.retracted) for each in site.directory.alerts()} == {("Ada", False)}
    site.restart()
    site.directory.undo(link.id)
    site.settle()
    told = {"id", "identity", "name", "person", "start", "end", "retracted"}
    assert [each.model_dump(include=told) for each in site.directory.alerts()] == [
        each.model_dump(include=told) for each in before
    ]


def visits(site):
    return sorted((each.start, each.end, each.person, each.retracted) for each in site.directory.alerts())


def test_an_undone_merge_gives_the_merged_person_their_alerts_back(site):
    site.enrol("Bo", "bo", watch=True)
    site.air("news", *["ada", "bo"] * 4, at=0)
    assert visits(site) == [(2, 16, "p2", False)]
    merge = site.cast("news").merge("p2", "p1", force=True)
    site.settle()
    [bo] = site.cast("news").undo(merge.id).others
    site.settle()
    assert visits(site) == [(2, 16, bo, False)]


def test_an_undone_merge_leaves_each_visit_to_the_one_who_is_watched(site):
    site.enrol("Bo", "bo", watch=True)
    site.air("news", *["ada", "bo"] * 4, "ada", at=0)
    merge = site.cast("news").merge("p1", "p2", force=True)
    site.air("news", "ada", "bo", "ada", at=1000)
    assert [each[:2] for each in visits(site)] == [(0, 18), (1000, 1006)]
    site.cast("news").undo(merge.id)
    site.settle()
    assert visits(site) == [(2, 16, "p2", False), (1002, 1004, "p2", False)]


@pytest.mark.parametrize("undone", ["merge", "split"])
def test_an_undo_raises_no_alert_for_what_aired_before_the_watch(folder_site, undone):
    site, news = folder_site, folder_site.cast("news")
    site.air("news", *["ada", "bo"] * 6, at=0)
    site.directory.watch(site.identity_of("news", "p2"))
    some = [each.id for each in news.appearances("p2")[:2]]
    done = news.merge("p2", "p1", force=True) if undone == "merge" else news.split("p2", some)
    site.settle()
    news.undo(done.id)
    site.settle()
    assert visits(site) == []
    site.air("news", "bo", "bo", at=1000)
    assert [each[:2] for each in visits(site)] == [(1000, 1004)]


def test_an_alert_follows_its_face_when_that_is_moved_to_someone_else(folder_site):
    site, news = folder_site, folder_site.cast("news")
    site.enrol("Bo", "bo", watch=True)
    site.air("news", *["ada", "bo"] * 4, at=0)
    site.air("news", "bo", at=1000)
    news.not_this_person("p2", [each.id for each in news.appearances("p2") if each.start == 1000], to="p1")
    site.settle()
    assert visits(site) == [(2, 16, "p2", False), (1000, 1002, "p1", True)]
