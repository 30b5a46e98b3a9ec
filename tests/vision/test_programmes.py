import subprocess
import sys
import time
from contextlib import suppress

import av
import pytest

from castline.errors import CastlineError
from castline.runtime.health import Health
from castline.vision import Feed
from castline.vision.sources.live import selection, tuner
from castline.vision.sources.programmes import chosen
from tests.vision.clips import scenery, write
from tests.vision.multiplexes import (
    FIRST_PMT_PID,
    ONE,
    RADIO,
    SDT_PID,
    TWO,
    WIDTHS,
    Notes,
    frames_until,
    multiplex,
    paced,
    widths,
    without,
)
from tests.vision.servers import tcp_sender, web_server

HOLDS = "It holds 100 'Talk' (radio), 101 'One', 102 'Télé Deux'; set `programme`"


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "all.ts").write_bytes(content)
        return av.open(str(tmp_path / "all.ts"))

    return save


@pytest.mark.parametrize("wanted", [102, "102", "télé deux", " TE\u0301LE\u0301  DEUX "])
def test_a_programme_is_chosen_by_number_or_name(saved, wanted):
    with saved(multiplex(TWO, RADIO, ONE)) as container:
        video, _, note, _ = chosen(container, wanted)
        assert (video.width, note) == (WIDTHS[TWO], None)


def test_without_a_choice_the_lowest_with_video_is_taken_and_the_others_are_listed(saved):
    with saved(multiplex(TWO, RADIO, ONE)) as container:
        video, sound, note, _ = chosen(container, None)
        assert (video.width, sound) == (WIDTHS[ONE], None)
    assert note.startswith("reading programme 101 'One'. It also holds 100 'Talk' (radio), 102 'Télé Deux';")


def test_a_name_that_comes_late_in_a_file_is_found(saved):
    content = multiplex(ONE, TWO, seconds=30)
    with saved(without(content, SDT_PID, 0.4) + without(content, SDT_PID) * 2) as container:
        assert chosen(container, "Télé Deux").video.width == WIDTHS[TWO]


def test_a_file_without_programmes_has_none_to_choose(tmp_path):
    with av.open(write(tmp_path / "clip.mp4", scenery(5))) as container:
        assert chosen(container, None).note is None
        with pytest.raises(CastlineError, match="not divided into any; leave `programme` out"):
            chosen(container, 1)


def test_each_programme_of_an_off_air_multiplex_has_its_own_video_and_sound(shared):
    with av.open(str(shared / "broadcast/multiplex.ts")) as container:
        choices = [chosen(container, wanted) for wanted in (None, "RAI 2", 3411, "test hevc main10")]
        pids = [(video.id, sound and sound.id) for video, sound, *_ in choices]
        assert pids == [(0x200, 0x28A), (0x201, 0x28B), (0x208, 0x2B2), (0x1F4, None)]
        assert choices[0].note.count("(radio)") == 3
        with pytest.raises(CastlineError, match="programme 3405 'Rai Radio2' is radio"):
            chosen(container, "rai radio2")


@pytest.mark.parametrize("late_pid", [FIRST_PMT_PID + 1, 0x101, SDT_PID], ids=["PMT", "video", "names"])
def test_a_join_takes_the_same_programme_whatever_comes_late(notes, late_pid):
    with tcp_sender(paced(without(multiplex(TWO, ONE, seconds=4), late_pid, 0.6), 0.5)) as url:
        frames = frames_until(Feed(url, monitor=notes), lambda frames: frames and notes.texts)
    assert widths(frames) == {WIDTHS[ONE]}
    assert notes.texts == [
        "reading programme 101 'One'. It also holds 102 'Télé Deux'; set `programme` to read another"
    ]


def test_nothing_is_lost_while_a_name_is_awaited():
    with tcp_sender([without(multiplex(ONE, TWO, seconds=4), SDT_PID, 0.6)]) as url:
        frames = frames_until(Feed(url, programme="TÉLÉ DEUX"), lambda frames: len(frames) == 100)
    assert widths(frames) == {WIDTHS[TWO]}


def test_a_programme_that_is_listed_but_never_sent_is_passed_over(monkeypatch):
    monkeypatch.setattr(selection, "TABLES_SECONDS", 0.2)
    with tcp_sender([*paced(without(multiplex(ONE, TWO) * 3, 0x100), 6), 60]) as url:
        assert widths(frames_until(Feed(url), len)) == {WIDTHS[TWO]}


