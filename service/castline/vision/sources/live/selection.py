"""Finds a feed's programme in each connection, while the tables that describe it are still arriving."""

import time
from collections.abc import Callable

import av
from av.container import InputContainer

from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.listing import Member, Programme, listed
from castline.vision.sources.live.reading import Reading
from castline.vision.sources.programmes import Choice, called, footage_in, note_of, pick, streams_of

TABLES_SECONDS = 5
"""How long the tables are waited for. DVB repeats a PMT within 0.5 s, and the names within 2 s."""
MAX_HELD_BYTES = 32 * 2**20
LOOK_SECONDS, LOOK_PACKETS = 0.1, 200
"""A search looks at the tables again after either."""
CHECK_SECONDS = 1
REOPEN_SECONDS = 0.5
"""A search that has lasted this long is in a connection, and not in a segment, whose successor is opened anyway."""


class Search:
    """Holds what arrives until the programme is known, so that none of it is lost."""

    def __init__(self) -> None:
        self.held: list[tuple[AnyPacket, float]] = []
        """Each with the Unix time of its arrival."""
        self.airing: set[int] = set()
        """The video streams that have given a packet."""
        self._began = self._looked = time.monotonic()
        self._bytes = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def is_over(self) -> bool:
        return self.seconds > TABLES_SECONDS or self._bytes > MAX_HELD_BYTES

    def hold(self, packet: AnyPacket, arrival: float) -> bool:
        """Returns whether it is time to look again."""
        self.held.append((packet, arrival))
        self._bytes += packet.size
        if packet.stream.type == "video" and packet.stream_index not in self.airing:
            self.airing.add(packet.stream_index)
        elif time.monotonic() - self._looked < LOOK_SECONDS and len(self.held) % LOOK_PACKETS:
            return False
        self._looked = time.monotonic()
        return True


class Selector:
    """It remembers the programme that it took from among several, and takes no other."""

    def __init__(self, wanted: int | str | None, note: Callable[[str], None]) -> None:
        self._wanted = wanted
        self._note = note
        self._owes_note = wanted is None
        self._taken: Programme | None = None
        self._was_among_several = False
        self._taken_at = self._checked_at = 0.0

    def select(self, reading: Reading, search: Search, *, at_last: bool) -> Choice | None:
        """None while more tables or packets could change the answer, and at last if there is no video at all."""
        container = reading.part.container
        footage, programmes = footage_in(container), listed(container)
        wanted = self._target(programmes, at_last)
        taken = None
        if programmes or wanted is not None or container.format.name == "mpegts":
            candidates = programmes if wanted is None else called(programmes, wanted)
            videos = next((each.videos for each in candidates if each.videos or not each.members), [])
            if search.seconds > REOPEN_SECONDS and any(_is_hidden(video, container) for video in videos):
                reading.is_outdated = True
            is_airing = videos and all(video.position in search.airing for video in videos)
            is_absent = not videos and wanted is not None and programmes and _is_complete(programmes)
            if not (at_last or is_airing or is_absent):
                return None
            footage = [stream for stream in footage if stream.index in search.airing]
            if wanted is not None or (footage and any(each.videos for each in programmes)):
                taken = pick(programmes, wanted, footage)
        if choice := streams_of(container, taken, footage):
            self._taken, self._taken_at = taken, time.monotonic()
            self._look_around(programmes)
        return choice

    def holds(self, container: InputContainer, *, at_key_frame: bool) -> bool:
        """Whether the programme is where it was. Were its PID given to another, that would show from a key frame."""
        if time.monotonic() - self._checked_at < CHECK_SECONDS and not (at_key_frame and self._was_among_several):
            return True
        programmes = listed(container)
        self._look_around(programmes)
        if not self._taken:
            return not any(each.videos for each in programmes)
        now = called(programmes, self._target(programmes, True) or self._taken.number)
        return any(each.videos[:1] == self._taken.videos[:1] for each in now)

    def leave(self, container: InputContainer) -> None:
        """No more tables will come in this container."""
        if self._owes_note:
            self._look_around(listed(container), at_last=True)

    def _target(self, programmes: list[Programme], at_last: bool) -> int | str | None:
        if not self._taken:
            return self._wanted
        if self._wanted is None:  # A programme that is alone may change its number, as an inserted advert does.
            return self._taken.number if self._was_among_several or len(programmes) > 1 else None
        is_unnamed = any(not each.name for each in called(programmes, self._taken.number))
        return self._taken.number if at_last and is_unnamed and not called(programmes, self._wanted) else self._wanted

    def _look_around(self, programmes: list[Programme], *, at_last: bool = False) -> None:
        self._checked_at = time.monotonic()
        self._was_among_several |= bool(self._taken) and sum(bool(each.members) for each in programmes) > 1
        if not (self._owes_note and self._taken):
            return
        if _is_complete(programmes) or at_last or self._checked_at - self._taken_at > TABLES_SECONDS:
            taken = next(iter(called(programmes, self._taken.number)), self._taken)
            if note := note_of(taken, programmes):
                self._owes_note = False
                self._note(note)


def _is_complete(programmes: list[Programme]) -> bool:
    return all(each.name and each.members for each in programmes)


def _is_hidden(video: Member, container: InputContainer) -> bool:
    """PyAV knows the streams only as they were when it opened the container."""
    stream = container.streams[video.position] if video.position < len(container.streams) else None
    if not isinstance(stream, av.VideoStream):
        return True
    return bool(stream.codec_context) and stream.codec_context.codec.canonical_name != video.codec
