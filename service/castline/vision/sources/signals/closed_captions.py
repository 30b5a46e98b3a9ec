"""Reads CEA-608 captions from the packets of video, so that they are whole however few pictures are decoded."""

import heapq
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import av

from castline.speakers import speakers_in
from castline.vision.sources.decode import MAX_DECODER_DELAY, AnyPacket, packet_of
from castline.vision.sources.signals.subtitles import lines_of

CODECS = {"h264", "hevc", "mpeg2video"}

_USER_DATA = re.compile(
    rb"GA94\x03(?:(?<=\xb5\x00\x31GA94\x03)|(?<=\x00\x01\xb2GA94\x03))([\x40-\x5f\xc0-\xdf]).", re.S
)
"""ATSC A/53's, in an SEI message or after MPEG-2's start code. It goes on with so many triples of bytes."""
_ESCAPE = b"\x00\x00\x03"
_VALID, _FIELD_1, _STARTS_708 = 0x04, 0xFC, 0x07
_ENOUGH_708_PACKETS = 60
"""Some captions' worth, by when their CEA-608 copies would have come."""
_ROLL_UP, _POP_ON_OR_PAINT, _TEXT_SERVICE = {0x25, 0x26, 0x27}, {0x20, 0x29}, {0x2A, 0x2B}


class Screen(NamedTuple):
    """Whose words the captions show from this time on."""

    time: float
    speakers: list[str]


def triples_in(picture: AnyPacket) -> bytes:
    """Each says which field it is for, and has two bytes of it."""
    content, triples = memoryview(picture), b""
    for match in _USER_DATA.finditer(content):
        size = 3 * (match[1][0] & 0x1F)
        stored = bytes(content[match.end() : match.end() + 2 * size])
        triples += stored.replace(_ESCAPE, _ESCAPE[:2])[:size].ljust(size, b"\0")
    return triples


class ClosedCaptions:
    """It reads the lowest channel that has been sent any words, since the others are translations."""

    def __init__(self) -> None:
        self._waiting: list[tuple[float, int, bytes]] = []
        self._order = count()
        self._channels: dict[int, _Channel] = {}
        self._addressed: dict[int, _Channel | None] = {}  # By field.
        self._packets_of_708 = 0

    @property
    def has_only_708(self) -> bool:
        has_words = any(channel.has_words for channel in self._channels.values())
        return self._packets_of_708 >= _ENOUGH_708_PACKETS and not has_words

    def take(self, triples: bytes, shown: float, decoded: float | None) -> Iterator[Screen]:
        """Pictures come in the order of decoding, and their captions are meant in the order of showing."""
        if triples:
            heapq.heappush(self._waiting, (shown, next(self._order), triples))
        while self._waiting and (
            len(self._waiting) > MAX_DECODER_DELAY if decoded is None else self._waiting[0][0] <= decoded
        ):
            yield from self._next()

    def drained(self) -> Iterator[Screen]:
        while self._waiting:
            yield from self._next()

    def _next(self) -> Iterator[Screen]:
        time, _, triples = heapq.heappop(self._waiting)
        for head, first, second in zip(triples[::3], triples[1::3], triples[2::3], strict=False):
            if head & 0x07 == _STARTS_708 and second & 0x1F:  # The size of its first block, which is 0 in padding.
                self._packets_of_708 += 1
            if head & 0x06 != _VALID or not first & 0x7F:  # CEA-708, or padding.
                continue
            channel = self._channel_for(head & 1, first & 0x7F, second & 0x7F)
            if channel and (speakers := channel.write(first, second)) is not None:
                worded = (number for number, each in self._channels.items() if each.has_words)
                if channel.number == min(worded, default=None):
                    yield Screen(time, speakers)

    def _channel_for(self, field: int, first: int, second: int) -> "_Channel | None":
        """A field carries two channels, which FFmpeg's decoder would mix. Text follows the latest control code."""
        if first < 0x10:  # Programme data, which is no caption.
            self._addressed[field] = None
        elif first < 0x20:
            number = 1 + 2 * field + bool(first & 0x08)
            if number not in self._channels:
                self._channels[number] = _Channel(number)
            self._addressed[field] = self._channels[number]
            if first & 0x06 == 0x04:
                self._channels[number].command(second)
        return self._addressed.get(field)


class _Channel:
    def __init__(self, number: int) -> None:
        self.number = number
        self.has_words = False
        self._rolls, self._is_captioning = True, True
        self._codec = av.CodecContext.create("cc_dec", "r")
        # In real time it gives the screen at each change, and not only once that has gone.
        self._codec.options = {"real_time": "1", "real_time_latency_msec": "0", "pkt_timebase": "1/1000"}
        self._ticks = count()

    def command(self, code: int) -> None:
        if code in _ROLL_UP | _POP_ON_OR_PAINT | _TEXT_SERVICE:
            self._rolls, self._is_captioning = code in _ROLL_UP, code not in _TEXT_SERVICE

    def write(self, first: int, second: int) -> list[str] | None:
        """Who speaks now, if these two bytes change the screen."""
        if not self._is_captioning:
            return None
        self.has_words |= first & 0x7F >= 0x20
        packet = packet_of(bytes([_FIELD_1, first, second]))
        packet.pts = next(self._ticks)
        if not (screens := lines_of(self._codec, packet)):
            return None
        # A colon that has only just been typed may yet prove to be that of "AT 10:30".
        text = re.sub(r"(?<=\d):$", "", screens[-1][0].strip())
        return _latest_speakers(text) if self._rolls else speakers_in(text)


def _latest_speakers(text: str) -> list[str]:
    """Lines that roll up stay on the screen after the next speaker, whom ">>" announces, has begun."""
    lines = text.rpartition(">>")[2].splitlines()
    tails = (speakers_in("\n".join(lines[row:])) for row in reversed(range(len(lines))))
    return next(filter(None, tails), [])
