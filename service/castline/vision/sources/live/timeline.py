"""Puts a feed's packets on Unix time."""

from castline.vision.sources.decode import Decoder, Packet

MAX_STEP_BACK = 1
MAX_STEP = 2
"""Timestamps that advance by this much more than the time that really passed have jumped."""
MAX_RECORDED_STEP = 10
MAX_LATENESS = 10
MAX_REORDERING = 5
SLEW = 0.0002
"""How fast the timeline leans towards this machine's clock: more than any encoder's crystal drifts."""
MAX_DATE_JITTER = 0.05


class Timeline:
    """Starts at the first packet's arrival, follows the timestamps, and runs on where they jump or wrap.

    Where the feed states its own date-time, the times follow that instead. They never run backwards.
    """

    def __init__(self) -> None:
        self._offset = 0.0
        self._stamp: float | None = None
        self._arrival = 0.0
        self._next = 0.0
        self._shift: float | None = None  # From this machine's clock to the programme's.

    @property
    def offset(self) -> float:
        """What was added to the latest packet's timestamps, in seconds."""
        return self._offset + (self._shift or 0)

    def restart(self) -> None:
        """Timestamps from here on have nothing to do with those before."""
        self._stamp = None

    def place(self, packet: Packet, decoder: Decoder, arrival: float | None, date: float | None) -> float:
        """Rewrite the packet's timestamps, and return when it is due by this machine's clock.

        A recording has no time of arrival, and counts from 0. `date` is the programme's time for this packet.
        """
        tick = decoder.tick_seconds
        if packet.pts is not None and packet.dts is not None and abs(packet.pts - packet.dts) * tick > MAX_REORDERING:
            packet.pts = None  # One of the two has wrapped, or is damaged.
        ticks = packet.pts if packet.dts is None else packet.dts
        stamp = self._next - self._offset if ticks is None else ticks * tick
        reordering = 0 if packet.pts is None else packet.pts * tick - stamp
        self._follow(stamp, arrival, 0 if self._next else reordering)
        due = stamp + self._offset
        reached = self._next + (self._shift or 0)
        self._next = max(self._next, due + decoder.frame_seconds)
        if date is not None:
            shift = date - due - reordering
            if self._shift is None or (abs(shift - self._shift) > MAX_DATE_JITTER and date > reached - MAX_STEP):
                self._shift = shift
        packet.dts = round((due + (self._shift or 0)) / tick)
        if packet.pts is not None:
            packet.pts = packet.dts + round(reordering / tick)
        return due

    def _follow(self, stamp: float, arrival: float | None, lead: float) -> None:
        now = arrival or 0
        longest = MAX_STEP + now - self._arrival if arrival else MAX_RECORDED_STEP
        if self._stamp is None or not -MAX_STEP_BACK <= stamp - self._stamp <= longest:
            start = now if now > self._next + MAX_STEP else self._next
            self._offset = start - lead - stamp
        elif arrival:
            lateness, most = arrival - stamp - self._offset, SLEW * max(0, stamp - self._stamp)
            self._offset += lateness if lateness > MAX_LATENESS else max(-most, min(most, lateness))
        self._stamp, self._arrival = stamp, now
