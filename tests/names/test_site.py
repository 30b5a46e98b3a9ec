"""Printed names in the whole service over a data folder: the role as an attribute, and the bytes after an erasure."""

import asyncio

import pytest

from castline.runtime.accepting import Acceptor
from tests.directory.site import running
from tests.names.newsroom import captioned
from tests.names.test_accepting import Slow


@pytest.fixture
def site(tmp_path):
    """Ada is p1 of news and of sport, and has one caption in news."""
    with running(tmp_path / "data") as site:
        site.send(site.two_channels())
        site.send([captioned(*site.shots("news", "ada"), "Mira Okafor", "Economist")])
        yield site


def correct(site, action, cast="news", **fields):
    entry = site.ask(f"casts/{cast}/corrections", json={"action": action, **fields}).raise_for_status().json()
    site.settle()
    return entry


def identity(site, person="p1"):
    return site.get(f"identities/{site.identity_of('news', person)}")


def set_role(site, role):
    site.directory.set_attributes(identity(site)["id"], {"Role": role})


def sure_names(site):
    asyncio.run(Acceptor(site.archive, slow := Slow(), 0.9).catch_up())
    return slow.waiting


def test_the_role_comes_and_goes_with_the_name_through_restarts_and_merges(site):
    site.restart()
    naming = correct(site, "name", person="p1", name="Mira Okafor")
    assert identity(site)["attributes"] == {"role": "Economist"}
    renaming = correct(site, "name", person="p1", name="Someone Else")
    assert identity(site)["attributes"] == {}
    correct(site, "undo", correction=renaming["id"])
    site.restart()
    merge = correct(site, "merge", person="p1", into="p2", force=True)
    assert identity(site, "p2")["attributes"] == {"role": "Economist"}
    correct(site, "undo", correction=merge["id"])
    assert (identity(site)["attributes"], identity(site, "p2")["attributes"]) == ({"role": "Economist"}, {})
    correct(site, "undo", correction=naming["id"])
    assert identity(site)["attributes"] == {}


def test_a_user_has_the_last_word_on_the_role(site):
    set_role(site, "Minister")
    naming = correct(site, "name", person="p1", name="Mira Okafor")
    assert identity(site)["attributes"] == {"Role": "Minister"}
    set_role(site, None)
    site.air("news", "ada", "bo", "ada")
    assert identity(site)["attributes"] == {}
    set_role(site, "Economist")
    correct(site, "undo", correction=naming["id"])
    assert identity(site)["attributes"] == {"Role": "Economist"}


def test_an_automatic_name_gives_way_to_one_that_an_analyst_gave_elsewhere_meanwhile(site):
    late = sure_names(site)
    correct(site, "name", cast="sport", person="p1", name="Ada Example")
    site.send(late)
    assert (site.cast("news").person("p1").name, identity(site)["name"]) == ("Ada Example", "Ada Example")
    assert identity(site)["attributes"] == {}


def test_an_undone_name_does_not_come_back_from_another_channel(site):
    site.send(sure_names(site))
    assert (identity(site)["name"], identity(site)["attributes"]) == ("Mira Okafor", {"role": "Economist"})
    site.send([captioned(*site.shots("sport", "ada"), "Mira Okafor")])
    correct(site, "undo", correction="automatic-p1")
    assert (sure_names(site), identity(site)["name"]) == ([], None)


@pytest.mark.parametrize("is_accepted", [False, True])
def test_an_erased_identity_leaves_no_byte_of_its_printed_name_or_role(site, is_accepted):
    def held():
        files = (path for path in site.data.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
        content = b"".join(path.read_bytes() for path in files).lower()
        return [word for word in (b"okafor", b"economist", b"marsh") if word in content]

    site.air("weather", "di", "eve", "di", "eve")
    for channel, who in ("news", "bo"), ("sport", "cy"), ("weather", "di"):
        site.send([captioned(*site.shots(channel, who), "MIRA OKAFOR", "Economist", confidence=0.6)])
    site.send([captioned(*site.shots("news", "bo"), "Leo Marsh")])
    if is_accepted:
        correct(site, "name", person="p1", name="Mira Okafor")
    assert held() == [b"okafor", b"economist", b"marsh"]
    site.directory.erase(identity(site)["id"])
    assert held() == [b"marsh"]


@pytest.mark.parametrize("cast", ["news", "sport"])
def test_a_caption_that_contradicts_an_automatic_name_waits_for_an_analyst(site, cast):
    def suggested():
        return [(each["person"]["name"], each["name"]) for each in site.get(f"casts/{cast}/suggestions")["suggestions"]]

    site.send(sure_names(site))
    site.send([captioned(*site.shots(cast, "ada"), "MIRA 0KAFOR")])
    assert suggested() == []
    for _ in range(2):
        site.send([captioned(*site.shots(cast, "ada"), "Ada Example")])
    assert (suggested(), sure_names(site)) == ([("Mira Okafor", "Ada Example")], [])
    correct(site, "name", cast=cast, person="p1", name="Ada Example")
    assert suggested() == []
