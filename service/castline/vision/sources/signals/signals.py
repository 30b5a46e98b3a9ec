"""What has been heard beside one source's picture, until the shots of that time are made."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from castline.messages import Shot
from castline.messages.shots import Span
from castline.messages.speech import Speech, tagged
from castline.vision.sources.signals.breaks import Breaks, Cue, Stretch, united

MAX_KEPT = 10_000
"""Far more than the reader of a source is ever ahead of its shots."""
MAX_SCREEN_SECONDS = 16
"""A television clears captions that have not changed for so long."""


class Marks(NamedTuple):
    """What a playlist says of one segment, in seconds from its first picture."""

    breaks: tuple[Stretch, ...]
    speeches: tuple[Speech, ...]


class Signals:
    """One thread tells it what it hears, on the source's clock, while another has it mark the shots."""

    def __init__(self, note: Callable[[str], None], *, subtitles: bool = True) -> None:
        self.wants_subtitles = subtitles
        self._note = note
        self._noted: deque[str] = deque(maxlen=100)
        self._lock = threading.Lock()
        self.clear()

    def clear(self) -> None:
        """The source starts again."""
        with self._lock:
            self._speeches: deque[Speech] = deque(maxlen=MAX_KEPT)
            self._on_screen: list[Speech] = []
            self._breaks = Breaks()
            self._listed: deque[Stretch] = deque(maxlen=MAX_KEPT)

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.append(text)
            self._note(text)

    def say(self, speeches: Iterable[Speech]) -> None:
        with self._lock:
            self._speeches.extend(speeches)

    def show(self, time: float, speakers: list[str]) -> None:
        """Their words are on the screen from this time, until it next changes."""
        with self._lock:
            since = {
                each.speaker: each.start for each in self._on_screen if each.speaker in speakers and each.end > time
            }
            self._speeches.extend(
                each._replace(end=min(each.end, time)) for each in self._on_screen if each.speaker not in since
            )
            self._on_screen = [Speech(since.get(each, time), time + MAX_SCREEN_SECONDS, each) for each in speakers]

    def hear(self, cue: Cue, now: float) -> None:
        with self._lock:
            self._breaks.hear(cue, now)

    def begin_segment(self, start: float, marks: Marks) -> None:
        """A break that filled the last segment ends here, unless this one has it too."""
        self.say(Speech(start + first, start + last, speaker) for first, last, speaker in marks.speeches)
        with self._lock:
            if self._listed and self._listed[-1][1] > start:
                self._listed.append((self._listed.pop()[0], start))
            self._listed.extend((start + first, start + last) for first, last in marks.breaks)

    def marked(self, shot: Shot) -> Shot:
        """The shot with its speakers as tags, and its part of any break. Shots must come in order."""
        with self._lock:
            self._speeches = deque((each for each in self._speeches if each.end > shot.start), MAX_KEPT)
            self._listed = deque((each for each in self._listed if each[1] > shot.start), MAX_KEPT)
            speeches = sorted([*self._speeches, *self._on_screen], key=lambda each: each.start)
            breaks = united([*self._breaks.between(shot.start, shot.end), *self._listed], shot.start, shot.end)
        during = (each for each in speeches if round(each.start, 3) < shot.end and round(each.end, 3) > shot.start)
        shot = tagged(shot, (each.speaker for each in during))
        rounded = ((round(start, 3), round(end, 3)) for start, end in breaks)
        spans = [Span(start=start, end=end) for start, end in rounded if start < end]
        return shot.model_copy(update={"breaks": spans}) if spans else shot
