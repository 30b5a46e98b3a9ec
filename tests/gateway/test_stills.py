"""Stills and confidence over HTTP, in the client and on the command line."""

import asyncio

import pytest

from castline.cli.outputs import print_casts
from castline_client import Client
from tests.cli.command import castline
from tests.gateway.parts import Script

NEWS = "/v1/casts/news"


def bulletin(archive, *, stills=True):
    """p1 is the anchor, whose portrait is shown too. p2 is only ever a photograph, and is the longest on screen."""
    script = Script().show("p1", 0, 10, confidence=0.98).show("p1", 10, 14, confidence=0.4).show("p1", 14, 16)
    script.show("p1", 16, 20, still=stills, confidence=0.9).show("p2", 20, 50, still=stills, confidence=0.95)
    return script.spot("p1", "p1@0", 0).spot("p2", "p2@20", 20).play(archive)


async def get(client, route, **query):
    return (await client.get(f"{NEWS}/{route}", params=query)).raise_for_status().json()


@pytest.mark.parametrize(
    ("query", "starts"),
    [
        ({"min_confidence": 0}, [16, 14, 10, 0]),
        ({"min_confidence": 0.9}, [16, 0]),
        ({"confidence_below": 0.9}, [10]),
        ({"still": True}, [16]),
        ({"still": False}, [14, 10, 0]),
        ({"still": False, "min_confidence": 0.01, "start": 11}, [10]),
    ],
)
async def test_appearances_are_filtered_and_their_total_follows(client, archive, query, starts):
    bulletin(archive)
    page = await get(client, "people/p1/appearances", limit=2, **query)
    assert [each["start"] for each in page["appearances"]] == starts[:2]
    assert (page["total"], page["next_offset"]) == (len(starts), 2 if len(starts) > 2 else None)


async def test_people_reports_timelines_and_sightings_show_stills_apart(client, archive):
    async def listed(route, **query):
        people = (await get(client, route, **query))["people"]
        return [(each["id"], each["screen_time"], each["still_time"], each["on_air_as_still"]) for each in people]

    bulletin(archive)
    anchor, photograph = ("p1", 20, 4, False), ("p2", 30, 30, True)
    for route in "people", "report":
        assert await listed(route) == await listed(route, start=0) == [photograph, anchor]
        assert await listed(route, order="in_person") == [anchor, photograph]
        assert await listed(route, min_confidence=0.9) == [photograph, ("p1", 14, 4, False)]
        assert await listed(route, min_confidence=0.96) == [("p1", 10, 0, False)]
    assert (await get(client, "timeline", person=["p1", "p2"]))["stills"] == {"p1": [[16, 20]], "p2": [[20, 50]]}
    assert (await get(client, "timeline", person="p1", min_confidence=0.9))["people"] == {"p1": [[0, 10], [16, 20]]}
    assert [each["still"] for each in (await get(client, "sightings"))["sightings"]] == [True, False]
    for query in "min_confidence=1.5", "min_confidence=nan", "order=name":
        assert (await client.get(f"{NEWS}/people?{query}")).status_code == 422


async def test_the_csv_counts_stills_as_it_always_has(client, archive):
    bulletin(archive)
    assert (await client.get(f"{NEWS}/report.csv")).content == (
        b"kind,person,name,stream,seconds,appearances,start,end\r\n"
        b"person,p2,,,30.0,1,20.0,50.0\r\nperson,p1,,,20.0,4,0.0,20.0\r\n"
    )


async def test_the_client_and_the_report_command_take_the_filters(client, archive):
    def ask(url):
        with Client(url) as own:
            news = own.cast("news")
            found = news.appearances("p1", min_confidence=0.5, still=False)
            assert [(each.confidence, each.still) for each in found] == [(0.98, False)]
            assert [each.time_in_person for each in news.people(order="in_person", min_confidence=0.5).people] == [
                10,
                0,
            ]
            assert news.report(min_confidence=0.5).min_confidence == 0.5
        printed = castline("report", "news", "--url", url, "--min-confidence", 0.96).stdout
        assert printed.splitlines()[1:] == ["person,p1,,,10.0,1,0.0,10.0"]

    bulletin(archive)
    await asyncio.to_thread(ask, str(client.base_url))


@pytest.mark.parametrize(
    ("stills", "table"),
    [
        (True, ["person in person as a still appearances", "p1 0:16.0 0:04.0 4", "p2 0:00.0 0:30.0 1"]),
        (False, ["person screen time appearances", "p2 0:30.0 1", "p1 0:20.0 4"]),
    ],
)
def test_the_printed_cast_shows_still_time_if_there_is_any(archive, capsys, stills, table):
    bulletin(archive, stills=stills)
    print_casts(archive)
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:]] == table
