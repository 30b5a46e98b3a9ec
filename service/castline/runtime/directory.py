"""The directory's role: a thread that reads the archive's letters and updates, and has its alerts delivered."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from prometheus_client import Counter, Gauge

from castline.archive import Archive, OvertakenError
from castline.archive.directory.keeper import Keeper, Turn
from castline.errors import AwayError, CastlineError
from castline.runtime.courier import delivering
from castline.runtime.keeping import RETRY_SECONDS, Trouble
from castline.runtime.webhooks import Webhooks

LOOK_SECONDS = 0.1
"""How often it looks for what another process has folded."""
GATHER_SECONDS = 0.02
"""The pause after a turn, so that a busy site shares one commit among many letters."""
STANDBY_SECONDS = 10.0
"""After another directory has written, this one keeps out of its way for so long."""
PATIENCE_SECONDS, LAST_TURNS_SECONDS = 600.0, 3.0

_LAG = Gauge("castline_directory_lag_seconds", "The age of the oldest letter that waits for the directory.")
_IDENTITIES = Gauge("castline_directory_identities", "Identities that have a face or a name.")
_ALERTS = Counter("castline_alerts", "Alerts that were raised, late ones included.")


class Director:
    obstacle = "the directory is loading, or cannot write to the archive"

    def __init__(self, archive: Archive, webhooks: Webhooks, ring: Callable[[], None]) -> None:
        self._archive, self._webhooks, self._ring = archive, webhooks, ring
        self._keeper: Keeper | None = None
        self._faulty: set[int] = set()
        self._trouble, self._turned_at = Trouble("the directory"), time.monotonic()
        self._one_turn = threading.Lock()
        self._woken, self._stopped = threading.Event(), threading.Event()

    def alive(self) -> bool:
        return time.monotonic() - self._turned_at < PATIENCE_SECONDS

    def ready(self) -> bool:
        return self._keeper is not None and not self._trouble.reason

    def wake(self, *_: object) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()

    def catch_up(self) -> None:
        """Return once it has read all that is in the archive. Raises if it cannot."""
        try:
            while self._turn().has_more:
                pass
        except OvertakenError:
            raise CastlineError("another directory is writing to this archive; stop one of the two") from None

    def run(self) -> None:
        while not self._stopped.is_set():
            self._woken.clear()
            if (pause := self._try_a_turn()) is None:
                self._woken.wait(LOOK_SECONDS)
            self._stopped.wait(GATHER_SECONDS if pause is None else pause)
        deadline = time.monotonic() + LAST_TURNS_SECONDS
        while self._keeper and self._try_a_turn() == 0 and time.monotonic() < deadline:
            pass

    def _try_a_turn(self) -> float | None:
        """The pause before the next, or None if there is nothing to do."""
        try:
            has_more = self._turn().has_more
        except OvertakenError:
            self._trouble.note(AwayError("another directory is writing to this archive; one is enough"))
            return STANDBY_SECONDS
        except Exception as error:
            self._trouble.note(error)
            return RETRY_SECONDS
        finally:
            self._turned_at = time.monotonic()
        self._trouble.clear()
        return 0 if has_more else None

    def _turn(self) -> Turn:
        with self._one_turn:
            try:
                self._keeper = self._keeper or Keeper(self._archive, self._webhooks.names_for, self._faulty)
                turn = self._keeper.turn()
            except BaseException:
                self._keeper = None
                raise
            _IDENTITIES.set(len(self._keeper.directory))
        _LAG.set(turn.lag)
        if turn.alerts:
            _ALERTS.inc(turn.alerts)
            self._ring()
        return turn


@contextmanager
def directing(archive: Archive, webhooks: Webhooks | None = None) -> Iterator[Director]:
    """Run the directory while the block runs. It waits for an archive that is away, or not yet upgraded."""
    webhooks = webhooks or Webhooks()
    with ExitStack() as stack:
        director = Director(archive, webhooks, stack.enter_context(delivering(archive, webhooks)))
        stack.enter_context(archive.listening(director.wake))
        thread = threading.Thread(target=director.run, name="castline-directory")
        thread.start()
        stack.callback(thread.join)
        stack.callback(director.stop)
        yield director
