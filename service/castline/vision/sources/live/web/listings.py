"""What HLS and MPEG-DASH have in common: variants of a programme, each with a list of segments that may grow."""

import math
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web.client import Client, Fetched
from castline.vision.sources.signals.breaks import Cue

MAX_HEIGHT = 1080
MAX_VARIANTS = 8
"""The best so many are tried when one fails."""
MIN_TARGET_SECONDS, MAX_TARGET_SECONDS = 0.5, 60


@dataclass(frozen=True, slots=True)
class Key:
    """For AES-128."""

    url: str
    vector: bytes


@dataclass(frozen=True, slots=True)
class Resource:
    url: str
    span: range | None = None
    """Which of its bytes, if not all."""
    key: Key | None = None
    has_drm: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """One segment. Its times are what the listing states, which the video itself may not bear out."""

    media: Resource
    init: Resource | None
    offset: float
    """Seconds from the start of the playlist, or of the DASH presentation."""
    seconds: float
    date: float | None = None
    number: int | None = None
    """HLS's media sequence number."""
    timestamp: float | None = None
    """What DASH expects of the first picture's timestamp, in seconds."""
    is_gap: bool = False
    cues: tuple[Cue, ...] = ()
    """For advert breaks, counting from its start."""


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    ended: bool
    target: float
    """The seconds within which a live listing should grow."""
    asked: float = field(compare=False)
    cues: tuple[Cue, ...] = ()
    """Those with times of their own: dates in HLS, and offsets in DASH."""

    @property
    def end(self) -> float:
        return self.entries[-1].offset + self.entries[-1].seconds if self.entries else 0

    def index_of(self, entry: Entry, *, own: bool, recorded: bool) -> int:
        """Where an entry stands: -1 before the first, and at the length or more after the last.

        It may be this listing's `own`, from an earlier load, or another variant's. Variants need not number their
        segments alike, so times count where there are any.
        """
        first = self.entries[0]
        dated = entry.date is not None and first.date is not None
        if entry.number is not None and first.number is not None and (own or not (recorded or dated)):
            return max(-1, entry.number - first.number)

        def start(of: Entry) -> float:
            return of.date if dated and not recorded and of.date is not None else of.offset

        middle, last = start(entry) + entry.seconds / 2, self.entries[-1]
        if middle > start(last) + last.seconds:
            return len(self.entries)
        return bisect_right(self.entries, middle, key=start) - 1

    def offset_beside(self, video: Entry, its_listing: "Listing", *, recorded: bool) -> float:
        """Where a segment of video starts in this listing, which is of its sound or its subtitles."""
        if video.date is not None and (first := self.entries[0]).date is not None and not recorded:
            return video.date - first.date + first.offset
        if video.number is not None and not recorded:
            return video.offset + self.end - its_listing.end  # Undated live playlists have only their ends in common.
        return video.offset


class Track:
    """A variant's video, sound or subtitles. It is loaded no more often than RFC 8216 allows, in section 6.3.4."""

    def __init__(self, load: Callable[[], Listing]) -> None:
        self._load = load
        self._listing: Listing | None = None
        self.target: float = MIN_TARGET_SECONDS
        self.reload_at = -math.inf

    def listing(self, *, at_once: bool = False) -> Listing:
        if self._listing and (self._listing.ended or (time.monotonic() < self.reload_at and not at_once)):
            return self._listing
        with readable():
            listing = self._load()
            if not math.isfinite(listing.end):
                raise ValueError
        self.target = min(MAX_TARGET_SECONDS, max(MIN_TARGET_SECONDS, listing.target))
        self.reload_at = listing.asked + (self.target / 2 if listing == self._listing else self.target)
        self._listing = listing
        return listing

    def in_step_with(self, video: Listing) -> Listing:
        """A listing that is no older than the video's."""
        listing = self.listing()
        return self.listing(at_once=True) if listing.asked < video.asked else listing


@dataclass(frozen=True)
class Subtitling:
    name: str
    track: Track | None
    """None for subtitles that cannot be read."""


@dataclass(frozen=True)
class Variant:
    video: Track
    sound: Track | None = None
    """If it comes in segments of its own."""
    subtitling: Subtitling | None = None


class Document:
    """A playlist or a manifest that is read again and again, from where it last was."""

    def __init__(self, client: Client, url: str, in_hand: Fetched | None = None) -> None:
        self.url = url
        self._client = client
        self._in_hand = in_hand

    def read(self) -> Fetched:
        fetched, self._in_hand = self._in_hand or self._client.document(self.url), None
        self.url = fetched.url
        return fetched


def merit(height: int | None, bandwidth: int | None) -> tuple[float, int]:
    """The largest picture that the worker would not shrink, or else the smallest. One of no size may be sound alone."""
    return (-math.inf if not height else height if height <= MAX_HEIGHT else -height), bandwidth or 0


@contextmanager
def readable() -> Iterator[None]:
    """Whatever a malformed document makes its reader raise, whose text may quote a URL, becomes a `LostError`."""
    try:
        yield
    except (ValueError, TypeError, LookupError, ArithmeticError):
        raise LostError("its playlist or manifest is not valid; check it in a player") from None
