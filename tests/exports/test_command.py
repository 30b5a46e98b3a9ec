import csv
import io
import json
import re
import time
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from castline.cli.main import app
from castline.errors import CastlineError
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process, stored_archive
from castline.settings import Settings
from tests.exports.night import DAY, FORMULA, NIGHT, ZOE
from tests.exports.server import served
from tests.gateway.service import broadcast

PARIS = "--zone", "europe/paris"


@pytest.fixture
def run(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **variables):
        variables = {"CASTLINE_URL": url} | variables
        return CliRunner().invoke(app, ["report", *map(str, arguments)], env=variables, catch_exceptions=False)

    return run


@pytest.fixture
def _in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


def figures(result, *titles):
    rows = csv.DictReader(io.StringIO(result.stdout.removeprefix("\ufeff")))
    return [tuple(row[title] for title in titles) for row in rows if row.get("kind") != "gap"]


def test_the_released_report_keeps_its_bytes_and_counts_every_stream(run, client):
    streams = ["BBC Two", "three"]
    both = run("tv", "--stream", streams[0], "--stream", streams[1], CASTLINE_ZONE="Asia/Tokyo")
    assert both.stdout_bytes.decode() == client.cast("tv").report_csv(stream=streams)
    assert figures(both, "kind", "seconds") == [("person", "11.0")]
    assert figures(run("tv", CASTLINE_STREAM="BBC Two"), "seconds") == [("10.0",)]


@pytest.mark.parametrize(
    ("arguments", "seconds"),
    [
        ("--by party,programme --channel one", ["120.5", "7.0"]),
        ("--by attribute:party --by day --programme 20/20", ["120.5"]),
        ("--by cHannel --attribute code=007", ["127.5", "1.0"]),
        ("tv --person p2", ["11.0"]),
        ("--person izoe --person tv/p2", ["128.5", "11.0"]),
        ("tv --no-adverts --no-stills --min-confidence 0.5", ["30.5"]),
    ],
)
def test_any_option_of_the_airtime_report_gives_that_report(run, arguments, seconds):
    found = figures(run(*arguments.split(), CASTLINE_ZONE="UTC"), "seconds", "time_zone")
    assert found == [(each, "UTC") for each in seconds]


def test_the_table_lines_up_and_cannot_steer_the_terminal(run):
    lines = run("tv", "--by", "person,party", "--format", "table", *PARIS).stdout.splitlines()
    assert lines[:5] == [
        "Name             Identity  party  Airtime  Appearances",
        f"{ZOE}  izoe      Écolo  0:02:08            3",
        f"{FORMULA}  iodd      ab     0:00:11            2",
        "Total                             0:02:18",
        "",
    ]
    assert "Europe/Paris" in lines[5]


def test_the_suffix_chooses_the_format(run):
    for name in "r.XLSX", "r.Parquet", "r.otio", "r.jsonl", "r.json", "r.2026-10", "r.txt":
        assert run("tv", "--out", name).exit_code == 0
    assert openpyxl.load_workbook("r.XLSX")["Airtime"]["A2"].value == ZOE
    assert len(pd.read_parquet("r.Parquet")) == len(pd.read_json("r.jsonl", lines=True)) == 5
    assert json.loads(Path("r.otio").read_text())["OTIO_SCHEMA"] == "Timeline.1"
    assert json.loads(Path("r.json").read_text())["cast"] == "tv"
    assert Path("r.2026-10").read_bytes() == Path("r.txt").read_bytes() == run("tv").stdout_bytes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("tv --out r.pdf", "does not write .pdf"),
        ("tv --out r.xls", "does not write .xls"),
        ("tv --out r.csv --format json", "the name says csv, and --format says json"),
        ("tv --out r.txt --format xlsx", "the name says txt"),
        ("--appearances --out r.xlsx", "appearances are not written as xlsx"),
        ("tv --by day --out r.vtt", "captions are of one cast"),
        ("--out absent/r.xlsx", "absent/r.xlsx: No such file"),
        ("--by prty --out r.csv", "choose from 'person', .*'code'"),
        ("--person Zoe --out r.csv", f"nobody is called 'Zoe'; choose from '{ZOE}'"),
        ("--channel nine --out r.parquet", "no channel 'nine'"),
        ("--zone Paris", "such as Europe/Paris; correct --zone"),
        ("tv --start 08:36 --end 08:35", "ends before it starts"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(run, arguments, cause):
    with pytest.raises(CastlineError, match=cause):
        run(*arguments.split())
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "start", "end"),
    [
        ("tv --start 02:30 --end 2:31", NIGHT + 1800, NIGHT + 1860),
        ("tv --start 04:00 --end 04:00:30", NIGHT - DAY + 7200, NIGHT - DAY + 7230),
        ("tv --start 23:00 --end 02:30", NIGHT - 3 * 3600, NIGHT + 1800),
        ("tv --start 2026-10-24T23:00 --end 02:30", NIGHT - 3 * 3600, NIGHT + 1800),
        ("tv --start 23:00 --end 2026-10-25T00:30Z", NIGHT - 3 * 3600, NIGHT + 1800),
        ("tv --start 05:00", NIGHT - DAY + 3 * 3600, None),
        ("tv --end 24:00", None, NIGHT + 23 * 3600),
        ("film --start 08:35 --end 08:36", 515, 516),
        ("--start 08:35 --end 08:36", 515, 516),
    ],
)
def test_a_time_of_day_is_on_the_latest_day_on_which_it_was_watched(run, arguments, start, end):
    result = run(*arguments.split(), *PARIS, "--format", "json")
    assert [json.loads(result.stdout)["query"][each] for each in ("start", "end")] == [start, end]
    assert "outside" not in result.stderr


@pytest.mark.usefixtures("_in_new_york")
def test_without_a_zone_it_is_local_time(run):
    result = run("tv", "--start", "20:30", "--end", "20:31", "--stream", "one")
    assert figures(result, "kind", "seconds") == [("person", "30.5")]


@pytest.mark.parametrize(
    ("arguments", "watched"),
    [
        ("tv --start 08:35 --end 08:36", "2026-10-24 02:00.*2026-10-25 03:00"),
        ("tv --start 100 --end 200 --out r.xlsx", "2026-10-24 02:00.*2026-10-25 03:00"),
        ("tv --end 2020-01-01 --appearances", "2026-10-24 02:00.*2026-10-25 03:00"),
        ("film --start 12:00", "0:00:00 to 0:10:00"),
    ],
)
def test_a_range_that_was_not_watched_is_told_what_was(run, arguments, watched):
    assert re.search(f"outside what was watched.*{watched}", run(*arguments.split(), CASTLINE_ZONE=PARIS[1]).stderr)


def test_a_data_folder_gives_the_same_as_a_gateway_on_it(run, tmp_path):
    with one_process(tmp_path / "data", Settings()) as (transport, _):
        transport.accept(broadcast(30))
    with stored_archive(tmp_path / "data", None, Keeping()) as archive, served(archive) as url:
        for arguments in "--by person,hour --start 0:05", "news --appearances --person p1", "--format otio":
            stored, asked = (run(*arguments.split(), *place).stdout for place in (["--data", "data"], ["--url", url]))
            assert stored == asked
            assert "Person 1" in stored


def test_it_writes_through_a_link_and_keeps_who_may_read_the_file(run):
    Path("private.csv").touch(0o600)
    Path("latest.csv").symlink_to("private.csv")
    run("--out", "latest.csv")
    assert ZOE in Path("private.csv").read_text()
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600
