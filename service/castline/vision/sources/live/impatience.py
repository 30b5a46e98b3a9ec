"""Ends FFmpeg's wait for a packet early, which PyAV offers no way to do.

PyAV times each wait by a clock that it asks about ten times a second. For a thread that has had enough, that clock
leaps ahead, and the wait ends with `av.ExitError`.
"""

import itertools
import threading
import time
from collections.abc import Callable
from types import SimpleNamespace

import av.container.core

LEAP_SECONDS = 10**6

_thread = threading.local()
_leaps = itertools.count(1)


def give_up_when(has_had_enough: Callable[[], bool]) -> None:
    """For the rest of this thread. A Python file's reads are not timed, but it is asked before each of its packets."""
    _thread.has_had_enough = has_had_enough
    vars(av.container.core)["time"] = SimpleNamespace(monotonic=_clock)


def _clock() -> float:
    has_had_enough = getattr(_thread, "has_had_enough", None)
    return time.monotonic() + (next(_leaps) * LEAP_SECONDS if has_had_enough and has_had_enough() else 0)
