import io
from datetime import UTC, date, datetime
from itertools import count
from zoneinfo import ZoneInfo

import duckdb
import httpx2
import pandas as pd
import pytest

from castline.archive import reports
from castline.errors import AwayError
from castline.gateway.downloads import Downloads, appearances
from castline.messages.airtime import AirtimeQuery
from castline_client import ApiError, Client
from tests.exports.night import FORMULA, NIGHT, THE_NIGHT, ZOE, record_the_night
from tests.exports.server import served
from tests.reports.parts import report, schedule

ON_ONE = THE_NIGHT | {"channel": "one"}


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr(appearances, "TEXT_BATCH", 1)
    monkeypatch.setattr(appearances, "PARQUET_BATCH", 1)


def test_pandas_reads_the_csv_with_its_types_on_both_databases(archive, tmp_path):
    record_the_night(archive)
    with served(archive) as url, Client(url) as client:
        client.save_appearances(tmp_path / "night.CSV", **ON_ONE)
    read = pd.read_csv(tmp_path / "night.CSV", parse_dates=["start", "end"])
    assert read.start.dt.tz_convert("Europe/Paris").astype(str).tolist() == [
        "2026-10-25 02:30:00+02:00",
        "2026-10-25 02:30:00+01:00",
    ]
    assert (read.end - read.start).dt.total_seconds().tolist() == read.seconds.tolist() == [30.5, 90]
    columns = ["name", "channel", "attribute:Channel", "programme", "still", "confidence"]
    assert read[columns].to_numpy().tolist()[0] == [ZOE, "one", "hers", "20/20", False, 0.9]


def test_appearances_by_programme_sum_to_the_report(archive):
    record_the_night(archive)
    night = int(NIGHT)
    schedule(archive, "one", "programme", [(night, night + 1810, "News"), (night + 1820, night + 5430, "Film")])
    asked = THE_NIGHT | {"channel": ["one"], "by": ["programme"]}
    parts = Downloads(archive, None, "").appearances("csv", AirtimeQuery(**asked)).parts
    sums = pd.read_csv(io.BytesIO(b"".join(parts))).fillna({"programme": ""}).groupby("programme").seconds.sum()
    rows = {row.programme or "": row.seconds for row in report(archive, **asked).rows}
    assert sums.to_dict() == rows == {"News": 10, "Film": 40.5, "": 70}


@pytest.mark.usefixtures("one_at_a_time")
def test_another_library_reads_the_parquet_file(client, tmp_path):
    client.save_appearances(path := tmp_path / "all.parquet", zone="Europe/Paris")
    with duckdb.connect() as database:
        read = database.read_parquet(str(path))
        types = dict(zip(read.columns, map(str, read.types), strict=True))
        rows = read.select("id, name, epoch(start), stream_start, code").fetchall()
    assert [types[each] for each in ("start", "seconds", "still")] == ["TIMESTAMP WITH TIME ZONE", "DOUBLE", "BOOLEAN"]
    assert len(rows) == 6
    assert rows[:2] == [("c", FORMULA, NIGHT + 1810, NIGHT + 1810, None), ("e", ZOE, None, 515, "007")]
    assert str(pd.read_parquet(path).start[0]) == "2026-10-25 02:30:10+02:00"


@pytest.mark.parametrize(("form", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_with_no_appearance_there_are_still_the_columns(client, form, read):
    empty, full = (read(io.BytesIO(b"".join(client.export_appearances(form, start=at)))) for at in (NIGHT + 9000, 0))
    assert (len(empty), list(empty)) == (0, list(full))


def test_the_client_gives_the_appearances_behind_a_figure(client):
    paris = {"zone": "Europe/Paris", "start": date(2026, 10, 25), "end": datetime(2026, 10, 25, 3)}
    report = client.airtime(by="hour", attribute={"party": "écolo"}, channel={"one", "three"}, **paris)
    assert (report.start, report.end) == (NIGHT - 7200, NIGHT + 7200)
    assert [[each.id for each in client.appearances(row)] for row in report.rows] == [["a"], ["b"]]
    assert [row.seconds for row in client.airtime(by=[], **THE_NIGHT).rows] == [131.5]
    since = datetime.fromtimestamp(NIGHT, UTC).astimezone(ZoneInfo("Asia/Tokyo"))
    people = client.cast("tv").report(start=since, stream=["BBC Two", "three"]).people
    assert [(each.id, each.screen_time) for each in people] == [("p2", 11)]


@pytest.mark.usefixtures("one_at_a_time")
@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl"])
def test_appearances_are_read_only_as_far_as_they_are_taken(night, monkeypatch, form):
    some, taken = next(reports.counted(night, None, AirtimeQuery())), count()
    monkeypatch.setattr(reports, "counted", lambda *_: (some for _ in zip(range(1000), taken, strict=False)))
    parts = Downloads(night, None, "").appearances(form, AirtimeQuery()).parts
    assert all(next(parts) for _ in range(3))
    assert next(taken) == 3


@pytest.mark.usefixtures("one_at_a_time")
@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize(("good", "cause"), [(0, "the database is away"), (2, "broke off")])
def test_a_failure_is_an_error_and_leaves_the_file_as_it_was(client, night, monkeypatch, tmp_path, form, good, cause):
    some = next(reports.counted(night, None, AirtimeQuery()))

    def failing(*_):
        yield from [some] * good
        raise AwayError("the database is away")

    monkeypatch.setattr(reports, "counted", failing)
    (path := tmp_path / f"kept.{form}").write_text("earlier")
    with pytest.raises(ApiError, match=cause):
        client.save_appearances(path)
    assert {each: each.read_text() for each in tmp_path.iterdir()} == {path: "earlier"}


@pytest.mark.parametrize("route", [".csv", ".xlsx", "/appearances.csv", "/appearances.parquet", "/appearances.otio"])
def test_a_bad_query_is_refused_as_on_any_route(url, route):
    for query in {"channel": "nine"}, {"from": 1}:
        answer = httpx2.get(f"{url}/v1/airtime{route}", params=query, trust_env=False)
        assert (answer.status_code, answer.json()["error"]["code"]) == (422, "invalid")
