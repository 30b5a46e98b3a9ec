import io
from datetime import datetime, timedelta

import httpx2
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

from castline.gateway.downloads.cells import excel_text
from tests.exports.night import FORMULA, NIGHT, THE_NIGHT, ZOE

BY_HOUR = THE_NIGHT | {"by": ["person", "hour"], "channel": ["one", "BBC Two"]}
TWO = datetime(2026, 10, 25, 2)


def workbook(client, **query):
    return openpyxl.load_workbook(io.BytesIO(b"".join(client.export_airtime("xlsx", **query))))


def table(client, **query):
    return pd.read_csv(io.BytesIO(b"".join(client.export_airtime("csv", **query))))


def test_a_workbook_holds_real_values_a_total_and_what_it_covers(client):
    book = workbook(client, **BY_HOUR)
    assert list(book["Airtime"].values) == [
        ("Name", "Identity", "Hour", "UTC offset", "Airtime", "Seconds", "Appearances"),
        (ZOE, "izoe", TWO, "UTC+02:00", timedelta(seconds=30.5), 30.5, 1),
        (FORMULA, "iodd", TWO, "UTC+02:00", timedelta(seconds=10), 10, 1),
        (ZOE, "izoe", TWO, "UTC+01:00", timedelta(seconds=90), 90, 1),
        (None,) * 7,
        ("Total", None, None, None, timedelta(seconds=130.5), 130.5, None),
    ]
    assert book["Airtime"].freeze_panes == "A2"
    assert book["Airtime"].column_dimensions["A"].width > len(FORMULA)
    assert [sentence for (sentence,) in book["About"].values][1:] == client.airtime(**BY_HOUR).statement
    assert list(book["Coverage"].values)[1] == ("BBC Two", timedelta(hours=1), timedelta(), 1)
    assert list(book["Gaps"].values)[1:] == [
        ("BBC Two", TWO, "UTC+01:00", TWO.replace(hour=3), "UTC+01:00", timedelta(hours=1))
    ]


def test_each_end_of_a_gap_has_its_own_offset(client):
    gaps = workbook(client, **THE_NIGHT | {"channel": "BBC Two", "start": NIGHT - 60, "end": NIGHT + 7200})["Gaps"]
    assert [row[2::2] for row in gaps.values][1:] == [("UTC+02:00",) * 2, ("UTC+01:00",) * 2]
    spring = workbook(client, zone="Europe/Paris", channel="one", start=NIGHT, end="2027-04-01")["Gaps"]
    assert list(spring.values)[1][2::2] == ("UTC+01:00", "UTC+02:00")


def test_a_range_on_two_clocks_has_no_one_start(client):
    about = table(client).iloc[0]
    assert (pd.isna(about.range_start), about.range_end) == (True, "2026-10-25 02:00:00")


def test_users_text_stays_text_in_a_workbook(client):
    by = ["person", "programme", "attribute:party", "attribute:code", "attribute:Channel", "channel"]
    book = workbook(client, **BY_HOUR | {"by": by})
    header, hers, odd, *_ = book["Airtime"].values
    assert header[2:7] == ("Programme", "party", "code", "attribute:Channel", "Channel")
    assert hers[2:7] == ("20/20", "Écolo", "007", "hers", "one")
    assert (odd[0], unescape(odd[3])) == (FORMULA, "a\x07\nb")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink]


def test_the_csv_is_one_plain_table_that_states_its_range(client, url):
    answer = httpx2.get(f"{url}/v1/airtime.csv", params=BY_HOUR, trust_env=False)
    assert answer.content.startswith(b"\xef\xbb\xbfname,")
    name = "airtime_2026-10-25T0200+0200_to_2026-10-25T0300+0100.csv"
    assert answer.headers["content-disposition"] == f'attachment; filename="{name}"'
    read = pd.read_csv(io.BytesIO(answer.content), parse_dates=["hour", "range_start"])
    assert read[["name", "hour", "utc_offset", "seconds"]].to_numpy().tolist() == [
        [ZOE, TWO, "UTC+02:00", 30.5],
        [f"'{FORMULA}", TWO, "UTC+02:00", 10],
        [ZOE, TWO, "UTC+01:00", 90],
    ]
    about = read[["range_start", "time_zone", "watched_share"]].drop_duplicates()
    assert about.to_numpy().tolist() == [[TWO, "Europe/Paris", 0.75]]
    assert read.statement.dropna().tolist() == [" ".join(client.airtime(**BY_HOUR).statement)]


def test_an_empty_report_still_says_why(client):
    [row] = table(client, start=NIGHT + 9000, end=NIGHT + 9999).itertuples()
    assert (row.name, row.seconds) == ("Total", 0)
    assert "outside what was watched" in row.statement


def test_a_file_on_its_own_clock_has_positions_and_no_dates(client):
    asked = {"cast": "film", "by": ["day", "hour"]}
    assert list(workbook(client, **asked)["Airtime"].values)[1][:3] == ("Day 1", timedelta(), None)
    assert table(client, **asked)[["hour", "range_end"]].to_numpy().tolist() == [["0:00:00", 600]]


@pytest.mark.parametrize(
    "text",
    ["007", "20/20", "9-1-1", "1E5", "7:30 pm", "May 4", "1.10", "50%", "true", "+49", "-1", "@a", "\t=1", "1" * 16],
)
def test_text_that_excel_would_change_is_marked_as_text(text):
    assert excel_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["24", "0", "May", "60 Minutes", "E4", "France 2", "Marc 2", "O'Hara", "(a)", ""])
def test_other_text_is_left_alone(text):
    assert excel_text(text) == text
