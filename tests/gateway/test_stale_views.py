"""A correction that was made on an outdated view is refused, and the trails tell things as they were."""

import pytest

from castline.gateway.expecting import StaleError, check_people
from castline_client import ApiError
from tests.directory.conftest import folder_site, site
from tests.gateway.parts import Script

__all__ = ["folder_site", "site"]


def refusal(act, *arguments, **options):
    with pytest.raises(ApiError) as caught:
        act(*arguments, **options)
    return caught.value.code, str(caught.value)


def labels(entry):
    return {key: each.label for key, each in entry.then.items()}


def test_neither_side_of_a_merge_can_be_erased_from_a_view_of_before_it(folder_site):
    site, news = folder_site, folder_site.cast("news")
    site.send(site.two_channels())
    news.name("p1", "Ada")
    site.settle()
    seen = news.person("p1"), news.person("p2")
    identities = [site.directory.identity(each.identity) for each in seen]
    news.merge("p2", "p1", force=True)
    refusals = [refusal(news.erase, each.id, expect=[each]) for each in seen]
    assert [(code, text.partition(" since")[0]) for code, text in refusals] == [
        ("stale", "Ada has had someone merged into them"),
        ("stale", "Person 2 has been merged into Ada"),
    ]
    for _ in "before the directory has heard", "and after":
        assert [refusal(site.directory.erase, each.id, expect=[each])[0] for each in identities] == ["stale"] * 2
        site.settle()
    assert (news.person("p1").appearances, len(news.trail())) == (seen[0].appearances + seen[1].appearances, 2)
    news.erase("p1", expect=[news.person("p1")])
    assert refusal(news.hide, "p1", expect=seen[:1])[0] == "stale"


def test_neither_side_of_a_link_can_be_erased_from_a_view_of_before_it(site):
    site.send(site.two_channels())
    seen = [site.directory.identity(site.identity_of(cast, "p2")) for cast in ("news", "sport")]
    site.directory.merge(seen[0].id, seen[1].id, expect=seen)
    assert [refusal(site.directory.erase, each.id, expect=[each])[0] for each in seen] == ["stale"] * 2
    assert site.groups() == [["news p1", "sport p1"], ["news p2", "sport p2"]]
    site.directory.erase(seen[1].id, expect=[site.directory.identity(seen[1].id)])
    assert site.groups() == [["news p1", "sport p1"]]


def test_airing_and_a_restart_outdate_nothing_and_a_retry_gets_its_first_answer(folder_site):
    site = folder_site
    site.send(site.two_channels())
    bo, ada = site.cast("news").person("p2"), site.directory.identity(site.identity_of("news", "p1"))
    site.air("news", *["ada", "bo"] * 5)
    site.air("late", *["ada", "bo"] * 4)
    site.restart()
    for route, whom, seen in ("casts/news/corrections", "person", bo), ("corrections", "identity", ada):
        asked = {"id": "once", "action": "name", whom: seen.id, "name": whom, "expect": {seen.id: seen.version}}
        first, again, another = (site.ask(route, json=asked | each) for each in ({}, {}, {"id": "twice"}))
        assert (first.status_code, again.json()) == (200, first.json())
        assert (another.status_code, another.json()["error"]["code"]) == (409, "stale")


def test_a_merge_that_the_engine_made_stops_only_an_erasure_and_only_if_it_was_of_someone_listed(archive):
    script = Script().show("p1", 0, 2).show("p2", 2, 4).assign("scrap", "p3", 4, 5).play(archive)
    seen = {"p1": archive.person("news", "p1").version}
    script.merge("p3", "p1").play(archive)
    assert archive.person("news", "p1").version == seen["p1"]
    script.merge("p2", "p1").play(archive)
    with archive.reading("news") as reading:
        check_people(reading, seen, to_erase=False)
        with pytest.raises(StaleError, match="Person 1 has had someone merged into them"):
            check_people(reading, seen, to_erase=True)


def test_the_trails_keep_the_names_and_faces_of_the_time_until_those_are_erased(site):
    site.send(site.two_channels())
    news, ada = site.cast("news"), site.identity_of("news", "p1")
    site.directory.name(ada, "Adalbertine")
    news.name("p2", "Bohuslava")
    faces = {each: news.person(each).thumbnail for each in ("p1", "p2")}
    news.merge("p2", "p1", force=True)
    site.settle()
    news.name("p1", None)
    news.name("p1", "Cordelia")
    site.settle()
    site.directory.name(site.identity_of("news", "p1"), "Desdemona")

    naming, _, merge, first = news.trail()
    assert [labels(each) for each in (first, merge)] == [{"p2": "Person 2"}, {"p2": "Bohuslava", "p1": "Adalbertine"}]
    assert {key: each.thumbnail for key, each in merge.then.items()} == faces
    assert (first.then["p2"].thumbnail, naming.then["p1"].thumbnail) == (faces["p2"], faces["p1"])
    assert [each.undoable for each in news.trail()] == [True, False, True, False]
    earliest = site.directory.trail()[-1]
    assert (earliest.name, labels(earliest)) == ("Adalbertine", {ada: f"Unnamed {ada[1:7]}"})
    assert site.ask(earliest.then[ada].thumbnail.removeprefix("/v1/")).status_code == 200

    for identity in dict.fromkeys([site.identity_of("news", "p1"), site.identity_of("sport", "p1")]):
        site.directory.erase(identity)
    assert not any(each.then or each.name or each.undoable for each in [*news.trail(), *site.directory.trail()])
    files = b"".join(path.read_bytes() for path in site.data.rglob("*") if path.is_file()).lower()
    assert [name for name in (b"adalbertine", b"bohuslava", naming.name.lower().encode()) if name in files] == []


def test_hidden_and_junk_people_are_marked_and_can_come_back(folder_site):
    site, news = folder_site, folder_site.cast("news")
    site.send(site.two_channels())
    junking = news.not_a_face("p1")
    code, text = refusal(news.merge, "p2", "p1")
    assert (code, "Person 1 is marked as not a face, so Person 2 would leave" in text) == ("confirm", True)
    assert junking.then["p1"].not_a_face
    assert news.not_a_face("p1", not_a_face=False).on is False
    moved = news.not_this_person("p1", [news.appearances("p1")[0].id], to="p2")
    assert (moved.others, news.person("p1").listed) == (["p2"], True)
    assert refusal(news.not_a_face, "p1", ["t1"], not_a_face=False)[0] == "invalid"
