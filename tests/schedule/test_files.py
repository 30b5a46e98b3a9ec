"""Schedules as people save them, and which stream each channel goes to."""

import gzip
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castline.archive import Archive
from castline.errors import InvalidError
from castline.gateway import schedules
from castline.gateway.schedules import files, guide
from tests.gateway.parts import Script
from tests.schedule.sending import breaks, programmes, send, table, with_kinds

SIX = datetime(2026, 7, 1, 18, tzinfo=UTC).timestamp()
GUIDE = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE tv SYSTEM "xmltv.dtd">
<tv>
  <channel id="one.example"><display-name lang="fr">Télé Un</display-name><display-name>1</display-name></channel>
  <programme start="20260701203000 +0200" channel="one.example"><title>Tom &amp; Jerry</title></programme>
  <programme start="202607011900 BST" stop="20260701183000" channel="one.example">
    <title lang="fr">Journal
      télévisé</title><title lang="en">News</title><sub-title>Late</sub-title><category>News</category>
  </programme>
  <programme start="20260701181000Z" stop="20260701181300 +00:00" channel="ONE.example">
    <title>Spots</title><category>Advertisement</category></programme>
  <programme start="20260701190000 +0000" channel="one.example"><title><![CDATA[<Film>]]></title></programme>
  <programme start="soon" channel="one.example"><title>Unknown</title></programme>
