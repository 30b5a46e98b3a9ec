"""Reads the cues for advert breaks in an SCTE-35 section. The names of fields and tables are the standard's."""

import zlib
from collections.abc import Iterator

from castline.vision.sources.signals.breaks import Cue

TABLE_ID = 0xFC
TICKS_PER_SECOND, WRAP = 90_000, 2**33

_SPLICE_NULL, _SPLICE_INSERT, _TIME_SIGNAL = 0, 5, 6
_SEGMENTATION_TAG = 2
_UNSTATED_LENGTH = 0xFFF
_KINDS = {
    0x22: "break",
    0x30: "provider advertisement",
    0x32: "distributor advertisement",
    0x34: "provider placement opportunity",
    0x36: "distributor placement opportunity",
    0x44: "provider ad block",
    0x46: "distributor ad block",
}
"""By the segmentation_type_id of their start. That of their end is one more."""
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class _Bits:
    def __init__(self, content: bytes) -> None:
        self._number, self.left = int.from_bytes(content), 8 * len(content)

    def take(self, count: int) -> int:
        if count > self.left:
            raise EOFError
        self.left -= count
        return self._number >> self.left & (1 << count) - 1

    def fields(self, *counts: int) -> list[int]:
        return [self.take(count) for count in counts]

    def part(self, size: int) -> "_Bits":
        return _Bits(self.take(8 * size).to_bytes(size))


def cues_in(section: bytes) -> list[Cue]:
    """Their times are the video's timestamps, in seconds, short of any wrap. A damaged or encrypted one has none."""
    section = section[: length_of(section)]
    if not (section and section[0] == TABLE_ID and _is_whole(section)):
        return []
    try:
        return list(_cues(_Bits(section[3:-4])))
    except EOFError:
        return []


def length_of(section: bytes | bytearray) -> int:
    """As its first three bytes state it."""
    return 3 + (int.from_bytes(section[1:3]) & 0xFFF)


def unwrapped(seconds: float) -> float:
    """A difference between two timestamps, of which either may have wrapped, as they do every 26.5 hours."""
    period = WRAP / TICKS_PER_SECOND
    return (seconds + period / 2) % period - period / 2


def _is_whole(section: bytes) -> bool:
    """MPEG's CRC is zlib's with the bits of each byte mirrored."""
    return zlib.crc32(section.translate(_MIRRORED)) == 2**32 - 1


def _cues(bits: _Bits) -> Iterator[Cue]:
    version, is_encrypted, _, adjustment, _, length, command = bits.fields(8, 1, 6, 33, 20, 12, 8)
    if version or is_encrypted:
        return
    body = bits if length == _UNSTATED_LENGTH else bits.part(length)
    if command == _SPLICE_INSERT:
        yield _splice_insert(body, adjustment)
    elif command in (_TIME_SIGNAL, _SPLICE_NULL):
        time = _splice_time(body, adjustment) if command == _TIME_SIGNAL else None
        descriptors = bits.part(bits.take(16))
        while descriptors.left:
            tag, descriptor = descriptors.take(8), descriptors.part(descriptors.take(8))
            is_segmentation = tag == _SEGMENTATION_TAG and descriptor.take(32).to_bytes(4) == b"CUEI"
            if is_segmentation and (cue := _segmentation(descriptor, time)):
                yield cue


def _splice_insert(bits: _Bits, adjustment: int) -> Cue:
    number, is_cancelled, _ = bits.fields(32, 1, 7)
    event = f"splice {number}"
    if is_cancelled:
        return Cue("cancel", event=event)
    is_out, is_whole_programme, has_duration, is_immediate, _ = bits.fields(1, 1, 1, 1, 4)
    times = []
    for _ in range(1 if is_whole_programme else bits.take(8)):
        bits.take(0 if is_whole_programme else 8)  # The component's tag.
        times.append(None if is_immediate else _splice_time(bits, adjustment))
    returns, _, ticks = bits.fields(1, 6, 33) if has_duration else (0, 0, 0)
    time, seconds = times[0] if times else None, ticks / TICKS_PER_SECOND or None
    return Cue("start" if is_out else "end", "splice", event, time, seconds, bool(returns))


def _splice_time(bits: _Bits, adjustment: int) -> float | None:
    if not bits.take(1):
        bits.take(7)
        return None
    return (bits.fields(6, 33)[1] + adjustment) % WRAP / TICKS_PER_SECOND


def _segmentation(bits: _Bits, time: float | None) -> Cue | None:
    number, is_cancelled, _ = bits.fields(32, 1, 7)
    event = f"segment {number}"
    if is_cancelled:
        return Cue("cancel", event=event)
    is_whole_programme, has_duration, _ = bits.fields(1, 1, 6)
    if not is_whole_programme:
        bits.part(6 * bits.take(8))
    ticks, _, upid_length = bits.fields(40 if has_duration else 0, 8, 8)
    bits.part(upid_length)
    return segmentation_cue(bits.take(8), event, time, ticks)


def segmentation_cue(type_id: int, event: str, time: float | None, ticks: int) -> Cue | None:
    """None for what is no advertising, such as a programme or a chapter."""
    pair, is_end = divmod(type_id, 2)
    if not (kind := _KINDS.get(2 * pair)):
        return None
    return Cue("end" if is_end else "start", kind, event, time, ticks / TICKS_PER_SECOND or None)
