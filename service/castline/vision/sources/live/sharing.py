"""Gives the feeds of one process that have the same URL and headers one line between them."""

import threading
import time
from collections.abc import Hashable
from urllib.parse import urlsplit
from weakref import WeakSet, WeakValueDictionary

from castline.vision.sources.live.line import Line
from castline.vision.sources.live.tuner import Tuner

GATHERING_SECONDS = 1
"""How long a new line waits for feeds that have been made but not started, so that they too hear its beginning."""
RELEASE_SECONDS = 1

_changed = threading.Condition()
_exchanges: WeakValueDictionary[Hashable, "Exchange"] = WeakValueDictionary()


class Exchange:
    """The feeds of one URL. They share a live line, while a recording is read by each at its own pace."""

    @classmethod
    def of(cls, tuner: Tuner) -> "Exchange":
        address = tuner.address
        headers = frozenset((name.lower(), value) for name, value in address.headers.items())
        # A line that began without fetching a manifest's separate sound has none for a feed that records.
        has_manifest = urlsplit(address.url).path.lower().endswith((".m3u8", ".mpd"))
        _line_for(tuner, [tuner])  # It refuses at once what cannot be connected to.
        with _changed:
            exchange = _exchanges.setdefault((address.url, headers, has_manifest and bool(tuner.recorder)), cls())
            exchange._expected.add(tuner)
        return exchange

    def __init__(self) -> None:
        self._expected: WeakSet[Tuner] = WeakSet()
        self._shared: Line | None = None
        self._lines: dict[Tuner, Line] = {}
        self._thread: threading.Thread | None = None

    def join(self, tuner: Tuner) -> None:
        with _changed:
            if tuner.is_stopped:
                return
            if line := self._shared:
                line.tuners += (tuner,)
                self._lines[tuner] = line
            else:
                line = self._shared = self._open(tuner)
            self._expected.discard(tuner)
            _changed.notify_all()
        if outage := line.outage:
            with tuner.lock:
                tuner.report(outage[0], max(0, outage[1] - time.monotonic()))

    def leave(self, tuner: Tuner) -> None:
        """It returns at once. The line closes with its last feed."""
        with _changed:
            self._expected.discard(tuner)
            _changed.notify_all()
            if line := self._lines.pop(tuner, None):
                line.tuners = tuple(each for each in line.tuners if each is not tuner)
                if not line.tuners:
                    self._withdraw(line)
                    line.stop()

    def wait_for_release(self) -> None:
        """For a line that has been stopped to give up its port."""
        with _changed:
            thread = None if self._lines else self._thread
        if thread and thread is not threading.current_thread():
            thread.join(RELEASE_SECONDS)

    def _open(self, tuner: Tuner) -> Line:
        line = self._lines[tuner] = _line_for(tuner, [tuner, *self._expected])
        line.tuners = (tuner,)
        # A port, or standard input, has one reader at a time.
        earlier = self._thread if tuner.address.listens or tuner.address.scheme == "pipe" else None
        # A daemon, as nothing interrupts the look-up of a host's name or a web server's answer.
        self._thread = threading.Thread(target=self._run, args=[line, earlier], name="castline-receive", daemon=True)
        self._thread.start()
        return line

    def _run(self, line: Line, earlier: threading.Thread | None) -> None:
        failure = None
        try:
            if earlier:
                earlier.join()
            with _changed:
                _changed.wait_for(lambda: not self._expected, GATHERING_SECONDS)
            line.run(lambda: self._part_company(line))
        except Exception as error:  # It is raised where the frames are read.
            failure = error
        finally:
            with _changed:
                self._withdraw(line)
            for tuner in line.tuners:
                tuner.failure = tuner.failure or failure
                tuner.backlog.close()

    def _part_company(self, line: Line) -> None:
        """Each feed reads a recording whole, and must not wait for another. Standard input can be read only once."""
        with _changed:
            if line.tuners and line.tuners[0].address.scheme != "pipe":
                self._withdraw(line)
                line.tuners, others = line.tuners[:1], line.tuners[1:]
                for tuner in others:
                    self._open(tuner)

    def _withdraw(self, line: Line) -> None:
        if self._shared is line:
            self._shared = None


def _line_for(tuner: Tuner, company: list[Tuner]) -> Line:
    return Line(tuner.address, tuner.patience, with_sound=any(each.recorder for each in company))