</tv>"""
IN_UTF_8 = GUIDE.format(encoding="UTF-8").encode()


@pytest.fixture
def archive():
    with closing(Archive()) as archive:
        yield archive


def watch(archive, *streams, start=SIX):
    for stream in streams:
        Script(stream).watch(start, start + 2, stream).play(archive)


def guide_of(*channels):
    """Each channel is its id and its display names. Its one programme is titled by its id."""
    return "<tv>{}</tv>".format(
        "".join(
            f"<channel id='{each}'>{''.join(f'<display-name>{name}</display-name>' for name in names)}</channel>"
            f"<programme channel='{each}' start='202607011800Z' stop='202607011900Z'><title>{each}</title></programme>"
            for each, *names in channels
        )
    )


def titles(archive, channel):
    return [title for title, _, _ in programmes(archive, channel)]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(IN_UTF_8),
        b"\xef\xbb\xbf  " + IN_UTF_8.replace(b"\n", b"\r\n"),
        GUIDE.format(encoding="ISO-8859-1").encode("latin-1"),
        GUIDE.format(encoding="UTF-16").encode("utf-16"),
    ],
    ids=["gzip", "Windows", "Latin-1", "UTF-16"],
)
def test_xmltv(archive, content):
    watch(archive, "TÉLÉ UN")
    receipt = send(archive, content)
    assert programmes(archive, "TÉLÉ UN") == [
        ("Journal télévisé", SIX, SIX + 1800),
        ("Tom & Jerry", SIX + 1800, SIX + 3600),
        ("<Film>", SIX + 3600, SIX + 7 * 3600),
    ]
    assert breaks(archive, "TÉLÉ UN") == [(SIX + 600, SIX + 780)]
    [taken], [left_out] = receipt.channels, receipt.left_out
    assert (taken.channel, taken.has_stream, taken.programmes, taken.breaks) == ("TÉLÉ UN", True, 3, 1)
    assert (left_out.line, "'soon' is not a time" in left_out.reason) == (13, True)
    assert ["read as UTC" in note or "has no end" in note for note in receipt.notes] == [True, True]


@pytest.mark.parametrize(
    "content",
    [
        table("tv,2026-07-01T18:00Z,2026-07-01T20:30:00+02:00,News"),
        table("tv,20260701200000,202607011830 +0000,News"),
        table(f"tv,{SIX:.0f},{SIX + 1800},News"),
        table("tv,2026-07-01 8:00 PM,2026/07/01 20:30:00 +0200,News"),
        '\ufeffsep=;\r\n\r\n"Station";"Start Time";"Stop";"Programme"\r\nTV;01.07.2026 20:00;01.07.2026 20:30;News\r\n',
        "Title\tDate\tTime\tDuration (min)\tChannel\nNews\t2026-07-01\t20:00\t30\ttv".encode("utf-16"),
        "Listings for July\nTime,local\n\n" + table("tv,2026-07-01 20:00,2026-07-01 20:30,News"),
        "channel,date,start,end,title,notes\ntv,2026-06-30,44:00,44:30:00,News,on the day before",
        *(f"channel,start,length,title\ntv,2026-07-01 20:00,{each},News" for each in ("0:30:00", "PT30M", "30 min")),
    ],
)
def test_tables_that_say_the_same(archive, content):
    receipt = send(archive, content, zone="Europe/Paris")
    assert (programmes(archive), receipt.left_out, receipt.notes) == ([("News", SIX, SIX + 1800)], [], [])


@pytest.mark.parametrize(
    ("days", "taken"),
    [
        (["01/07/2026", "25/10/2026"], ["07-01", "10-25"]),
        (["01/07/2026", "10/25/2026"], ["01-07", "10-25"]),
        (["01.07.2026", "25.10.2026", "3-3-2026"], ["03-03", "07-01", "10-25"]),
        (["01/07/2026", "25/10/2026", "10/26/2026"], ["10-25", "10-26"]),
    ],
)
def test_the_whole_file_settles_the_order_of_day_and_month(days, taken):
    for header, row in ("start,title", "{} 18:00,News"), ("date,time,title", "{},18:00,News"):
        [channel] = schedules.read(table(*map(row.format, days), header=header).encode(), UTC).channels.values()
        assert sorted(f"{datetime.fromtimestamp(each.start / 1000, UTC):%m-%d}" for each in channel.rows) == taken


def test_an_unknown_kind_is_noted_and_a_signalled_break_is_not_copied(archive):
    rows = "tv,0,60,Golf,Sport,schedule", "tv,10,20,,break,signal", "tv,30,40,,break,schedule"
    notes = send(archive, table(*rows, header="channel,start,end,title,kind,source")).notes
    assert (programmes(archive), breaks(archive)) == ([("Golf", 0, 60)], [(30, 40)])
    assert ["'Sport'" in notes[0], "`signal`" in notes[1]] == [True, True]


def test_an_end_before_the_start_is_on_the_next_day(archive):
    send(archive, "channel,date,start,end,title\ntv,2026-10-24,23:00,03:00,Film", zone="Europe/London")
    [(_, start, stop)] = programmes(archive)
    assert stop - start == 5 * 3600  # The clocks went back.


def test_a_file_on_its_own_clock_needs_neither_a_zone_nor_a_column_of_channels(archive):
    send(archive, "start;end;title;type\n0;12,5;Opening;\n0:00:12.5;1:00:00;Talk;show\n60;90;;Commercial break", "tv")
    assert (programmes(archive), breaks(archive)) == ([("Opening", 0, 12.5), ("Talk", 12.5, 3600)], [(60, 90)])


def test_a_schedule_on_another_clock_than_its_stream_is_remarked_on(archive):
    watch(archive, "live")
    watch(archive, "file", start=0)
    receipt = send(archive, table("live,0,60,News", "file,2026-07-01T18:00Z,2026-07-01T19:00Z,News"))
    assert ["stream is live" in receipt.notes[0], "stream is a file" in receipt.notes[1]] == [True, True]


def test_each_row_that_is_left_out_has_its_line_and_its_reason(archive):
    faults = {
        "tv,2026-10-25 01:30,2026-10-25 03:00,Night,": "comes twice in Europe/London",
        "tv,2026-03-29 00:30,2026-03-29 01:30,Night,": "does not exist in Europe/London",
        "tv,03/04/2026 18:00,03/04/2026 19:00,News,": "could be read in two ways",
        "tv,2026-02-30 18:00,,News,": "no day of the calendar",
        "tv,2026-07-01 18:00 XYZ,,News,": "unknown offset",
        "tv,18:00,19:00,News,": "has no date",
        "tv,1782928800000,1782928900000,News,": "not milliseconds",
        "tv,46204.75,46204.7708,News,": "numbers for dates",
        "tv,20,10,News,": "does not end after it starts",
        "tv,2026-07-01 18:00,2027-07-01 19:00,News,": "over 7 days",
        "tv,10,20,,": "needs a title",
        "tv,10,,,advert": "has no end",
        "tv,10,20,Spot,advret": "a slip for 'advert'",
        ",10,20,News,": "no channel",
        "tv,10,20,News, weather, sport": "under no title",
        "tv,0,10,Draft,": "other rows take all of its time",
    }
    receipt = send(archive, with_kinds(*faults, "tv,0,10,News,"), zone="Europe/London")
    assert [row.line for row in receipt.left_out] == list(range(2, len(faults) + 2))
    assert [row for row, why in zip(receipt.left_out, faults.values(), strict=True) if why not in row.reason] == []
    assert programmes(archive) == [("News", 0, 10)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b" \n", "is empty"),
        (table(), "no programme and no break"),
        (table("tv,x,y,News"), "Line 2: 'x' is not a time"),
        (table("tv,0,9,News", "tv,2026-07-01 18:00,,News"), "line 3: .* give the schedule's zone"),
        (table("tv,0,9,Télé").encode("latin-1"), "line 2 of the table is not UTF-8"),
        ("start,end,title\n0,9,News", "no column `channel`"),
        ("channel,start,end\ntv,0,9", "no column `title`"),
        ("name,party\nAda,Green", "neither XMLTV nor a table"),
        (b"PK\x03\x04", "spreadsheet"),
        ("<html><body>Not found</body></html>", "not XMLTV"),
        (b"\n\n" + IN_UTF_8[:-3], "line 16 is not XML"),
        (gzip.compress(IN_UTF_8)[:-20], "damaged or cut short"),
        ('<!DOCTYPE tv [<!ENTITY name "News">]><tv/>', "declares XML entities"),
        ('<?xml version="1.0" encoding="Shift_JIS"?><tv/>', "save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_file_that_cannot_be_used_is_refused_with_a_remedy(archive, content, words):
    with pytest.raises(InvalidError, match=words):
        send(archive, content)


def test_a_file_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_TABLE_BYTES", 2**20)
    monkeypatch.setattr(guide, "MAX_ROWS", 3)
    with pytest.raises(InvalidError, match="unpacks to over 1 MiB"):
        schedules.read(gzip.compress(b"start," * 2**19), None)
    with pytest.raises(InvalidError, match="over 3 rows"):
        schedules.read(IN_UTF_8, None)


BEGINNINGS = st.sampled_from(["", "2026-07-01", "2026-07-01 18:00", "202607011800", "PT", "9" * 10])
CELLS = st.builds(str.__add__, BEGINNINGS, st.text("-+:./,0159 TZMm٣²", max_size=8))


@given(st.tuples(CELLS, CELLS, CELLS, CELLS))
def test_no_cell_sets_off_a_fault(cells):
    for header in "start,end,duration,title", "date,start,end,title", "start,minutes,kind,title":
        with suppress(InvalidError):
            schedules.read("\n".join([header, ",".join(f'"{cell}"' for cell in cells)]).encode(), UTC)


def test_a_stream_that_comes_later_may_have_any_of_the_names(archive):
    [taken] = send(archive, guide_of(("one.example", "One", "1"))).channels
    assert (taken.channel, taken.has_stream, taken.aliases) == ("one.example", False, ["One", "1"])
    watch(archive, "ONE")
    assert [titles(archive, name) for name in ("ONE", "One.Example", "two")] == [["one.example"]] * 2 + [[]]

    send(archive, table(f"one,{SIX + 1800},{SIX + 3600},Special"))
    assert titles(archive, "ONE") == ["one.example", "Special"]
    [taken] = send(archive, guide_of(("one.example", "One", "1"))).channels
    assert (taken.channel, taken.has_stream, titles(archive, "ONE")) == ("ONE", True, ["one.example"])


def test_a_guide_corrects_a_table_that_had_its_display_name(archive):
    send(archive, table(f"One,{SIX},{SIX + 3600},Draft"))
    send(archive, guide_of(("one.example", "One")))
    assert titles(archive, "one") == titles(archive, "one.example") == ["one.example"]


def test_a_name_that_two_channels_share_goes_to_neither_until_one_is_chosen(archive):
    watch(archive, "One")
    regions = guide_of(("north", "One"), ("south", "One"))
    assert "2 channels are called 'One'" in send(archive, regions).notes[0]
    assert titles(archive, "One") == []
    assert "no channel 'west'" in send(archive, regions, "SOUTH=one", "west=two").notes[0]
    assert titles(archive, "One") == ["south"]
    for choices in ["One"], ["north=One", "south=one"], ["north="]:
        with pytest.raises(InvalidError):
            send(archive, regions, *choices)
