"""A connection to a URL, kept up by a thread of its own for as long as any feed is tuned to it."""

import math
import random
import threading
import time
from collections.abc import Callable
from contextlib import closing
from operator import methodcaller

import av

from castline.errors import CastlineError
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.connect import Connector
from castline.vision.sources.live.impatience import give_up_when
from castline.vision.sources.live.parts import LostError, Part, silence
from castline.vision.sources.live.reading import Reading
from castline.vision.sources.live.tuner import SEND_VIDEO, Tuner

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30
LONGEST_LISTENING_PAUSE = 2
"""Listening burdens no sender, and what is sent during a pause is lost."""
STEADY_SECONDS = 30
"""A connection that gave video for this long starts the back-off anew."""
MIN_SECONDS_BETWEEN_REOPENINGS = 10
"""Opening it anew for one feed's sake costs the others a moment."""

_PIPED = "pipe", "srt"


class _OutdatedError(Exception):
    """The container must be opened anew, to show streams that have appeared."""


class Line:
    def __init__(self, address: Address, patience: float, *, with_sound: bool) -> None:
        self.tuners: tuple[Tuner, ...] = ()
        """Replaced and never changed, so that the thread needs no lock to go through them."""
        self.outage: tuple[LostError, float] | None = None
        """Between two connections: why, and when the next is due on the monotonic clock."""
        self._address = address
        self._patience = patience
        self._stopped = threading.Event()
        self._connector = Connector(
            address, patience, self._stopped, self._report_silence, with_sound=with_sound, note=self._note
        )
        self._reading: Reading | None = None
        self._is_recording = False
        self._reopened_at = -math.inf

    def run(self, on_recording: Callable[[], None]) -> None:
        """Until it is stopped or the feed ends. `on_recording` is called if it proves not to be live."""
        give_up_when(self._has_had_enough)
        pause = FIRST_PAUSE
        while not self._stopped.is_set():
            try:
                loss = self._connection(on_recording)
            except _OutdatedError:
                self._reopened_at = time.monotonic()
                continue
            if not loss or self._stopped.is_set():
                return
            if self._address.scheme == "pipe":
                raise CastlineError(f"{self._address}: {loss}; {SEND_VIDEO}")
            if self._is_recording:
                raise CastlineError(
                    f"{self._address}: the recording breaks off, as {loss}; check it on the server, and watch it again"
                )
            if any(each.up_since and time.monotonic() - each.up_since > STEADY_SECONDS for each in self.tuners):
                pause = FIRST_PAUSE
            self._pause(loss, pause * random.uniform(0.8, 1))  # Feeds that fell together must not return together.
            pause = min(2 * pause, LONGEST_LISTENING_PAUSE if self._address.listens else LONGEST_PAUSE)

    def stop(self) -> None:
        self._stopped.set()
        self._connector.interrupt()

    def _has_had_enough(self) -> bool:
        """PyAV passes over the packets of new streams in silence, so if all are new it would never return."""
        reading = self._reading
        if not (reading and reading.waiting_since and time.monotonic() - reading.waiting_since > self._patience):
            return self._stopped.is_set()
        if self._address.scheme in _PIPED:
            raise _OutdatedError
        return True

    def _pause(self, loss: LostError, seconds: float) -> None:
        def report(tuner: Tuner) -> None:
            cause, tuner.trouble = tuner.trouble or loss, None
            tuner.report(cause, seconds)

        self._tell(report)
        self.outage = loss, time.monotonic() + seconds
        self._stopped.wait(seconds)
        self.outage = None

    def _connection(self, on_recording: Callable[[], None]) -> LostError | None:
        """Receive for as long as one connection lasts. Returns why it was lost, or None at the feed's end."""
        try:
            with closing(self._connector.parts()) as parts:
                for part in parts:
                    if part.recorded and not self._is_recording:
                        on_recording()
                    self._is_recording = part.recorded
                    self._read(part)
                    if self._stopped.is_set():
                        break
        except LostError as loss:
            return loss
        except av.ExitError:
            return silence(self._patience)
        except (av.FFmpegError, OSError) as error:  # The whole text would quote the URL.
            return LostError(error.strerror or type(error).__name__)
        finally:
            self._tell(Tuner.disconnect)
        return None

    def _read(self, part: Part) -> None:
        reading = self._reading = Reading(part)
        try:
            for packet in reading.packets():
                if self._stopped.is_set():
                    return
                self._tell(methodcaller("take", reading, packet, time.time()))
                if reading.is_outdated and self._may_reopen:
                    raise _OutdatedError
                reading.is_outdated = False
        except (av.FFmpegError, OSError):
            self._tell(methodcaller("finish", reading))  # What a search holds is not lost with the connection.
            raise
        self._tell(methodcaller("finish", reading))

    @property
    def _may_reopen(self) -> bool:
        """A recording on the web would start again. A pipe goes on from where it is."""
        can_go_on = self._address.scheme == "pipe" or not self._is_recording
        return can_go_on and time.monotonic() - self._reopened_at > MIN_SECONDS_BETWEEN_REOPENINGS

    def _tell(self, act: Callable[[Tuner], None]) -> None:
        """One feed's fault is its own. The connection is given up only if it serves none of them."""
        for tuner in self.tuners:
            with tuner.lock:
                try:
                    if not (tuner.is_stopped or tuner.failure):
                        self._try(act, tuner)
                except LostError:
                    raise
                except Exception as error:  # It is raised where the frames are read.
                    tuner.failure = error
                    tuner.backlog.close()

    def _try(self, act: Callable[[Tuner], None], tuner: Tuner) -> None:
        try:
            act(tuner)
        except LostError as trouble:
            is_news, tuner.trouble = str(trouble) != str(tuner.trouble), trouble
            if all(each.trouble for each in self.tuners) and not (self._is_recording or self._address.scheme == "pipe"):
                raise
            if is_news:
                tuner.report(trouble)

    def _report_silence(self, loss: LostError) -> None:
        self._tell(lambda tuner: tuner.report(loss))

    def _note(self, text: str) -> None:
        self._tell(lambda tuner: tuner.monitor.note(text))