def test_a_feed_stays_with_its_programme_when_it_reconnects(notes):
    lower = 7, "Newcomer"
    with tcp_sender([multiplex(ONE, TWO)], [multiplex(TWO)], [multiplex(lower, TWO, ONE)]) as url:
        frames = frames_until(Feed(url, monitor=notes), lambda frames: len(frames) == 100)
    assert widths(frames) == {WIDTHS[ONE]}
    assert "it has no programme 101. It holds 102 'Télé Deux'" in notes.causes[1]


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [(9, "it has no programme 9"), ("Three", "it has no programme 'Three'"), ("talk", "programme 100 'Talk' is radio")],
)
def test_a_programme_that_is_absent_or_radio_is_explained_and_tried_again(notes, wanted, cause):
    with tcp_sender(*[[multiplex(TWO, RADIO, ONE), 60]] * 2) as url:
        feed = Feed(url, monitor=notes, programme=wanted)
        assert not frames_until(feed, lambda _: len(notes.causes) > 1)
    assert all(f"{cause}. {HOLDS}" in each for each in notes.causes[:2])
    assert not feed.has_been_up


def test_a_recording_without_the_programme_fails(tmp_path):
    (tmp_path / "all.ts").write_bytes(multiplex(TWO, RADIO, ONE))
    (tmp_path / "all.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nall.ts\n#EXT-X-ENDLIST\n")
    with web_server(tmp_path) as url:
        assert widths(filter(None, Feed(f"{url}/all.m3u8", programme=102).frames())) == {WIDTHS[TWO]}
        with pytest.raises(CastlineError, match=r"it has no programme 9\. It holds 100"):
            list(Feed(f"{url}/all.m3u8", programme=9).frames())


def test_a_programme_is_followed_when_it_swaps_pids_with_another(notes):
    with tcp_sender([multiplex(ONE, TWO), multiplex(TWO, ONE, start=2), 60]) as url:
        frames = frames_until(Feed(url, monitor=notes, programme=101), lambda frames: len(frames) > 80)
    assert widths(frames) == {WIDTHS[ONE]}
    assert not notes.causes


def test_a_programme_is_followed_to_a_new_pid(notes):
    before, after = multiplex(ONE, TWO, first_pid=0x100), multiplex(TWO, ONE, first_pid=0x101, start=2)
    with tcp_sender([before, *paced(after * 30, 60)], [after, 60]) as url:
        feed = Feed(url, monitor=notes, programme=101, silence_seconds=60)
        frames = frames_until(feed, lambda frames: len(frames) > 80)
    assert widths(frames) == {WIDTHS[ONE]}
    assert not notes.causes


def test_a_sender_that_replaces_all_of_its_streams_is_reconnected(notes):
    after = multiplex(ONE, first_pid=0x200, start=2)
    with tcp_sender([multiplex(ONE), *paced(after * 50, 100)], [after, 60]) as url:
        frames_until(Feed(url, monitor=notes, silence_seconds=0.5), lambda frames: len(frames) > 80)
    assert notes.ups == 2


def test_standard_input_goes_on_when_all_of_its_streams_are_replaced():
    program = (
        "from castline.vision import Feed\n"
        "next(frame for frame in Feed('-', silence_seconds=0.2).frames() if frame and frame.picture.width == 160)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, bufsize=0) as reader:
        with suppress(BrokenPipeError):
            for step in [multiplex(ONE), *paced(multiplex(TWO, first_pid=0x200, start=2) * 100, 60)]:
                reader.stdin.write(step) if isinstance(step, bytes) else time.sleep(step)
            reader.kill()
        assert reader.wait() == 0


def test_a_programme_that_gives_no_picture_is_reported(notes, monkeypatch):
    monkeypatch.setattr(tuner, "MAX_PACKETS_WITHOUT_PICTURE", 10)
    garbled = multiplex(ONE, TWO).replace(b"\0\0\1\xb3", b"\0\0\1\xb2")  # It loses its sequence headers.
    with tcp_sender(paced(garbled * 50, 50)) as url:
        assert not frames_until(Feed(url, monitor=notes), lambda _: notes.causes)
    assert notes.causes[0].endswith("may be scrambled")


def test_a_note_is_reported_once():
    lines = []
    health = Health("news", lines.append)
    for text in "ab" * 2:
        health.note(text)
    health.ended()
    assert lines == ["news: a", "news: b"]
