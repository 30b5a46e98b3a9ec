"""The packets between a feed's connection and its decoder. This is where a worker that falls behind sheds."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from castline.vision.sources.decode import Decoder, Packet

MAX_WAIT_SECONDS = 3
MAX_BYTES = 64 * 2**20
MAX_PACKETS = 10_000
MAX_PACKETS_TO_KEY_FRAME = 600
"""Some encoders refresh the picture bit by bit, and send no key frame to wait for."""


@dataclass(frozen=True)
class Waiting:
    decoder: Decoder
    packet: Packet | None
    """None ends the decoder's packets."""
    due: float
    """On the monotonic clock. Infinite for what is never shed."""


class Backlog:
    """A packet that has waited too long is shed, and with it those up to the next key frame, which need it."""

    def __init__(self, count_shed: Callable[[], None]) -> None:
        self._count_shed = count_shed
        self._waiting: deque[Waiting] = deque()
        self._changed = threading.Condition()
        self._bytes = 0
        self._shed_in_a_row = 0
        self._closed = False

    @property
    def finished(self) -> bool:
        return self._closed and not self._waiting

    def put(self, item: Waiting) -> None:
        """Blocks only while the backlog is full of packets that came ahead of their time."""
        with self._changed:
            self._shed()
            while not self._closed and (self._bytes > MAX_BYTES or len(self._waiting) > MAX_PACKETS):
                self._changed.wait(0.1)
                self._shed()
            if not self._closed:
                self._waiting.append(item)
                self._bytes += item.packet.size if item.packet else 0
                self._changed.notify_all()

    def take(self, patience: float) -> Waiting | None:
        """The next packet to decode, or None if none comes within `patience` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._shed() or self._closed, patience)
            if not self._waiting:
                return None
            self._shed_in_a_row = 0
            return self._pop()

    def close(self, *, discard: bool = False) -> None:
        with self._changed:
            self._closed = True
            if discard:
                self._waiting.clear()
            self._changed.notify_all()

    def _shed(self) -> bool:
        """Returns whether anything is left."""
        while self._waiting:
            packet, late = self._waiting[0].packet, time.monotonic() - self._waiting[0].due > MAX_WAIT_SECONDS
            orphan = packet and not packet.is_keyframe and 0 < self._shed_in_a_row < MAX_PACKETS_TO_KEY_FRAME
            if not (late or orphan):
                return True
            if self._pop().packet:
                self._shed_in_a_row = 1 if late else self._shed_in_a_row + 1
                self._count_shed()
        return False

    def _pop(self) -> Waiting:
        item = self._waiting.popleft()
        self._bytes -= item.packet.size if item.packet else 0
        return item
