"""Follows an HLS or DASH feed from segment to segment, through failures and from variant to variant."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import dataclass, field
from io import BytesIO

from av.container import InputContainer

from castline.errors import CastlineError
from castline.messages.speech import Speech
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.parts import LostError, Part, silence
from castline.vision.sources.live.web import dash, hls
from castline.vision.sources.live.web.adverts import Adverts
from castline.vision.sources.live.web.back_off import BackOff
from castline.vision.sources.live.web.client import BRIEFLY, Client, PassingError
from castline.vision.sources.live.web.listings import Entry, Listing, Variant, readable
from castline.vision.sources.live.web.place import Place
from castline.vision.sources.live.web.segments import NoVideoError, Segments
from castline.vision.sources.live.web.sound import Sound
from castline.vision.sources.live.web.subtitles import Subtitles
from castline.vision.sources.signals.signals import Marks

MAX_LOST_LIVE, MAX_LOST_RECORDED = 3, 10
"""Segments in a row. Fewer cost only themselves."""


class BarrenError(LostError):
    """A recording gave no video at all."""


def is_listing(start: bytes) -> bool:
    return hls.is_playlist(start) or dash.is_manifest(start)


@dataclass
class _Standing:
    """How a variant has fared in this connection."""

    rank: int
    variant: Variant
    back_off: BackOff = field(default_factory=BackOff)


@dataclass
class _Connection:
    segments: Segments
    standings: list[_Standing]
    sound: Sound | None
    subtitles: Subtitles
    lead: _Standing
    """The variant whose listing says what comes next: the one that gave the latest segment."""
    given_up: dict[int, LostError] = field(default_factory=dict)
    """By rank, the leads that have failed since the latest segment."""
    rejoining: bool = True
    heard: float = field(default_factory=time.monotonic)
    lost_in_a_row: int = 0
    has_given_video: bool = False

    def in_turn(self) -> list[_Standing]:
        """The variants to ask for one segment: the best first, but those that sit this turn out last."""
        return sorted(self.standings, key=lambda standing: standing.back_off.sits_out() and standing is not self.lead)

    def succeed(self, standing: _Standing) -> None:
        """The variant gave a segment, and so takes the lead."""
        self.lead, self.given_up, self.lost_in_a_row, self.has_given_video = standing, {}, 0, True
        standing.back_off.succeed()


@dataclass(frozen=True)
class _Video:
    standing: _Standing
    listing: Listing
    entry: Entry
    container: InputContainer
    content: bytes


class Follower:
    """`parts` is one connection. `note` hears of what is lost while the feed goes on."""

    def __init__(
        self, address: Address, patience: float, stopped: threading.Event, note: Callable[[str], None], with_sound: bool
    ) -> None:
        self._address = address
        self._patience = patience
        self._stopped = stopped
        self._note = note
        self._with_sound = with_sound
        self._place = Place()
        self._adverts = Adverts()
        self._was_barren = False

    def parts(self) -> Generator[Part, None, None]:
        """A recording's segments from the first, or a live feed's from the newest, until it says that it ends."""
        with Client(self._address, self._patience, self._stopped) as client:
            standings = [_Standing(*ranked) for ranked in enumerate(_variants(client, self._address.url))]
            sound = Sound(self._note) if self._with_sound else None
            segments = Segments(client)
            connection = _Connection(segments, standings, sound, Subtitles(segments, self._note), standings[0])
            while not self._stopped.is_set():
                try:
                    yield from self._follow_lead(connection)
                    return
                except BarrenError as loss:  # The server may be having a bad moment, so it gets one more connection.
                    if self._was_barren:
                        raise CastlineError(f"{self._address}: it ended without a frame: {loss}") from None
                    self._was_barren, self._place = True, Place()
                    raise
                except LostError as loss:
                    self._change_lead(connection, loss)

    def _follow_lead(self, connection: _Connection) -> Generator[Part, None, None]:
        while not self._stopped.is_set():
            track = connection.lead.variant.video
            listing = track.listing()
            entry = self._place.advance(listing, connection.lead.rank, rejoining=connection.rejoining)
            connection.rejoining &= not listing.entries
            if entry and entry.is_gap:
                continue
            if entry:
                if video := self._video(entry, listing, connection):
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
        connection.lead.back_off.fail()
        others = [standing for standing in connection.standings if standing.rank not in connection.given_up]
        if not others or self._stopped.is_set():
            raise next(iter(connection.given_up.values()))
        if len(connection.given_up) == 1:
            self._note(f"a variant failed, so another is tried: {loss}")
        connection.lead, connection.heard, connection.lost_in_a_row = others[0], time.monotonic(), 0

    def _video(self, entry: Entry, listing: Listing, connection: _Connection) -> _Video | None:
        """The entry's stretch of the programme, from the best variant that has it. None if it is lost."""
        lead, failures = connection.lead, dict[int, LostError]()
        for standing in connection.in_turn():
            try:
                own = (listing, entry) if standing is lead else self._counterpart(entry, standing)
                video = _Video(standing, *own, *self._opened(own[1], connection, BRIEFLY))
            except LostError as failure:
                failures[standing.rank] = failure
                continue
            for rank in failures:  # Only now is it plain that the fault was theirs, and not the segment's.
                connection.standings[rank].back_off.fail()
            if lead.rank in failures:
                self._note(f"a variant failed, so another is read: {failures[lead.rank]}")
            return video
        try:
            if not isinstance(failures[lead.rank], PassingError):
                raise failures[lead.rank]
            persist = self._patience if self._place.recorded else min(self._patience, entry.seconds)
            return _Video(lead, listing, entry, *self._opened(entry, connection, persist))
        except LostError as loss:
            self._lose(entry, listing, connection, loss)
            return None

    def _counterpart(self, entry: Entry, standing: _Standing) -> tuple[Listing, Entry]:
        listing = standing.variant.video.listing()
        index = listing.index_of(entry, own=False, recorded=self._place.recorded) if listing.entries else -1
        if not 0 <= index < len(listing.entries) or listing.entries[index].is_gap:
            raise LostError("the variant lacks this segment")
        return listing, listing.entries[index]

    def _opened(self, entry: Entry, connection: _Connection, persist: float) -> tuple[InputContainer, bytes]:
        if self._stopped.is_set():
            raise LostError("it was stopped")
        return connection.segments.video(entry, live=not self._place.recorded, persist=persist)

    def _lose(self, entry: Entry, listing: Listing, connection: _Connection, loss: LostError) -> None:
        """Say that a segment is lost, or give up if too many are."""
        if self._stopped.is_set():
            return
        recorded, shown = self._place.recorded, self._place.has_shown_video
        at = f" at {self._place.seconds_into_recording(entry):.1f} s" if recorded else ""
        is_interlude = isinstance(loss, NoVideoError) and recorded and shown
        connection.lost_in_a_row += not is_interlude
        too_many = connection.lost_in_a_row >= (MAX_LOST_RECORDED if recorded else MAX_LOST_LIVE)
        if recorded and not shown and (too_many or entry is listing.entries[-1]):
            raise BarrenError(loss)
        if recorded and too_many:
            raise CastlineError(
                f"{self._address}: the recording breaks off, with {MAX_LOST_RECORDED} segments in a row lost, "
                f"the last{at}: {loss}. Watch it again once the server has them"
            )
        if too_many or not (recorded or connection.has_given_video or isinstance(loss, NoVideoError)):
            raise loss
        cause = "it holds no video" if isinstance(loss, NoVideoError) else loss
        if shown or connection.lost_in_a_row == 1:
            self._note(f"a segment of {entry.seconds:.1f} s{at} is passed over: {cause}")

    def _part(self, video: _Video, connection: _Connection) -> Generator[Part, None, None]:
        standing, entry, sound = video.standing, video.entry, None
        connection.succeed(standing)
        with ExitStack() as containers:
            stream = containers.enter_context(video.container).streams.video[0]
            start = None if stream.start_time is None else float(stream.start_time * (stream.time_base or 0))
            breaks = self._adverts.within(entry, video.listing, self._place.missed(entry, video.listing, standing.rank))
            date = self._place.show(entry, standing.rank, start)
            if connection.sound and (track := standing.variant.sound):
                sound = connection.sound.beside(
                    entry, video.listing, track, connection.segments, recorded=self._place.recorded
                )
            sound = sound and containers.enter_context(sound)
            speeches = self._speeches(video, start, connection.subtitles)
            yield Part(
                video.container, self._place.recorded, date, sound, BytesIO(video.content), Marks(breaks, speeches)
            )

    def _speeches(self, video: _Video, timestamp: float | None, subtitles: Subtitles) -> tuple[Speech, ...]:
        if not (subtitling := video.standing.variant.subtitling):
            return ()
        return subtitles.beside(video.entry, video.listing, subtitling, timestamp or 0, recorded=self._place.recorded)


def _variants(client: Client, url: str) -> list[Variant]:
    fetched = client.document(url)
    if not is_listing(fetched.content):
        raise LostError("the server sent no HLS playlist or DASH manifest")
    with readable():
        read = hls.variants if hls.is_playlist(fetched.content) else dash.variants
        return read(client, fetched)
