"""Has a connection's bytes pass through Python on their way to FFmpeg, for the cues that it would pass over."""

import time
from collections.abc import Generator, Iterator

import av
from av.container import InputContainer

from castline.vision.sources.decode import AnyPacket
from castline.vision.sources.live.parts import Part, opened
from castline.vision.sources.signals.sections import Tee

AS_THEY_COME = "data", {"raw_packet_size": "32768"}
IN_BLOCKS = "u8", {"sample_rate": "81920"}
"""FFmpeg's formats and options that give the bytes untouched. Datagrams are too many to take one by one, so they are
read as raw sound, which comes in blocks of 8 KiB."""
GATHERING_SECONDS, SMALL_BYTES = 0.02, 8192


def tapped(connection: InputContainer, *, recorded: bool, gathers: bool = False) -> Generator[Part, None, None]:
    """`connection` is open in one of those formats. `gathers` says that one read takes all that has arrived."""
    source = _Bytes(_gathered(connection.demux()) if gathers else connection.demux())
    try:
        with opened(tee := Tee(source)) as container:
            yield Part(container, recorded, raw=tee.copy)
    except av.FFmpegError as error:
        raise source.failure or error from None
    if source.failure:
        raise source.failure


def _gathered(packets: Iterator[AnyPacket]) -> Iterator[AnyPacket]:
    """A short wait after a small read saves a dozen more of them."""
    for packet in packets:
        yield packet
        if packet.size < SMALL_BYTES:
            time.sleep(GATHERING_SECONDS)


class _Bytes:
    """A failure ends them. It is kept for later, as FFmpeg cannot pass it on."""

    def __init__(self, packets: Iterator[AnyPacket]) -> None:
        self._packets = packets
        self._rest = b""
        self.failure: av.FFmpegError | None = None

    def read(self, size: int) -> bytes:
        try:
            content = self._rest or bytes(next(self._packets, b""))
        except av.FFmpegError as error:
            content, self.failure = b"", error
        self._rest = content[size:]
        return content[:size]
