import socket
import subprocess
import sys
import time
from contextlib import closing
from itertools import pairwise

import pytest

from castline.vision import Feed
from castline.vision.sources.live import backlog
from tests.cli.command import eventually
from tests.vision.multiplexes import (
    ONE,
    TWO,
    WIDTHS,
    Notes,
    frames_until,
    grows,
    multiplex,
    paced,
    udp_sender,
    watching,
    widths,
)
from tests.vision.servers import free_port, tcp_sender, web_site


@pytest.fixture
def one_connection():
    """A sender that would close a second."""
    with tcp_sender(paced(multiplex(ONE, TWO, seconds=30), 30)) as url:
        yield url


@pytest.fixture
def patient(monkeypatch):
    """So that a loaded machine sheds nothing."""
    monkeypatch.setattr(backlog, "MAX_WAIT_SECONDS", 60)


def is_unbroken(frames):
    return all(later.start - earlier.start < 0.06 for earlier, later in pairwise(frames))


def is_free(port):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def test_feeds_come_and_go_on_one_connection_and_disturb_no_other(one_connection, patient):
    notes = Notes()
    with watching(Feed(one_connection, monitor=notes, programme=101)) as staying:
        grows(staying)
        for programme in TWO, ONE:
            frames = frames_until(Feed(one_connection, programme=programme[1]), lambda frames: len(frames) == 10)
            assert widths(frames) == {WIDTHS[programme]}
            assert is_unbroken(frames)
        grows(staying)
    assert widths(staying) == {WIDTHS[ONE]}
    assert is_unbroken(staying)
    assert (notes.ups, notes.causes) == (1, [])


def test_a_feed_that_stalls_fails_or_finds_no_programme_troubles_no_other(one_connection, patient):
    class Faulty(Notes):
        def up(self):
            raise RuntimeError("a fault of its own")

    notes, lacking = Notes(), Notes()
    with (
        watching(Feed(one_connection, monitor=notes, programme=101)) as staying,
        watching(Feed(one_connection, monitor=lacking, programme=9)),
        closing(Feed(one_connection, programme=101).frames()) as stalled,
    ):
        next(filter(None, stalled))
        with pytest.raises(RuntimeError, match="of its own"):
            list(Feed(one_connection, monitor=Faulty()).frames())
        eventually(lambda: lacking.causes)
        grows(staying, by=25)
    assert is_unbroken(staying)
    assert not notes.causes
    assert lacking.pauses == [None]
    assert "it has no programme 9" in lacking.causes[0]


def test_a_port_is_shared_and_is_free_again_after_the_last_feed():
    port, notes = free_port(socket.SOCK_DGRAM), Notes()
    with udp_sender(multiplex(ONE, TWO), 2, port) as url:
        with watching(Feed(url, monitor=notes, programme=102)) as second:
            with watching(Feed(url, monitor=notes, programme=101)) as first:
                grows(first)
            grows(second)
            assert not is_free(port)
        changed = frames_until(Feed(url, monitor=notes, programme=101), len)
        eventually(lambda: is_free(port))
    assert (widths(first), widths(second), widths(changed)) == ({WIDTHS[ONE]}, {WIDTHS[TWO]}, {WIDTHS[ONE]})
    assert not notes.causes


@pytest.mark.parametrize("has_sent", [False, True])
def test_a_port_is_freed_though_its_sender_is_silent(has_sent):
    port = free_port(socket.SOCK_DGRAM)
    url = f"udp://127.0.0.1:{port}?localaddr=127.0.0.1"
    with watching(Feed(url, silence_seconds=600)) as frames:
        if has_sent:
            with udp_sender(multiplex(ONE), 1, port):
                grows(frames)
        time.sleep(0.3)
    eventually(lambda: is_free(port))


def test_all_feeds_hear_of_a_loss_and_come_back_together():
    one, two = Notes(), Notes()
    with tcp_sender([multiplex(ONE, TWO)], [multiplex(TWO, ONE), 60]) as url:
        feeds = Feed(url, monitor=one, programme=101), Feed(url, monitor=two, programme=102)
        with watching(feeds[0]) as first, watching(feeds[1]) as second:
            eventually(lambda: one.ups == two.ups == 2 and first and second)
    assert one.causes == two.causes != []
    assert (widths(first), widths(second)) == ({WIDTHS[ONE]}, {WIDTHS[TWO]})


def test_feeds_with_other_headers_do_not_share(tmp_path):
    (tmp_path / "0.ts").write_bytes(multiplex(ONE, TWO))
    (tmp_path / "live.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n0.ts\n")
    refused = Notes()
    with web_site(tmp_path, wants={"Cookie": "paid"}) as site:
        url = f"{site.url}/live.m3u8"
        feeds = Feed(url, headers={"Cookie": "paid"}), Feed(url, headers={"Cookie": "unpaid"}, monitor=refused)
        with watching(feeds[0]) as paid, watching(feeds[1]) as unpaid:
            eventually(lambda: paid and refused.causes)
    assert not unpaid


def test_each_feed_reads_a_recording_whole_at_its_own_pace(tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_PACKETS", 5)
    (tmp_path / "all.ts").write_bytes(multiplex(ONE, TWO))
    with web_site(tmp_path) as site:
        quick, slow = (Feed(f"{site.url}/all.ts", programme=number) for number in (101, 102))
        with watching(quick) as early, closing(slow.frames(every=True)) as late:
            first = next(filter(None, late))
            eventually(lambda: len(early) == 50)
            rest = list(filter(None, late))
    assert (first.start, len(rest), widths(rest)) == (0, 49, {WIDTHS[TWO]})


def test_standard_input_is_shared():
    program = (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "from castline.vision import Feed\n"
        "read = lambda feed: {frame.picture.width for frame in feed.frames() if frame}\n"
        "print(*ThreadPoolExecutor(2).map(read, [Feed('-', programme=101), Feed('-', programme=102)]))"
    )
    done = subprocess.run([sys.executable, "-c", program], input=multiplex(ONE, TWO), capture_output=True, check=True)
    assert done.stdout.decode().split() == [f"{{{WIDTHS[ONE]}}}", f"{{{WIDTHS[TWO]}}}"]
