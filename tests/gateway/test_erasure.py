"""An erasure takes a person's names out of the captions, and nothing else."""

import asyncio
import sqlite3
from contextlib import closing

import httpx2
import pytest

from castline.archive.queries import suggestions
from castline.gateway import create_app, requests, serving
from castline.gateway.requests import EraseRequest, corrections_for
from castline.gateway.web import desk
from castline.messages import parse_update
from castline.runtime.local import one_process, stored_updates
from castline.settings import Settings
from tests.cast.analyst import Analyst


@pytest.fixture
def studio():
    studio = Analyst()
    studio.talk("him", "other", "host", turns=3)
    return studio


def caption(studio, who, *tags, times=1):
    for _ in range(times):
        studio.show(*who.split(), tags=list(tags))
        studio.show("host")


def erase(studio, who, *names):
    person = studio.person(who)
    for name in names:
        studio.correct("name", person=person, name=name)
    assert not studio.correct("erase", person=person).refused


def left(studio):
    """The tags that a reader of the updates still holds, in order of time."""
    gone = {seq for each in studio.of_type("erased") for seq in each.redacted}
    kept = [each for each in studio.of_type("tagged") if each.seq not in gone]
    return [tag for each in sorted(kept, key=lambda each: each.start) for tag in each.tags]


@pytest.mark.parametrize("named", [None, "Ed Miliband", "Mr Miliband"])
@pytest.mark.parametrize("times", [1, 4])
def test_a_short_name_takes_no_other_words_or_people_with_it(studio, named, times):
    caption(studio, "him", "Ed", times=times)
    caption(studio, "other", "Ed Miliband", times=times)
    caption(studio, "him other", "ED", "Ed Miliband", "United Nations")
    caption(studio, "host", "United Nations", "Ed Sheeran", "Fred", "A word with Ed", "an op-ed")
    if named:
        studio.correct("name", person=studio.person("other"), name=named)
    erase(studio, "him", "Ed")
    others = ["United Nations", "United Nations", "Ed Sheeran", "Fred", "an op-ed"]
    assert left(studio) == ["Ed Miliband"] * (times + 1) + others


@pytest.mark.parametrize("headline", ["Budget talks collapse", "United Nations"])
def test_a_headline_beside_the_name_stays_at_its_time(studio, headline):
    caption(studio, "him", "Ed Balls", headline, times=4)
    before = [(each.stream, each.start, each.end) for each in studio.of_type("tagged")]
    erase(studio, "him", "Ed Balls")
    assert left(studio) == [headline] * 4
    assert [(each.stream, each.start, each.end) for each in studio.of_type("tagged")[4:]] == before


@pytest.mark.parametrize(("typed", "namesake"), [("Jo Smith", "Jo Smith"), ("Jo Smith", None), ("Dr Smith", None)])
def test_a_namesake_keeps_the_captions_that_show_them(studio, typed, namesake):
    caption(studio, "him", "JO SMITH", times=4)
    caption(studio, "other", "Jo Smith", times=4)
    caption(studio, "host", "jo smith")
    other = studio.person("other")
    studio.correct("name", person=other, name=namesake)
    hiding = studio.correct("hide", person=other)
    erase(studio, "him", typed)
    assert left(studio) == ["Jo Smith"] * 4
    assert not studio.undo(hiding).refused


@pytest.mark.parametrize(
    ("typed", "his", "mention", "anothers"),
    [
        ("Jose Nunez", "JOSÉ NÚÑEZ", "José  Núñez's reply", "José Núñezova"),
        ("Søren Işık", "SOREN ISIK", "Søren Işık: no", "Søren Berg"),  # noqa: RUF001
        ("田中さん", "田中 太郎", "田中太郎が辞任を表明", "田中花子"),
        ("李明", "李明", "李明访问北京", "李明博"),
        ("김민수", "김민수", "김민수가 말했다", "김민지"),
        ("สมชาย", "สมชาย ใจดี", "นายสมชายกล่าว", "สมหญิง"),
        ("राम", "राम शर्मा", "राम शर्मा ने कहा", "रामायण"),
        ("Dr Okafor", "Mira Okafor", "Mira Okafor resigns", "Chidi Okafor"),
        ("Dr Okafor", "Mira Okafor, economist", "MIRA OKAFOR", "Dr Patel"),
        ("M. Okafor", "Mira Okafor", "Interview with Mira Okafor", "Mira Patel"),
        ("★", "★", "★", "☆"),
        ("The guest", "Mira Okafor", "Mira Okafor resigns", "The budget"),
    ],
)
@pytest.mark.parametrize("times", [1, 4])
def test_the_captions_name_goes_whatever_was_typed(studio, typed, his, mention, anothers, times):
    caption(studio, "him", his, times=times)
    caption(studio, "other", anothers, times=times)
    caption(studio, "host", mention)
    erase(studio, "him", typed)
    assert left(studio) == [anothers] * times


@pytest.mark.parametrize("mention", ["Mira Okafor resigns", "Interview with Mira Okafor", "MIRA OKAFOR TO STAND DOWN"])
def test_a_headline_about_them_is_not_taken_for_the_presenters_name(studio, mention):
    caption(studio, "him", "Mira Okafor", times=4)
    caption(studio, "host", mention, times=4)
    erase(studio, "him")
    assert left(studio) == []


