"""The airtime routes as a monitor meets them, and the ranges and streams that every route takes."""

import httpx2
import pytest

from castline.archive import Archive, reports
from castline.archive.reports import tally
from castline.errors import InvalidError
from castline.gateway import Tokens, create_app, serving
from castline.gateway.tokens import Caller
from castline.messages.airtime import AirtimeQuery
from castline.messages.api import Range
from castline.messages.times import moment
from tests.gateway.parts import Script
from tests.reports.parts import link, query_behind, report, schedule

SIX = int(moment("2026-03-01T18:00Z"))


def evening(archive):
    """Ada is on `one` for the hour from 18:00, and on `two` for ten minutes. `three` is another cast's."""
    news = Script().show("p1", SIX, SIX + 3600).assign("t", "p1", SIX, SIX + 600, stream="two")
    news.watch(SIX, SIX + 1800, "two").assign("u", "p1", SIX, SIX + 5, stream="spare").play(archive)
    Script("sport").assign("t", "p1", SIX, SIX + 60, stream="three").listed("p1").watch(SIX, SIX + 60, "three").play(
        archive
    )
    link(archive, "ada", ["news/p1"], "Ada", party="Green")
    link(archive, "bo", ["sport/p1"], "Bo", party="Red", team="Reds")
    return archive


@pytest.fixture
def folder_archive():
    return evening(Archive())


@pytest.mark.parametrize(
    ("zone", "day", "hours", "around_the_change"),
    [
        ("Europe/Paris", "2026-10-25", 25, ["02:00+02:00", "02:00+01:00"]),
        ("Europe/Paris", "2026-03-29", 23, ["01:00+01:00", "03:00+02:00"]),
        ("America/Santiago", "2026-09-06", 23, ["01:00-03:00"]),
        ("Australia/Lord_Howe", "2026-04-05", 24.5, ["01:00+11:00", "01:30+10:30"]),
        ("Asia/Kolkata", "2026-03-01", 24, ["00:00+05:30"]),
    ],
)
def test_days_and_hours_are_those_of_the_zone(zone, day, hours, around_the_change):
    Script().show("p1", moment(day) - 2 * 86400, moment(day) + 2 * 86400).play(archive := Archive())
    [whole] = (row for row in report(archive, by=["day"], zone=zone).rows if row.day == day)
    asked = query_behind(whole)
    rows = report(archive, by=["hour"], zone=zone, start=asked.start, end=asked.end).rows
    assert whole.seconds == sum(row.seconds for row in rows) == 3600 * hours
    assert " ".join(f"{day}T{each}" for each in around_the_change) in " ".join(row.hour for row in rows)


def test_a_gap_that_rounding_would_hide_is_stated():
    found = report(evening(Archive()), channel=["two"], start=SIX, end=SIX + 1800.4)
    assert "99.9% of the range was watched: all but 0.4 s of 30 min." in found.statement


def test_the_statement_tells_the_range_the_filters_and_what_is_not_known(archive):
    schedule(evening(archive), "one", "programme", [(SIX, SIX + 3000, "News")])
    schedule(archive, "one", "break", [(SIX + 600, SIX + 900, "")])
    asked = {"zone": "europe/paris", "start": "2026-03-01T19:00", "end": "2026-03-01 20:00", "channel": ["one", "two"]}
    asked |= {"by": ["programme"], "attribute": ["PARTY=green"], "adverts": False}
    found = report(archive, **asked, stills=False)
    assert [(row.programme, row.seconds) for row in found.rows] == [("News", 2700), (None, 1200)]
    assert found.statement == [
        "Airtime from 2026-03-01 19:00+01:00 to 2026-03-01 20:00+01:00, in the time zone Europe/Paris.",
        "Channels: one and two.",
        "Only people whose party is Green.",
        "Advert breaks are left out: 5 min of the time watched.",
        "No break is known on two in the time watched, so any adverts there are counted.",
        "Photographs, posters and graphics are left out.",
        "Passers-by who are neither listed nor named, and people who were hidden, are left out.",
        "There is no schedule for two in this range, so that time is outside any programme.",
        "The schedule names no programme for 10 min of the time watched.",
        "75% of the range was watched: 1 h 30 min of 2 h, summed over 2 channels.",
    ]
    assert [(each.watched, each.adverts, each.gaps) for each in found.coverage] == [
        (3600, 300, []),
        (1800, 0, [(SIX + 1800, SIX + 3600)]),
    ]
    schedule(archive, "one", "programme", [(SIX, SIX + 3600, "Talk")])
    schedule(archive, "one", "break", [])
    corrected = report(archive, **asked)
    assert [(row.programme, row.seconds) for row in corrected.rows] == [("Talk", 3600), (None, 600)]
    assert any("no break is known in the time watched" in each for each in corrected.statement)


