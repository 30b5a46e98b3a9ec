"""Follows an HLS or DASH feed from segment to segment, through failures and from variant to variant."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import dataclass, field
from io import BytesIO

import av
from av.container import InputContainer

from castline.errors import CastlineError
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.parts import LostError, Part, opened, silence
from castline.vision.sources.live.web import dash, hls
from castline.vision.sources.live.web.client import BRIEFLY, Client, PassingError
from castline.vision.sources.live.web.listings import Entry, Listing, Variant, readable
from castline.vision.sources.live.web.segments import Segments
from castline.vision.sources.live.web.sound import Sound

MAX_LOST_LIVE, MAX_LOST_RECORDED = 3, 10
"""Segments in a row. Fewer cost only themselves."""
MAX_FAILURES = 8
"""A variant that has failed n times in a row is passed over for 2^(n-1) - 1 segments, up to this n."""
MAX_OFFSET_ERROR = 0.001


class NoVideoError(LostError):
    """A segment came, but is sound alone, or no media at all."""


class BarrenError(LostError):
    """A recording gave no video at all."""


def is_listing(start: bytes) -> bool:
    return hls.is_playlist(start) or dash.is_manifest(start)


@dataclass
class _Standing:
    """How a variant has fared in this connection."""

    rank: int
    variant: Variant
    failures: int = 0
    rest: int = 0

    def fail(self) -> None:
        self.failures = min(MAX_FAILURES, self.failures + 1)
        self.rest = 2 ** (self.failures - 1) - 1


@dataclass
class _Connection:
    segments: Segments
    standings: list[_Standing]
    sound: Sound | None
    lead: _Standing
    """The variant whose listing says what comes next: the one that gave the latest segment."""
    given_up: dict[int, LostError] = field(default_factory=dict)
    """By rank, the leads that have failed since the latest segment."""
    rejoining: bool = True
    heard: float = field(default_factory=time.monotonic)
    lost_in_a_row: int = 0
    has_given_video: bool = False

    def in_turn(self) -> list[_Standing]:
        """The variants to ask for one segment: the best first, but those that rest last."""
        order = sorted(self.standings, key=lambda standing: standing is not self.lead and standing.rest > 0)
        for standing in order:
            standing.rest = max(0, standing.rest - 1)
        return order


@dataclass(frozen=True)
class _Video:
    standing: _Standing
    listing: Listing
    entry: Entry
    container: InputContainer


class Follower:
    """It remembers its place, so after a lost connection no segment comes twice."""

    def __init__(
        self, address: Address, patience: float, stopped: threading.Event, note: Callable[[str], None], with_sound: bool
    ) -> None:
        self._address = address
        self._patience = patience
        self._stopped = stopped
        self._note = note
        self._with_sound = with_sound
        self._place: tuple[int, Entry] | None = None  # The latest entry that was read or lost, and its variant's rank.
        self._recorded = self._was_barren = False
        self._origin = 0.0  # The offset at which a recording starts.
        self._shown: tuple[int, float] | None = None  # The rank of the latest video, and the offset of its end.

    def parts(self) -> Generator[Part, None, None]:
        """A recording's segments from the first, or a live feed's from the newest, until it says that it ends."""
        with Client(self._address, self._patience, self._stopped) as client:
            standings = [_Standing(*ranked) for ranked in enumerate(_variants(client, self._address.url))]
            sound = Sound(self._note) if self._with_sound else None
            connection = _Connection(Segments(client), standings, sound, standings[0])
            while not self._stopped.is_set():
                try:
                    yield from self._follow_lead(connection)
                    return
                except BarrenError as loss:  # The server may be having a bad moment, so it gets one more connection.
                    if self._was_barren:
                        raise CastlineError(f"{self._address}: it ended without a frame: {loss}") from None
                    self._was_barren, self._place = True, None
                    raise
                except LostError as loss:
                    self._change_lead(connection, loss)

    def _follow_lead(self, connection: _Connection) -> Generator[Part, None, None]:
        while not self._stopped.is_set():
            track = connection.lead.variant.video
            listing = track.listing()
            if entry := self._next(listing, connection):
                self._place = connection.lead.rank, entry
                if not entry.is_gap and (video := self._video(entry, listing, connection)):
                    yield from self._part(video, connection)
                connection.heard = time.monotonic()
            elif listing.ended:
                return
            elif listing.asked - connection.heard > self._patience + track.target:
                connection.rejoining = True
                raise silence(self._patience + track.target)
            else:
                self._stopped.wait(track.reload_at - time.monotonic())

    def _change_lead(self, connection: _Connection, loss: LostError) -> None:
        connection.given_up[connection.lead.rank] = loss
        connection.lead.fail()
        others = [standing for standing in connection.standings if standing.rank not in connection.given_up]
        if not others or self._stopped.is_set():
            raise next(iter(connection.given_up.values()))
        if len(connection.given_up) == 1:
            self._note(f"a variant failed, so another is tried: {loss}")
        connection.lead, connection.heard, connection.lost_in_a_row = others[0], time.monotonic(), 0

    def _next(self, listing: Listing, connection: _Connection) -> Entry | None:
        if not (entries := listing.entries):
            return None
        if not self._place:
            self._recorded, self._origin, connection.rejoining = listing.ended, entries[0].offset, False
            return entries[0 if listing.ended else -1]
        (rank, last), count = self._place, len(entries)
        own, rejoining, connection.rejoining = rank == connection.lead.rank, connection.rejoining, False
        index = listing.index_of(last, own=own, recorded=self._recorded) + 1
        if not self._recorded:
            # Numbers that fall back mean a stale cache at first, and a restarted encoder once we have given up waiting.
            renumbered = last.number is not None and (index > count if rejoining else not own and index > 2 * count)
            if renumbered or (index == 0 and not _follows(entries[0], last)):
                index = count - 1
            elif rejoining and entries[-1].date is None:
                index = max(index, count - 1)  # Without dates, what was missed would pass for new.
        return entries[index] if index < count else None

    def _video(self, entry: Entry, listing: Listing, connection: _Connection) -> _Video | None:
        """The entry's stretch of the programme, from the best variant that has it. None if it is lost."""
        lead, failures = connection.lead, dict[int, LostError]()
        for standing in connection.in_turn():
            try:
                own = (listing, entry) if standing is lead else self._counterpart(entry, standing)
                video = _Video(standing, *own, self._opened(own[1], connection, BRIEFLY))
            except LostError as failure:
                failures[standing.rank] = failure
                continue
            for rank in failures:  # Only now is it plain that the fault was theirs, and not the segment's.
                connection.standings[rank].fail()
            if lead.rank in failures:
                self._note(f"a variant failed, so another is read: {failures[lead.rank]}")
            return video
        try:
            if not isinstance(failures[lead.rank], PassingError):
                raise failures[lead.rank]
            persist = self._patience if self._recorded else min(self._patience, entry.seconds)
            return _Video(lead, listing, entry, self._opened(entry, connection, persist))
        except LostError as loss:
            self._lose(entry, listing, connection, loss)
            return None

    def _counterpart(self, entry: Entry, standing: _Standing) -> tuple[Listing, Entry]:
        listing = standing.variant.video.listing()
        index = listing.index_of(entry, own=False, recorded=self._recorded) if listing.entries else -1
        if not 0 <= index < len(listing.entries) or listing.entries[index].is_gap:
            raise LostError("the variant lacks this segment")
        return listing, listing.entries[index]

    def _opened(self, entry: Entry, connection: _Connection, persist: float) -> InputContainer:
        if self._stopped.is_set():
            raise LostError("it was stopped")
        return _with_video(connection.segments.content([entry], live=not self._recorded, persist=persist))

    def _lose(self, entry: Entry, listing: Listing, connection: _Connection, loss: LostError) -> None:
        """Say that a segment is lost, or give up if too many are."""
        if self._stopped.is_set():
            return
        at = f" at {entry.offset - self._origin:.1f} s" if self._recorded else ""
        is_interlude = isinstance(loss, NoVideoError) and self._recorded and self._shown
        connection.lost_in_a_row += not is_interlude
        too_many = connection.lost_in_a_row >= (MAX_LOST_RECORDED if self._recorded else MAX_LOST_LIVE)
        if self._recorded and not self._shown and (too_many or entry is listing.entries[-1]):
            raise BarrenError(loss)
        if self._recorded and too_many:
            raise CastlineError(
                f"{self._address}: the recording breaks off, with {MAX_LOST_RECORDED} segments in a row lost, "
                f"the last{at}: {loss}. Watch it again once the server has them"
            )
        if too_many or not (self._recorded or connection.has_given_video or isinstance(loss, NoVideoError)):
            raise loss
        cause = "it holds no video" if isinstance(loss, NoVideoError) else loss
        if self._shown or connection.lost_in_a_row == 1:
            self._note(f"a segment of {entry.seconds:.1f} s{at} is passed over: {cause}")

    def _part(self, video: _Video, connection: _Connection) -> Generator[Part, None, None]:
        standing, entry = video.standing, video.entry
        with ExitStack() as containers:
            containers.enter_context(video.container)
            date, sound = self._date(video), None
            self._place, self._shown = (standing.rank, entry), (standing.rank, entry.offset + entry.seconds)
            connection.lead, connection.lost_in_a_row, connection.given_up = standing, 0, {}
            standing.failures, standing.rest, connection.has_given_video = 0, 0, True
            if connection.sound and (track := standing.variant.sound):
                sound = connection.sound.beside(
                    entry, video.listing, track, connection.segments, recorded=self._recorded
                )
            yield Part(video.container, self._recorded, date, sound and containers.enter_context(sound))

    def _date(self, video: _Video) -> float | None:
        """An undated recording counts from 0. Timestamps are exact, so its listing's word counts only after a break."""
        entry = video.entry
        lag = _lag(entry, video.container)
        if entry.date is not None:
            return entry.date + lag
        if not self._recorded:
            return None
        if not self._shown and entry.offset == self._origin:
            self._origin += lag
            return None
        rank, end = self._shown or (None, 0)
        is_seamless = rank == video.standing.rank and abs(entry.offset - end) < MAX_OFFSET_ERROR
        return None if is_seamless and entry.timestamp is None else entry.offset + lag - self._origin


