"""Finds the cuts between shots, and tells them from camera flashes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from castline.vision.pictures.frames import MAX_FRAME_SECONDS, Frame
from castline.vision.pictures.miniatures import Miniature, Miniatures, change

MIN_CHANGE = 0.3
"""The least change at a cut."""
MOTION_ALLOWANCE = 1.2
"""This many times the recent change comes on top, so that fast action is not a run of cuts."""
MAX_FLASH_SECONDS = 0.3


@dataclass(frozen=True)
class Judged:
    frame: Frame
    miniature: Miniature
    is_cut: bool = False


class CutDetector:
    """Takes a surge in the change between consecutive frames for a cut, unless the picture soon comes back."""

    def __init__(self) -> None:
        self._miniature = Miniatures()
        self._previous: Judged | None = None
        self._waiting: deque[Judged] = deque()
        self._changes = deque([0.0] * 6, maxlen=6)

    def judge(self, frame: Frame | None) -> Iterator[Judged]:
        """Take the next frame, and yield those that are now decided. None decides all that wait."""
        if frame:
            self._waiting.append(Judged(frame, self._miniature(frame.picture)))
        while self._waiting and (judged := self._decide(may_wait=frame is not None)):
            self._waiting.popleft()
            self._previous = judged
            yield judged

    def _decide(self, may_wait: bool) -> Judged | None:
        previous, first, *later = self._previous, *self._waiting
        if previous is None:
            return first
        limit = MIN_CHANGE + MOTION_ALLOWANCE * sorted(self._changes)[-2]  # The largest may have been a cut itself.
        if (step := change(previous.miniature, first.miniature)) > limit:
            soon = [seen for seen in later if seen.frame.start - first.frame.start <= MAX_FLASH_SECONDS]
            if any(change(previous.miniature, seen.miniature) <= limit for seen in soon):
                # A flash. The picture before it stands in, so that no face is read from the glare.
                return replace(
                    previous, frame=replace(previous.frame, start=first.frame.start, end=first.frame.end), is_cut=False
                )
            if may_wait and len(soon) == len(later):
                return None
        # A picture that stood for long was at rest. What changed in all that time says nothing of the next frames.
        self._changes.append(step if previous.frame.end - previous.frame.start <= MAX_FRAME_SECONDS else 0)
        return replace(first, is_cut=True) if step > limit else first