@pytest.mark.parametrize("ends", [{"start": "08:35", "end": "08:36"}, {"start": "2026-03-02"}, {"end": "2026-03-01"}])
def test_a_range_outside_what_was_watched_is_told_as_such(folder_archive, ends):
    found = report(folder_archive, **ends)
    assert (found.rows, found.outside, found.watched_share) == ([], True, 0)
    assert found.statement[-1] == (
        "The range lies outside what was watched, which is from 2026-03-01 18:00+00:00 to 2026-03-01 19:00+00:00, "
        "in the time zone UTC."
    )


def test_files_are_reported_on_their_own_clocks_and_beside_live_feeds(folder_archive):
    films = Script("films").show("p1", 0, 4000).assign("t", "p1", 0, 9, stream="short").watch(0, 10, "short")
    films.play(folder_archive)
    found = report(folder_archive, cast=["films"], by=["day", "hour"], zone="Asia/Kolkata")
    assert [(row.day, row.hour, row.seconds) for row in found.rows] == [
        ("Day 1", "0:00:00", 3609),
        ("Day 1", "1:00:00", 400),
    ]
    assert found.statement[0] == "Airtime from 0:00:00 to 1:06:40, counted from the start of the video."
    assert found.watched_share == 1
    both = report(folder_archive, channel=["short", "three"], by=["hour"])
    assert [row.hour for row in both.rows] == ["0:00:00", "2026-03-01T18:00+00:00"]
    assert both.watched_share == 1


def test_what_airs_later_is_not_behind_an_earlier_figure_and_no_read_stays_open(archive):
    script = Script().show("p1", SIX, SIX + 10).play(archive)
    [row] = report(archive).rows
    script.show("p1", SIX + 20, SIX + 30).show("p1", SIX + 86400, SIX + 86410).play(archive)
    assert [each.start for each in reports.counted(archive, None, query_behind(row))] == [SIX]
    stream = reports.counted(archive, None, AirtimeQuery())
    assert next(stream).name == "Person 1"
    script.name("p1", "Ada").play(archive)
    assert list(stream)[-1].name == "Ada"


def test_a_query_takes_names_as_people_type_them(folder_archive):
    typed = report(folder_archive, by=["Party"], person=["ADA"], channel=["ONE"])
    assert typed == report(folder_archive, by=["attribute:Party"], identity=["ada"], channel=["one"])
    Script("other").watch(SIX, SIX + 9, "One").play(folder_archive)
    assert report(folder_archive, channel=["one"]).seconds == 3600
    with pytest.raises(InvalidError, match=r"choose from 'One', 'one'$"):
        report(folder_archive, channel=["ONE"])


@pytest.mark.parametrize(("length", "share"), [(360_000, "Under 0.1%"), (60.001, "99.9%"), (60, "100%")])
def test_the_share_watched_is_never_rounded_to_none_or_all(folder_archive, length, share):
    found = report(folder_archive, channel=["three"], start=SIX, end=SIX + length)
    assert any(each.startswith(f"{share} of the range") for each in found.statement)


def test_a_report_with_too_many_rows_is_refused(folder_archive, monkeypatch):
    monkeypatch.setattr(tally, "MAX_ROWS", 3)
    assert len(report(folder_archive, by=["person"]).rows) == 2
    with pytest.raises(InvalidError, match="over 3 rows; narrow"):
        report(folder_archive, by=["channel"])


async def test_a_figure_opens_its_appearances_and_a_mistake_is_refused_with_the_choices(client, archive):
    evening(archive)
    rows = (await client.get("/v1/airtime?by=attribute:Team&by=channel&channel=one&channel=three")).json()["rows"]
    assert [(row["attributes"], row["seconds"]) for row in rows] == [({"Team": None}, 3600), ({"Team": "Reds"}, 60)]
    [seen] = (await client.get(f"/v1/airtime/appearances?{rows[0]['behind']}&limit=5")).json()["appearances"]
    assert (seen["name"], seen["channel"], seen["spans"]) == ("Ada", "one", [[SIX, SIX + 3600]])
    both = (await client.get("/v1/airtime?by=&identity=ada&person=sport/p1")).json()
    assert ([row["seconds"] for row in both["rows"]], both["statement"][2]) == ([4265], "People: Ada and Bo.")
    for query, words in {
        "channel=uno": "there is no channel 'uno'; choose from 'one', 'spare', 'three', 'two'",
        "cast=film": "there is no cast 'film'; choose from 'news', 'sport'",
        "zone=Paris": "there is no time zone 'Paris'; give one of the IANA database, such as Europe/Paris",
        "zone=CEST": "database, such as Europe/Paris",
        "zone=PDT": "database, such as America/Los_Angeles",
        "zone=Europe/Londn": "database, such as Europe/London",
        "by=prty": "no grouping or attribute 'prty'; choose from 'person', 'channel', 'programme', 'hour', 'day'",
        "by=attribute:age": "there is no grouping or attribute 'age'",
        "person=Ad": "nobody is called 'Ad'; choose from 'Ada'",
        "attribute=party=Blue": "there is no party 'Blue'; choose from 'Green', 'Red'",
        "attribute=party": "is not KEY=VALUE",
        "programme=News": "there is no programme 'News'; load a schedule first",
        "person=p1": "a cast and an id, as in news/p5",
        "start=yesterday": "start: 'yesterday' is not a time; give seconds",
        "start=1772388000000": "give seconds, not milliseconds",
        "start=2&end=1": "the range ends before it starts",
        "stream=one": "stream: there is no such parameter; choose from zone, start, end, by, cast, channel",
    }.items():
        refusal = await client.get(f"/v1/airtime?{query}")
        assert (refusal.status_code, words in refusal.json()["error"]["message"]) == (422, True), refusal.text