def _variants(client: Client, url: str) -> list[Variant]:
    fetched = client.document(url)
    if not is_listing(fetched.content):
        raise LostError("the server sent no HLS playlist or DASH manifest")
    with readable():
        return (hls if hls.is_playlist(fetched.content) else dash).variants(client, fetched)


def _follows(entry: Entry, last: Entry) -> bool:
    """Whether nothing lies between the two, although the earlier has left the listing."""
    if entry.date is not None and last.date is not None:
        return entry.date - last.date < 1.5 * last.seconds
    return last.number is None or entry.number == last.number + 1


def _with_video(content: bytes) -> InputContainer:
    """The content, opened. A segment may announce video, yet have none."""
    try:
        container = opened(BytesIO(content))
        # A transport stream tells a picture's size only with a picture. MP4 tells it beforehand.
        is_proof = container.format.name == "mpegts" or not container.streams.audio
        if is_proof and any(stream.codec_context and stream.width for stream in container.streams.video):
            return container
        with container:
            if container.streams.video and any(packet.size for packet in container.demux(container.streams.video)):
                return opened(BytesIO(content))
    except (av.FFmpegError, IndexError):
        pass
    raise NoVideoError("its segments are not video")


def _lag(entry: Entry, container: InputContainer) -> float:
    """How much later a DASH segment starts than stated. A template's segments are of one length only on average."""
    stream = container.streams.video[0]
    if entry.timestamp is None or stream.start_time is None or not stream.time_base:
        return 0
    lag = float(stream.start_time * stream.time_base) - entry.timestamp
    return lag if abs(lag) < entry.seconds else 0
