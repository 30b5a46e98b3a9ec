"""Follows the breaks that a playlist or a manifest marks, from one load of it to the next."""

import math

from castline.vision.sources.live.web.listings import Entry, Listing
from castline.vision.sources.signals.breaks import SAME_SECONDS, Breaks, Cue, Stretch, united


class Adverts:
    """A break outlasts the listing of the segment at which it began."""

    def __init__(self) -> None:
        self._tagged = Breaks()
        self._clock = 0.0  # Theirs: the lengths of the segments so far.
        self._timed = Breaks()
        self._heard: tuple[Cue, ...] = ()

    def within(self, entry: Entry, listing: Listing, missed: list[Entry]) -> tuple[Stretch, ...]:
        """In seconds into the segment, and to infinity for one that fills it to its real end.

        `missed` are the segments before it that were not read, as when a feed is joined in the middle of a break.
        """
        for each in [*missed, entry]:
            for cue in each.cues:
                self._tagged.hear(cue if cue.time is None else cue._replace(time=self._clock + cue.time), self._clock)
            self._clock += each.seconds
        found = _into(self._tagged, self._clock - entry.seconds, entry.seconds)
        if (start := entry.date if entry.number is not None else entry.offset) is not None:
            self._hear_timed(listing.cues)
            found += _into(self._timed, start, entry.seconds)
        return tuple(
            (first if first > SAME_SECONDS else 0, last if last < entry.seconds - SAME_SECONDS else math.inf)
            for first, last in united(found)
            if last - first > min(SAME_SECONDS, entry.seconds / 2)
        )

    def _hear_timed(self, cues: tuple[Cue, ...]) -> None:
        if cues is not self._heard:
            known, self._heard = set(self._heard), cues
            for cue in cues:
                if cue not in known:
                    self._timed.hear(cue, -math.inf)


def _into(breaks: Breaks, start: float, seconds: float) -> list[Stretch]:
    return [(first - start, last - start) for first, last in breaks.between(start, start + seconds)]
