"""How far a feed of segments has been read. It outlasts a connection, so that no segment comes twice."""

from castline.vision.sources.live.web.listings import Entry, Listing

MAX_OFFSET_ERROR = 0.001


class Place:
    """Variants are known by their rank."""

    def __init__(self) -> None:
        self.recorded = False
        """Whether the feed had ended when it was first seen."""
        self._origin = 0.0  # The offset at which a recording starts.
        self._passed: tuple[int, Entry] | None = None  # The latest entry that was read or lost.
        self._shown: tuple[int, Entry] | None = None  # The latest that gave video.

    @property
    def has_shown_video(self) -> bool:
        return self._shown is not None

    def seconds_into_recording(self, entry: Entry) -> float:
        return max(0, entry.offset - self._origin)

    def advance(self, listing: Listing, rank: int, *, rejoining: bool) -> Entry | None:
        """The next entry, if it is listed yet. A recording starts with its first, and a live feed with its newest."""
        if not listing.entries:
            return None
        if self._passed:
            index = self._index_after(self._passed[1], listing, self._passed[0] == rank, rejoining)
        else:
            self.recorded, self._origin = listing.ended, listing.entries[0].offset
            index = 0 if listing.ended else len(listing.entries) - 1
        if index >= len(listing.entries):
            return None
        self._passed = rank, listing.entries[index]
        return listing.entries[index]

    def missed(self, entry: Entry, listing: Listing, rank: int) -> list[Entry]:
        """The listed entries before this one, since the latest that gave video."""
        first = 0
        if self._shown:
            first = listing.index_of(self._shown[1], own=self._shown[0] == rank, recorded=self.recorded) + 1
        return listing.entries[first : max(0, listing.index_of(entry, own=True, recorded=self.recorded))]

    def show(self, entry: Entry, rank: int, first_timestamp: float | None) -> float | None:
        """Note that an entry gave video. Returns the time of its first picture, or None to follow the timestamps."""
        before, self._shown, self._passed = self._shown, (rank, entry), (rank, entry)
        lag = _lag(entry, first_timestamp)
        if entry.date is not None:
            return entry.date + lag
        if not self.recorded:
            return None
        if not before and entry.offset == self._origin:
            self._origin += lag
            return None
        # HLS's durations may be rounded, so they count only where the timestamps have a break.
        if entry.timestamp is None and before and before[0] == rank and _adjoins(before[1], entry):
            return None
        return entry.offset + lag - self._origin

    def _index_after(self, last: Entry, listing: Listing, own: bool, rejoining: bool) -> int:
        index, count = listing.index_of(last, own=own, recorded=self.recorded) + 1, len(listing.entries)
        if self.recorded:
            return index
        # Numbers that fall back mean a stale cache at first, and a restarted encoder once we have given up waiting.
        is_renumbered = last.number is not None and (index > count if rejoining else not own and index > 2 * count)
        if is_renumbered or (index == 0 and _are_apart(last, listing.entries[0])):
            return count - 1
        if rejoining and listing.entries[-1].date is None:
            return max(index, count - 1)  # Without dates, what was missed would pass for new.
        return index


def _adjoins(earlier: Entry, later: Entry) -> bool:
    return abs(later.offset - earlier.offset - earlier.seconds) < MAX_OFFSET_ERROR


def _are_apart(earlier: Entry, later: Entry) -> bool:
    """Whether a segment lay between two entries of different loads."""
    if earlier.date is not None and later.date is not None:
        return later.date - earlier.date > 1.5 * earlier.seconds
    return earlier.number is not None and later.number != earlier.number + 1


def _lag(entry: Entry, first_timestamp: float | None) -> float:
    """How much later a DASH segment starts than stated. A template's segments are of one length only on average."""
    if entry.timestamp is None or first_timestamp is None:
        return 0
    lag = first_timestamp - entry.timestamp
    return lag if abs(lag) < entry.seconds else 0
