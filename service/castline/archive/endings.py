"""A worker's word that a stream has ended or was taken off its list, so that its silence is no outage.

It is an empty object in the media store, named `ended.v1/STREAM_TIME`, so that one listing tells of them all.
"""

import math
import time
from contextlib import suppress

from castline.archive.media import Media
from castline.errors import AwayError
from castline.messages.media import HOUR, Names

ENDED = "ended.v1"
FRESH_SECONDS, LISTING_SHARE = 3, 0.05
"""A listing is used for so long, or for longer if listing would else take more than this share of the time."""
LATE_SECONDS = HOUR
"""A stream's last shots may be handled after the word. Later than this, they come from another producer."""


class Endings:
    def __init__(self, media: Media) -> None:
        self._media = media
        self._times: dict[str, int] = {}
        self._fresh_until = -math.inf

    def ended_at(self, names: Names, heard_at: float) -> float | None:
        """None for a stream that should be running. While the store is away, it goes by what it last knew."""
        moment = self._known().get(names.digest)
        return moment if moment and heard_at < moment + LATE_SECONDS else None

    def note(self, names: Names) -> None:
        self.forget(names)
        self._media.put(f"{ENDED}/{names.digest}_{(now := int(time.time()))}", b"")
        self._times[names.digest] = now

    def forget(self, names: Names) -> None:
        if ended_at := self._known().pop(names.digest, None):
            self._media.delete(f"{ENDED}/{names.digest}_{ended_at}")

    def _known(self) -> dict[str, int]:
        if (began := time.monotonic()) > self._fresh_until:
            self._fresh_until = math.inf  # Other threads need not wait for the same listing.
            try:
                with suppress(AwayError):
                    words = (name.rpartition("/")[2].partition("_") for name in sorted(self._media.within(ENDED)))
                    self._times = {digest: int(moment) for digest, _, moment in words if moment.isdecimal()}
            finally:
                self._fresh_until = began + max(FRESH_SECONDS, (time.monotonic() - began) / LISTING_SHARE)
        return self._times
