import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castline.captions import MAX_BYTES, Captions, Speech
from castline.errors import CastlineError
from castline.messages import Shot, parse_shot
from castline.speakers import speakers_in

SRT = "1\n00:00:01,000 --> 00:00:02,500\nADA: Hello.\n\n2\n01:00:03,000 --> 01:00:04,000\n- [Ben] Hi.\n- José: Hey.\n"
SPEECHES = [(1, 2.5, "ADA"), (3603, 3604, "Ben"), (3603, 3604, "José")]
VTT = """WEBVTT Episode: one
Kind: captions

STYLE
::cue { color: red }

Scene: one
00:01.000 --> 00:02.500 align:start line:90%
<v.loud ADA>Hello.

NOTE
Editor: check this

Scene: two
01:00:03.000 --> 01:00:04.000
<v Ben>Hi.</v> <v José>Hey.</v>
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "a.srt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Captions.read(tmp_path / "a.srt").speeches

    return read


@pytest.mark.parametrize(
    "content",
    [
        SRT,
        VTT,
        VTT.encode("utf-8-sig"),
        *(SRT.replace("\n", ending) for ending in ("\r\n", "\r", "\r\r\n", "  \n")),
        SRT.replace("\n\n", "\n"),
        SRT.replace(",000", "").replace(",500", ".5").replace(" --> ", "-->"),
        SRT.encode().replace(b"Hello", b"H\xe9llo"),
    ],
    ids=range(10),
)
def test_files_are_read_as_people_save_them(read, content, caplog):
    assert read(content) == SPEECHES
    assert not caplog.records


@pytest.mark.parametrize(
    ("cue", "speakers"),
    [
        (">> DR. O'NEIL: Yes. >> ADA (V.O.): No.", ["DR. O'NEIL", "ADA"]),
        ("&gt;&gt; Ludwig van  Beethoven:\nYes.", ["Ludwig van Beethoven"]),
        ('{\\an8}<font color="red"><i>ADA:</i></font> Yes. - BEN: No.', ["ADA", "BEN"]),
        ("[laughs] ADA: Yes.\n(Ben) No.\n[Cy]: Well: no.", ["ADA", "Ben", "Cy"]),
        ("张三\uff1a你好", ["张三"]),
        ("[DOOR SLAMS] Who is it?\n(whispering) Me.\n[Music] La.\nMAN #2: Hush.", []),
        ("[Thunder]", []),
        ("Han Jae-in: Yes.", ["Han Jae-in"]),
        ("MARY MCCANN-O'NEIL, CHIEF POLITICAL CORRESPONDENT, CHANNEL 9: Yes.", ["Mary McCann-O'Neil"]),
        ("FMR: Yes.\nFORMER GOV. BO SAMPLE, JR. (R-OH): No.", ["FMR", "Bo Sample Jr."]),
        (">> REPORTER ADA EXAMPLE: Yes. >> Neil Young: No.", ["Ada Example", "Neil Young"]),
        ("【佐藤】はい。\n\uff08拍手\uff09どうも。\n\uff08記者\uff09なぜ", ["佐藤"]),
        ("Host: Hi.\nFEMALE VOICE: Hi.\nCALLER 2: Hi.\nTHE PRESIDENT: Hi.\nUNIDENTIFIED PROTESTER: Hi.", []),
        ("WELL, LISTEN: NO.\nHERE'S THE THING: NO.\nGOOD EVENING, EVERYONE: NO.\nCOMING UP: NEWS.", []),
        ("Here is the thing: at 10:30,\nAT 10:30, see\nHTTP://example.org", []),
    ],
)
def test_speakers_are_told_from_sounds_and_sentences(cue, speakers):
    assert speakers_in(cue) == speakers


@given(st.lists(st.text("Aaé <>&;:[]-.1", min_size=1).map(lambda name: " ".join(name.split())).filter(bool)))
def test_any_escaped_name_reads_back_from_a_voice_span(names):
    escaped = [html.escape(name, quote=False) for name in names]
    assert speakers_in("\n".join(f"<v {name}>{name}</v>" for name in escaped)) == names


@pytest.mark.parametrize(
    ("cue", "problem"),
    [
        (b"00:00:05,000 --> soon\nCY: Hi.", "cannot read the times"),
        (b"00:00:05,000 - 00:00:06,000\nCY: Hi.", "cannot read the times"),
        (b"00:00:05,000 --> 00:00:04,000\nCY: Hi.", "the cue ends at 4 s, before its start"),
        (b"00:00:05,000 --> 00:00:06,000\n\xc9MILE: Hi.", "the name '\ufffdMILE' is not in UTF-8"),
    ],
)
def test_a_bad_cue_is_reported_and_the_others_count(read, caplog, cue, problem):
    assert read(SRT.encode() + b"\n3\n" + cue) == SPEECHES
    assert f"a.srt:11: {problem}" in caplog.text
    with pytest.raises(CastlineError, match=f"a.srt:1: {problem}"):
        read(cue)


def test_a_file_of_no_use_is_refused(read, tmp_path):
    for content, problem in {
        "": "holds no cue",
        SRT.encode("utf-16"): "saved as UTF-8",
        "00:01.000 --> 00:02.000\nHello.": "no cue names a speaker",
        " " * (MAX_BYTES + 1): "over 16 MiB",
    }.items():
        with pytest.raises(CastlineError, match=problem):
            read(content)
    with pytest.raises(CastlineError, match="No such file"):
        Captions.read(tmp_path / "absent.vtt")
    assert read("WEBVTT\n") == []


def test_a_newsroom_transcript_gives_its_people_and_no_roles(shared):
    speeches = Captions.read(shared / "cases/news-labels.srt").speeches
    assert [speech.speaker for speech in speeches] == ["Mira Okafor", "Leo Marsh", "田中"]


def test_cues_on_a_timecode_are_reported_until_they_get_their_offset(shared):
    path = shared / "cases/starts-at-ten.srt"
    assert "no cue falls within the video: the captions run from 10:00:01 to 10:00:03" in Captions.read(path).unheard(
        25
    )
    for offset in "10:00:00", "10:00:00:00", "36000", "+10:00:00,000":
        moved = Captions.read(path, offset)
        assert (moved.speeches, moved.unheard(25)) == ([(1, 3, "Mira Okafor")], None)
    assert Captions.read(path, "-0:02.5").speeches[0].start == 36003.5
    assert "from -00:59:59 to" in Captions.read(path, "11:00:00").unheard(25)
    with pytest.raises(CastlineError, match="cannot read the captions' offset 'ten'"):
        Captions.read(path, "ten")


def shot(start, end, *tags):
    return Shot(stream="news", id="s", model="m", start=start, end=end, tracks=[], tags=list(tags))


def test_a_shot_gains_each_overlapping_speaker_once():
    captions = Captions([Speech(4, 6, "Cy"), Speech(0, 2, "Ada"), Speech(1, 9, "Ben"), Speech(3, 4, "BEN")])
    assert captions.tagged(shot(2, 4, "News")) == shot(2, 4, "News", "Ben")
    assert captions.tagged(shot(0, 5, " ben")).tags == [" ben", "Ada", "Cy"]
    assert captions.tagged(shot(9, 11)).tags == []


def test_a_tagged_shot_stays_a_valid_message():
    crowd = Captions(Speech(0, 1, f"Guest {number}") for number in range(1200))
    assert len(parse_shot(crowd.tagged(shot(0, 1, "News")).to_json()).tags) == 1000