async def test_a_token_for_one_cast_learns_nothing_of_another(archive, intake):
    tokens = Tokens({"secret": Caller("desk", "read", frozenset({"news"}))})
    schedule(evening(archive), "three", "programme", [(SIX, SIX + 60, "Goals")])
    async with (
        serving(create_app(archive, intake, tokens=tokens), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=url, headers={"Authorization": "Bearer secret"}, trust_env=False) as client,
    ):
        answers = [
            await client.get(f"/v1/airtime{route}")
            for route in ["", "/appearances", "/choices", "?channel=x", "?cast=x", "?attribute=party=x", "?programme=x"]
        ]
        assert answers[0].json()["seconds"] == 4205
        assert not [word for each in answers for word in ("sport", "three", "Bo", "Red", "Goals") if word in each.text]
        for query, status in ("cast=sport", 422), ("person=Bo", 422), ("person=sport/p1", 422), ("identity=bo", 404):
            assert (await client.get(f"/v1/airtime?{query}")).status_code == status


async def test_every_route_takes_iso_times_and_several_streams_and_refuses_other_repeats(client, archive):
    evening(archive)
    asked = "start=2026-03-01T18:01Z&end=2026-03-01T19:30+01:00&stream=one&stream=two"

    async def get(route, query=asked):
        return (await client.get(f"/v1/{route}?{query}")).raise_for_status().json()

    assert [each["screen_time"] for each in (await get("casts/news/people"))["people"]] == [1740 + 540]
    assert [each["stream"] for each in (await get("casts/news/report"))["streams"]] == ["one", "two"]
    assert (await get("casts/news/timeline", f"{asked}&person=p1"))["people"] == {"p1": [[SIX + 60, SIX + 1800]]}
    assert (await get("casts/news/people/p1/appearances", "stream=spare&stream=two"))["total"] == 2
    assert (await get("identities/ada/appearances", f"{asked}&stream=three"))["total"] == 2
    assert [each["screen_time"] for each in (await get("identities/ada/timeline"))["channels"]] == [1740, 540]
    assert await get("casts/news/boxes", "stream=one&start=2026-03-01T18:00Z&end=2026-03-01T18:01Z") == {"people": []}
    assert (await client.get("/v1/casts/news/people?stream=uno&stream=two")).status_code == 404
    for route, name in [
        ("casts/news/people", "start"),
        ("casts/news/report.csv", "end"),
        ("casts/news/picture", "stream"),
        ("casts/news/boxes", "stream"),
        ("identities/ada/appearances", "cast"),
        ("alerts", "cast"),
        ("airtime", "zone"),
    ]:
        refusal = (await client.get(f"/v1/{route}?{name}=1&{name}=2")).json()["error"]
        assert refusal["message"] == f"{name}: it is given 2 times, and takes one value; give it once"
    assert (Range(stream="one").stream, Range(stream="one").streams) == ("one", ["one"])


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90.5", 90.5),
        ("12:30", 750),
        ("1:02:03.5", 3723.5),
        ("2026-03-01t18:00z", SIX),
        ("2026-03-01T19:00 01:00", SIX),
        ("2026-03-01 23:30:00 0530", SIX),
        ("2026-03-01 19:00", SIX),
        ("2026-03-01", SIX - 19 * 3600),
        *((text, None) for text in ["", "nan", "inf", "1:2:3:4", "2026-02-30", "9999-01-01", "1/3/2026"]),
    ],
)
def test_a_time_is_read_as_people_write_it(text, seconds):
    if seconds is None:
        with pytest.raises(ValueError, match="; give seconds"):
            moment(text)
    else:
        assert moment(text, "Europe/Paris") == seconds