def test_someone_whom_no_caption_names_takes_none_along(studio):
    erase(studio, "other")
    for who in "him", "host", "twin":
        caption(studio, who, "United Nations", "2026", "", times=4)
    erase(studio, "him", "Ed")
    assert len(left(studio)) == 36


def test_every_name_that_the_captions_tie_to_them_goes(studio):
    for name in "Mira Okafor", "Мира Окафор", "Mira Smith":
        caption(studio, "him", name, times=3)
    caption(studio, "other", "Bo Sample", times=3)
    erase(studio, "him")
    assert left(studio) == ["Bo Sample"] * 3


def test_earlier_names_go_unless_they_were_someone_elses(studio):
    caption(studio, "other", "Bo Sample", times=3)
    caption(studio, "host", "Mira Smith to speak", "Old Alias")
    studio.talk("twin", turns=2)
    studio.correct("name", person=studio.person("twin"), name="Old Alias")
    studio.correct("merge", person=studio.person("twin"), into=studio.person("him"), force=True)
    erase(studio, "him", "Bo Sample", "Mira Smith", "Dr Okafor", None)
    assert left(studio) == ["Bo Sample"] * 3


def test_the_names_given_to_others_go_only_if_they_were_his(studio):
    for who, name in ("other", "Ed"), ("other", "Ed Miliband"), ("host", "Edward Balls"), ("host", "Pat"):
        studio.correct("name", person=studio.person(who), name=name)
    erase(studio, "him", "Edward Balls", "Ed")
    gone = {seq for each in studio.of_type("erased") for seq in each.redacted}
    assert [each.name for each in studio.of_type("named") if each.seq not in gone] == ["Ed", "Ed Miliband", "Pat"]
    assert b"Balls" not in b"".join(studio.saved.values())


@pytest.mark.parametrize("action", ["hide", "not_a_face"])
def test_old_captions_of_someone_off_the_list_go_in_as_many_parts_as_it_takes(studio, action, monkeypatch):
    monkeypatch.setattr(suggestions, "LATEST_CAPTIONS", 2)
    monkeypatch.setattr(requests, "ERASED_AT_ONCE", 2)
    caption(studio, "him", "Mira Okafor", "Budget talks collapse", times=5)
    caption(studio, "other", "Bo Sample", times=3)
    studio.correct(action, person=studio.person("him"))
    erase(studio, "him")
    assert left(studio) == ["Budget talks collapse"] * 5 + ["Bo Sample"] * 3


def test_an_erasure_that_missed_another_is_refused_rather_than_bring_a_name_back(studio):
    caption(studio, "him other", "Ada Example", "Bo Sample", "Budget talks collapse")
    him, other = studio.person("him"), studio.person("other")
    studio.correct("name", person=him, name="Ada Example")
    studio.correct("name", person=other, name="Bo Sample")
    with studio.archive.reading("cast") as reading:
        [late] = corrections_for(reading, EraseRequest(action="erase", person=other), "ann")
    erase(studio, "him")
    assert studio.take(late).refused == "impossible"
    erase(studio, "other")
    assert left(studio) == ["Budget talks collapse"]


@pytest.fixture
async def served(studio, tmp_path):
    caption(studio, "him", "Mira Okafor", "Budget talks collapse", times=3)
    caption(studio, "other", "Bo Sample", times=3)
    caption(studio, "him other", "Mira Okafor", "Bo Sample")
    with one_process(tmp_path, Settings()) as (transport, archive):
        transport.accept(studio.messages)
        async with (
            serving(create_app(archive, transport), "127.0.0.1", 0) as url,
            httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as client,
        ):

            async def erase_over_http(who):
                request = {"action": "erase", "person": studio.person(who), "id": who}
                return (await client.post("/v1/casts/cast/corrections", json=request)).status_code

            yield erase_over_http


def stored_tags(data):
    return [tag for line in stored_updates(data) for tag in getattr(parse_update(line), "tags", ())]


def folder_holds(data, secret):
    # Closing the shared-memory file here would drop this process's locks on it.
    return any(secret in path.read_bytes() for path in data.glob("*.db*") if not path.name.endswith("-shm"))


async def test_two_erasures_at_once_leave_neither_name(served, tmp_path):
    assert await asyncio.gather(served("him"), served("other")) == [200, 200]
    assert stored_tags(tmp_path) == ["Budget talks collapse"] * 3


async def test_a_paused_reader_of_the_updates_holds_up_no_erasure(served, tmp_path):
    with closing(stored_updates(tmp_path)) as paused:
        next(paused)
        assert folder_holds(tmp_path, b"Okafor")
        assert await served("him") == 200
        assert not folder_holds(tmp_path, b"Okafor")


@pytest.mark.parametrize("file", ["castline.db", "archive.db"])
async def test_an_erasure_is_pending_behind_another_reader_and_then_completes(served, tmp_path, monkeypatch, file):
    monkeypatch.setattr(desk, "WAIT_SECONDS", 0.2)
    with closing(sqlite3.connect(tmp_path / file)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM updates")
        assert [await served("him"), await served("him")] == [202, 202]
    async with asyncio.timeout(20):
        while await served("him") != 200:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    assert not folder_holds(tmp_path, b"Okafor")
