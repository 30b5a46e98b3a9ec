"""How each of a worker's sources fares: as metrics, and in words when that changes."""

import math
import time
from collections import deque
from collections.abc import Callable

from prometheus_client import Counter, Gauge

from castline.vision import Monitor

Report = Callable[[str], None]

SHED_REPORT_SECONDS = 60
REMEMBERED_NOTES = 100

_UP = Gauge("castline_worker_source_up", "Whether a source is giving video. One that ended has no value.", ["stream"])
_RECONNECTS = Counter("castline_worker_reconnects", "Attempts to get a lost feed back.", ["stream"])
_SHED = Counter("castline_worker_shed_frames", "Frames that were dropped undecoded, to stay live.", ["stream"])


class Health(Monitor):
    def __init__(self, stream: str, report: Report) -> None:
        self.stream = stream
        self._report = report
        self._label = label = stream.encode(errors="replace").decode()  # A file's name need not be UTF-8.
        self._up, self._reconnects, self._shed = _UP.labels(label), _RECONNECTS.labels(label), _SHED.labels(label)
        self._was_down = False
        self._shed_reported = -math.inf
        self._noted: deque[str] = deque(maxlen=REMEMBERED_NOTES)

    def up(self) -> None:
        self._up.set(1)
        if self._was_down:
            self._was_down = False
            self._report(f"{self.stream}: video is arriving")

    def down(self, cause: str, pause: float | None) -> None:
        self._up.set(0)
        self._was_down = True
        if pause is None:
            self._report(f"{self.stream}: {_advised(cause, 'check the program that sends it')}")
        else:
            self._reconnects.inc()
            advised = _advised(cause, "check the sender and the URL")
            self._report(f"{self.stream}: {advised}. Reconnecting in {pause:.1f} s")

    def shed(self) -> None:
        self._shed.inc()
        if time.monotonic() - self._shed_reported > SHED_REPORT_SECONDS:
            self._shed_reported = time.monotonic()
            self._report(f"{self.stream}: shedding frames to stay live; give this worker more cores or fewer sources")

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.append(text)
            self._report(f"{self.stream}: {text}")

    def failed(self, cause: str) -> None:
        self._up.set(0)
        self._report(cause)

    def ended(self) -> None:
        for metric in _UP, _RECONNECTS, _SHED:
            metric.remove(self._label)


def _advised(cause: str, remedy: str) -> str:
    """Some causes bring their own remedy."""
    return cause if "; " in cause else f"{cause}; {remedy}"
