"""Turns a stream's presentation times into seconds from its first frame."""

MAX_JITTER = 0.5
"""A frame this little behind the previous one is a stray. Further behind, the timestamps have started anew."""


class Clock:
    """Follows the timestamps, and runs on by one frame where they are missing or jump."""

    def __init__(self, frame_seconds: float, max_step: float) -> None:
        self._frame_seconds = frame_seconds
        self._max_step = max_step
        self._origin: float | None = None
        self._now = -frame_seconds

    def tick(self, timestamp: float | None) -> float | None:
        """The next frame's time, to the millisecond, or None for a frame that is no later than the last."""
        now = self._now + self._frame_seconds
        if timestamp is not None:
            if self._origin is None or not -MAX_JITTER <= timestamp - self._origin - self._now <= self._max_step:
                self._origin = timestamp - now
            else:
                now = timestamp - self._origin
        if timestamp is not None and round(now, 3) <= round(self._now, 3):
            return None
        self._now = now
        return round(now, 3)
