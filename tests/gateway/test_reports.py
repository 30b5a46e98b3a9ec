import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.archive import Archive
from castline.archive.queries import airtime, casts
from castline.messages.api import Selection
from tests.gateway.parts import Script

NOON = 1_800_000_000
seconds = st.integers(0, 30)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), seconds, st.integers(1, 9))), seconds, seconds)
def test_figures_within_a_range_agree_with_a_count_of_seconds(tracks, start, length):
    archive, script = Archive(), Script().listed("a").listed("b").listed("c")
    for number, (person, stream, first, span) in enumerate(tracks):
        script.assign(f"t{number}", person, first, first + span, stream=stream)
    script.play(archive)
    shown = {p: [{(s, t) for t in range(a, a + n)} for who, s, a, n in tracks if who == p] for p in "abc"}
    within = {
        p: [found for each in shown[p] if (found := {m for m in each if 0 <= m[1] - start < length})] for p in "abc"
    }
    together = {p: len(set().union(*shown["a"]) & set().union(*shown[p])) for p in "bc"}
    with archive.reading("news") as reading:
        people = casts.people(reading, Selection(start=start, end=start + length)).people
        companions = airtime.companions(reading, "a", 9)
        met = [airtime.were_together(reading, reading.key_of("a"), reading.key_of(p)) for p in "bc"]
    expected = {p: (len(set().union(*each)), len(each)) for p, each in within.items() if each}
    assert {person.id: (person.screen_time, person.appearances) for person in people} == expected
    assert {each.person.id: each.seconds for each in companions} == {p: n for p, n in together.items() if n}
    assert met == [bool(time) for time in together.values()]


async def test_a_report_counts_across_merges_and_pieces_and_shows_the_gaps(client, archive, clock):
    clock.now = NOON + 99  # The feed is live, with a delay.
    script = Script().listed("p1")
    for piece in range(3):
        script.assign(f"t{piece}", "p1", NOON + 2 * piece, NOON + 2 * piece + 2, appearance="t0")
        script.watch(NOON + 2 * piece, NOON + 2 * piece + 2)
    script.show("p2", NOON + 60, NOON + 70).merge("p2", "p1").play(archive)
    assert (await client.get("/v1/casts/news/report")).json()["streams"][0]["gaps"] == [[NOON + 6, NOON + 60]]
    assert (await client.get("/v1/casts/news/report.csv?from=1")).status_code == 422
    clock.now = NOON + 500
    whole = (await client.get("/v1/casts/news/report")).json()
    assert [(each["id"], each["screen_time"], each["appearances"]) for each in whole["people"]] == [("p1", 16, 2)]
    assert whole["streams"] == [
        {"stream": "one", "watched": 16, "gaps": [[NOON + 6, NOON + 60], [NOON + 70, NOON + 500]]}
    ]
    part = (await client.get("/v1/casts/news/report", params={"start": NOON - 10, "end": NOON + 900})).json()
    assert part["streams"][0]["gaps"] == [[NOON - 10, NOON], [NOON + 6, NOON + 60], [NOON + 70, NOON + 500]]


@pytest.mark.parametrize("name", ["=1+1", "+cmd|x", "@SUM(1)", "-2+3"])
async def test_a_name_is_no_formula_in_a_spreadsheet(client, archive, name):
    Script().show("p1", 0, 2).name("p1", name).watch(0, 1, name).watch(5, 6, name).play(archive)
    person, gap = csv.DictReader(io.StringIO((await client.get("/v1/casts/news/report.csv")).text))
    assert person["name"] == gap["stream"] == f"'{name}"


async def test_captions_name_everyone_on_screen_as_text(client, archive):
    Script().show("p1", 1, 3661.5).show("p2", 2, 3).name("p2", "<b> & -->").play(archive)
    odd = "&lt;b&gt; &amp; --&gt;"
    assert (await client.get("/v1/casts/news/captions.vtt")).text.split("\n\n") == [
        "WEBVTT",
        "00:00:01.000 --> 00:00:02.000\n<v Person 1>Person 1</v>",
        f"00:00:02.000 --> 00:00:03.000\n<v {odd}>{odd}</v>\n<v Person 1>Person 1</v>",
        "00:00:03.000 --> 01:01:01.500\n<v Person 1>Person 1</v>\n",
    ]


async def test_a_live_feeds_captions_count_from_the_start_of_the_range(client, archive):
    Script().show("p1", NOON, NOON + 9).watch(0, 1, "other").play(archive)
    assert (await client.get("/v1/casts/news/captions.vtt")).status_code == 422
    captions = await client.get("/v1/casts/news/captions.vtt", params={"stream": "one", "start": NOON + 5})
    assert "00:00:00.000 --> 00:00:04.000" in captions.text


async def test_a_years_timeline_is_drawn_in_whole_days(client, archive):
    day = 86_400
    Script().show("p1", 3 * day + 5, 3 * day + 9).show("p1", 200 * day, 201 * day + 1).play(archive)
    asked = {"person": "p1", "start": 0, "end": 365 * day}
    drawn = (await client.get("/v1/casts/news/timeline", params=asked)).json()["people"]
    assert drawn == {"p1": [[3 * day, 4 * day], [200 * day, 202 * day]]}
