"""Cuts a feed's packets into segments that each play by themselves."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import av

from castline.messages.media import Segment
from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.live.remux import Codecs, Sample
from castline.vision.sources.live.soundtrack import Soundtrack

SEGMENT_SECONDS = 6
KEY_FRAME_SLACK = 0.5
"""A key frame that comes this much too early still ends a segment."""
MAX_GAP_SECONDS = 1
MAX_LEADING_PICTURES = 64
MAX_SECONDS, MAX_BYTES = 60, 64 * 2**20
"""A segment ends there if no key frame comes, and the recording waits for one."""


@dataclass
class _Draft:
    start: float
    end: float
    extradata: bytes | None
    pictures: list[Sample] = field(default_factory=list)
    closing: list[Sample] = field(default_factory=list)
    """In an open GOP: the next segment's key frame, and the pictures before it that need it."""
    size: int = 0
    earlier: "_Draft | None" = None
    """The one that this follows without a gap, for as long as pictures of that one's time may come."""


class Recorder:
    """It never raises: a segment that cannot be made or handed over is lost, with a note."""

    def __init__(self, record: Callable[[Segment], None], note: Callable[[str], None]) -> None:
        self._record = record
        self._note = note
        self._codecs: Codecs | None = None
        self._extradata: bytes | None = None
        self._draft: _Draft | None = None
        self._awaiting_sound: deque[_Draft] = deque()
        self._soundtrack = Soundtrack()
        self._next_sound: float | None = None
        self._without_key_frame_since: float | None = None

    def begin(self, video: av.VideoStream, sound: av.AudioStream | None) -> None:
        """The packets from here on are of these streams. A segment goes on if they are coded as before."""
        with self._guarded():
            codecs = Codecs(video, sound, self._note)
            if not (self._codecs and self._codecs.signature == codecs.signature):
                self.flush()
                self._codecs, self._extradata = codecs, None

    def add_picture(self, packet: AnyPacket, frame_seconds: float, offset: float) -> None:
        """The packet is on the feed's time, which is `offset` seconds ahead of the sender's timestamps."""
        with self._guarded():
            picture = Sample.of(packet, frame_seconds)
            if not picture:
                return
            if packet.has_sidedata("new_extradata"):
                self._extradata = bytes(packet.get_sidedata("new_extradata"))
                self._cut()
            self._soundtrack.follow(picture, offset)
            if picture.is_key:
                self._consider_cut(picture)
            self._add(picture)
            while self._awaiting_sound and self._is_whole(self._awaiting_sound[0]):
                self._write(self._awaiting_sound.popleft())

    def add_sound(self, packet: AnyPacket) -> None:
        """The packet has the sender's timestamps."""
        with self._guarded():
            seconds = self._codecs.seconds_of_sound(packet) if self._codecs and not packet.duration else 0
            if sample := Sample.of(packet, seconds, self._next_sound):
                self._soundtrack.add(sample)
                self._next_sound = sample.shown + sample.seconds

    def flush(self) -> None:
        """Hand over all there is. The recording goes on from the next key frame."""
        self._cut()
        while self._awaiting_sound:
            self._write(self._awaiting_sound.popleft())
        self._soundtrack = Soundtrack()
        self._without_key_frame_since = None

    def _consider_cut(self, key: Sample) -> None:
        self._without_key_frame_since = None
        draft = self._draft
        follows = draft is not None and key.shown - draft.end <= MAX_GAP_SECONDS
        if draft and follows:
            if key.shown - draft.start < SEGMENT_SECONDS - KEY_FRAME_SLACK and draft.size < MAX_BYTES / 2:
                return
            draft.end = key.shown
        self._cut()
        self._draft = _Draft(key.shown, key.shown, self._extradata, earlier=draft if follows else None)

    def _add(self, picture: Sample) -> None:
        if not (draft := self._draft):
            if self._without_key_frame_since is None:
                self._without_key_frame_since = picture.shown
            elif picture.shown - self._without_key_frame_since > MAX_SECONDS:
                self._miss_key_frames()
        elif picture.shown < draft.start:
            # In an open GOP these come after the key frame, are shown before it, and need the pictures on both sides.
            if (earlier := draft.earlier) and len(earlier.closing) < MAX_LEADING_PICTURES:
                earlier.closing = [*(earlier.closing or draft.pictures), picture]
        else:
            draft.earlier = None if draft.pictures else draft.earlier
            draft.pictures.append(picture)
            draft.size += len(picture.content)
            draft.end = max(draft.end, picture.shown + picture.seconds)
            if draft.size > MAX_BYTES or draft.end - draft.start > MAX_SECONDS:
                self._cut()
                self._miss_key_frames()

    def _is_whole(self, draft: _Draft) -> bool:
        may_grow = self._draft is not None and self._draft.earlier is draft
        has_sound = self._codecs is not None and self._codecs.has_sound
        return not may_grow and (not has_sound or self._soundtrack.has_passed(draft.end))

    def _miss_key_frames(self) -> None:
        self._without_key_frame_since = math.inf
        self._note("its recording has gaps, as key frames are too rare; have the sender put one every few seconds")

    def _cut(self) -> None:
        if self._draft:
            self._awaiting_sound.append(self._draft)
        self._draft = None

    def _write(self, draft: _Draft) -> None:
        with self._guarded():
            sounds = self._soundtrack.between(draft.start, draft.end)
            if self._codecs and draft.end > draft.start:
                content = self._codecs.remuxed(draft.pictures + draft.closing, sounds, draft.extradata)
                self._record(Segment(round(draft.start, 3), round(draft.end, 3), content))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Its whole text might quote the URL.
            cause = error.strerror if isinstance(error, av.FFmpegError | OSError) else type(error).__name__
            self._note(f"some of it could not be recorded ({cause}), though it is still watched")
