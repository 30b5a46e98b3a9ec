"""Turns a stream's presentation times into seconds from its first frame."""

import math
from itertools import pairwise

MAX_JITTER = 0.5
"""A frame this little behind the previous one is a stray. Further behind, the timestamps have started anew."""


class Clock:
    """Follows the timestamps, and runs on by one frame where they are missing or jump."""

    def __init__(self, frame_seconds: float, max_step: float) -> None:
        self._frame_seconds = frame_seconds
        self.max_step = max_step
        self._origins: list[tuple[float, float]] = []  # From which time on each holds, and the timestamp of time 0.
        self._now = -frame_seconds
        self._has_skipped = False

    @property
    def origin(self) -> float:
        """The timestamp of time 0, counting back from the last frame as if none had jumped. NaN until one has come."""
        return self._origins[-1][1] if self._origins else math.nan

    @property
    def timestamp(self) -> float:
        """The last frame's."""
        return self.origin + self._now

    def follows(self, step: float) -> bool:
        """Whether such a step between timestamps is time that passed, and not a jump."""
        return -MAX_JITTER <= step <= self.max_step

    def skip(self) -> None:
        """Frames are left out here, among which the timestamps do not jump."""
        self._has_skipped = True

    def tick(self, timestamp: float | None) -> float | None:
        """The next frame's time, to the millisecond, or None for a frame that is no later than the last."""
        if self._has_skipped:
            if timestamp is None:
                return None
            self._now, self._has_skipped = timestamp - self.origin - self._frame_seconds, False
        now = self._now + self._frame_seconds
        if timestamp is not None:
            if self.follows(timestamp - self.origin - self._now):
                now = timestamp - self.origin
            else:
                self._origins.append((now if self._origins else -math.inf, timestamp - now))
        if timestamp is not None and round(now, 3) <= round(self._now, 3):
            return None
        self._now = now
        return round(now, 3)

    def time_of(self, timestamp: float, *, about: float) -> float | None:
        """For sound, which is stored a little before or after its picture, and so may lie across a jump from it."""
        spans = pairwise([*self._origins, (math.inf, 0)])
        times = (timestamp - origin for (start, origin), (end, _) in spans if start <= timestamp - origin < end)
        return min(times, key=lambda time: abs(time - about), default=None)
