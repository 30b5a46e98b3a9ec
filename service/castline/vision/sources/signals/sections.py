"""Finds SCTE-35 sections in the bytes of a transport stream.

FFmpeg gives them as packets only if the programme's table has a "CUEI" descriptor, which many encoders leave out.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Protocol

import numpy as np
from av.container import InputContainer
from av.stream import Stream

from castline.vision.sources.decode import AnyPacket, packet_of
from castline.vision.sources.listing import listed
from castline.vision.sources.signals.scte35 import TABLE_ID, length_of

PACKET_BYTES, SYNC = 188, 0x47
MAX_READ_BYTES = 2**20
MAX_CHUNKS = 4096


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Tee:
    """Stands between a stream that can be read only once and FFmpeg, and keeps a `copy` of what passes."""

    def __init__(self, source: Readable) -> None:
        self._source = source
        self.copy = Copy()

    def read(self, size: int) -> bytes:
        chunk = self._source.read(size)
        if self.copy.chunks is not None:
            self.copy.chunks.append(chunk)
        return chunk


class Copy:
    """Close it unless you read it."""

    def __init__(self) -> None:
        self.chunks: deque[bytes] | None = deque(maxlen=MAX_CHUNKS)

    def read(self, size: int) -> bytes:
        chunk = self.chunks.popleft() if self.chunks else b""
        if self.chunks is not None and len(chunk) > size:
            self.chunks.appendleft(chunk[size:])
        return chunk[:size]

    def close(self) -> None:
        self.chunks = None


def hidden_cue_streams(container: InputContainer) -> dict[int, Stream]:
    """By PID, the streams of cues that FFmpeg passes over."""
    if not (unknown := [stream for stream in container.streams if stream.type == "unknown"]):
        return {}
    positions = {position for programme in listed(container) for position in programme.cues}
    return {stream.id: stream for stream in unknown if stream.index in positions}


def with_hidden_cues(packets: Iterator[AnyPacket], raw: Readable, streams: Mapping[int, Stream]) -> Iterator[AnyPacket]:
    """FFmpeg's packets, and among them in their places those that it passed over. `raw` has the same bytes."""
    sections, position = _Sections(list(streams)), 0
    for packet in packets:
        while (lag := (packet.pos or 0) - position) > 0 and (chunk := raw.read(min(lag, MAX_READ_BYTES))):
            position += len(chunk)
            for pid, section in sections.within(chunk):
                cue = packet_of(section)
                cue.stream = streams[pid]
                yield cue
        yield packet


class _Sections:
    def __init__(self, pids: list[int]) -> None:
        self._begun = {pid: bytearray() for pid in pids}
        self._rest = b""

    def within(self, chunk: bytes) -> Iterator[tuple[int, bytes]]:
        """The sections that end in these next bytes, each with its PID."""
        content = self._rest + chunk
        whole = max(0, len(content) - PACKET_BYTES + 1)
        self._rest = content[whole:]
        if not whole:
            return
        # Looking at every sync byte needs no alignment, which damage would upset. The CRC rejects a chance match.
        values = np.frombuffer(content, np.uint8)
        starts = np.flatnonzero(values[:whole] == SYNC)
        pids = (values[starts + 1].astype(np.int32) & 0x1F) << 8 | values[starts + 2]
        for pid, begun in self._begun.items():
            for start in starts[pids == pid]:
                yield from ((pid, section) for section in _completed(begun, content[start : start + PACKET_BYTES]))


def _completed(begun: bytearray, packet: bytes) -> Iterator[bytes]:
    """Add the packet's payload to the section that has begun."""
    has_start, has_adaptation, has_payload = packet[1] & 0x40, packet[3] & 0x20, packet[3] & 0x10
    if not (payload := packet[5 + packet[4] if has_adaptation else 4 :] if has_payload else b""):
        return
    pointer = 1 + payload[0] if has_start else len(payload)
    if begun:
        begun += payload[bool(has_start) : pointer]
        yield from _taken(begun)
    if has_start:
        begun[:] = payload[pointer:]
        yield from _taken(begun)


def _taken(begun: bytearray) -> Iterator[bytes]:
    while begun and begun[0] == TABLE_ID:
        if len(begun) < (length := length_of(begun)):
            return
        yield bytes(begun[:length])
        del begun[:length]
    begun.clear()  # The rest is stuffing.
