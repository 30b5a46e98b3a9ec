"""The routes, the client and the command, on both transports."""

import base64
import random
from contextlib import closing

import psycopg
import pytest

from castline.archive import Archive
from castline.gateway.web import schedule as routes
from castline.runtime.backup import back_up
from castline.transport import reset_cast
from castline_client import ApiError, Client
from tests.cli.command import eventually
from tests.cli.forked import Forked
from tests.gateway.conftest import client, intake
from tests.schedule.sending import programmes, table, with_kinds
from tests.schedule.test_signalled import shots

__all__ = ["client", "intake"]


def schedules_of(site, token="desk"):
    return site.clients[token].schedule()


def listed(schedules, *channels, **query):
    return [(each.channel, each.title, each.start, each.end) for each in schedules.entries(channels, **query)]


def test_a_corrected_schedule_corrects_the_report_and_outlasts_a_reset(folder_site, tmp_path):
    def report():
        rows = folder_site.get("airtime", by="programme", adverts="false")["rows"]
        return {row["programme"]: row["seconds"] for row in rows}

    schedules = schedules_of(folder_site)
    assert not schedules.send(table("News,0,10,Early", "News,10,20,Late").encode()).channels[0].has_stream
    folder_site.air("news", *["ada"] * 10, at=0, breaks=[{"start": 1, "end": 2}])
    assert report() == {"Early": 9, "Late": 10}
    assert schedules.send(with_kinds("news,0,14,Early,", "news,4,6,,advert").encode()).channels[0].has_stream
    assert report() == {"Early": 11, "Late": 6}
    assert schedules.remove(["news"], start=5, end="0:00:16").entries == 3
    assert report() == {"Early": 3, None: 11, "Late": 4}

    back_up(folder_site.data, tmp_path / "copy")
    folder_site.stop()
    reset_cast(folder_site.data, "news")
    folder_site.start()
    folder_site.air("news", *["ada"] * 10, at=0)
    assert report() == {"Early": 4, None: 11, "Late": 4}
    with closing(Archive(database=tmp_path / "copy" / "archive.db")) as copy:
        assert programmes(copy, "news") == [("Early", 0, 5), ("Late", 16, 20)]


def test_tokens_read_their_own_channels_and_only_one_for_all_casts_writes(folder_site):
    folder_site.send(folder_site.two_channels())
    content = table("news,0,9,Bulletin", "sport,0,9,Match", "Later,0,9,Film").encode()
    schedules_of(folder_site).send(content)
    assert [each[0] for each in listed(schedules_of(folder_site, "wall"))] == ["later", "news", "sport"]
    assert listed(schedules_of(folder_site, "sport")) == [("sport", "Match", 0, 9)]
    page = folder_site.get("schedule", offset=1, limit=1)
    assert ([each["title"] for each in page["entries"]], page["total"], page["next_offset"]) == (["Bulletin"], 3, 2)
    for token, code, act in (
        ("sport", "not_found", lambda schedules: listed(schedules, "news")),
        ("sport", "forbidden", lambda schedules: schedules.send(content)),
        ("sport", "forbidden", lambda schedules: schedules.remove(["sport"])),
        ("wall", "forbidden", lambda schedules: schedules.send(content)),
        ("desk", "not_found", lambda schedules: schedules.remove(["misspelt"])),
        ("desk", "invalid", lambda schedules: schedules.remove(["news"], start="soon")),
        ("desk", "invalid", lambda schedules: schedules.remove(["news"], start=9, end=0)),
        ("desk", "invalid", lambda schedules: schedules.send(content, zone="Paris")),
    ):
        with pytest.raises(ApiError) as refusal:
            act(schedules_of(folder_site, token))
        assert refusal.value.code == code


async def test_a_schedule_that_the_archive_has_not_read_is_pending(client, intake, monkeypatch):
    async def stored(pieces):
        return [None] * len(pieces)

    monkeypatch.setattr(routes, "WAIT_SECONDS", 0.05)
    monkeypatch.setattr(intake, "submit", stored)
    answer = await client.post("/v1/schedule", content=table("tv,0,9,News"))
    assert (answer.status_code, answer.json()["pending"]) == (202, True)


def test_the_command_sends_lists_and_removes(tmp_path):
    def schedule(*arguments, status=0):
        process = Forked(tmp_path, "schedule", *arguments, "--data", tmp_path / "data")
        assert process.wait() == status, process.stderr
        return process

    (file := tmp_path / "tv.csv").write_text(table("one,2026-07-01 18:00,2026-07-01 19:00,=News", "one,x,y,Talk"))
    assert "give the schedule's zone" in schedule(file, status=1).stderr
    sent = schedule(file, "--zone", "Europe/London", "--channel", "one=tv")
    stretch = "from 2026-07-01 18:00+01:00 to 2026-07-01 19:00+01:00"
    assert sent.stdout == f"tv: 1 programme and 0 breaks, {stretch} (no stream yet)\n"
    assert "tv.csv:3: 'x' is not a time" in sent.stderr
    schedule("--remove", "--channel", "TV", "--start", "2026-07-01T17:30Z")
    assert schedule("--list").stdout.splitlines() == [
        "channel,start,end,title,kind,source",
        "tv,2026-07-01 17:00+00:00,2026-07-01 17:30+00:00,'=News,programme,schedule",
    ]


def test_on_kafka_a_large_schedule_goes_through_a_gateway_that_only_reads(on_kafka, postgres):
    database, chance = postgres.new_database(), random.Random(1)
    on_kafka.serve("--role", "clusterer")
    on_kafka.serve("--role", "archiver", "--database", database)
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("CREATE ROLE listings LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO listings")
    gateway = on_kafka.serve("--role", "gateway", "--database", database.replace("postgres@", "listings@"))
    # Random titles do not compress, so this is over a broker's limit for one record.
    titles = [base64.b32encode(chance.randbytes(600)).decode() for _ in range(2000)]
    with Client(gateway.url) as client:
        schedules = client.schedule()
        receipt = schedules.send(table(*(f"tv,{at},{at + 1},{title}" for at, title in enumerate(titles))).encode())
        assert not receipt.pending
        assert [each.title for each in schedules.entries()] == titles
        assert len(on_kafka.read("faces")) > 2

        schedules.remove(["tv"], start=1)
        client.send(shots(0, 10, (3, 7)))
        eventually(lambda: listed(schedules) == [("tv", titles[0], 0, 1), ("tv", None, 3, 7)])
