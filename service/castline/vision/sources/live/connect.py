"""Connects to a feed, by whatever its protocol needs."""

import os
import select
import shutil
import ssl
import stat
import subprocess
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from castline.errors import CastlineError
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.parts import LostError, Part, silence

if TYPE_CHECKING:
    from castline.vision.sources.live.hls import Playlist

QUICK_START = {"analyzeduration": "500000"}
"""In microseconds. FFmpeg would otherwise study a transport stream for 5 s before it gives the first packet."""
NETWORK = {
    "protocol_whitelist": "http,https,httpproxy,tls,tcp,udp,rtp,srtp,rtmp,rtmps,crypto",
    "rtsp_flags": "prefer_tcp",
    "tls_verify": "1",
    "buffer_size": "8388608",  # UDP's, for the bursts in which key frames come.
    "overrun_nonfatal": "1",
}
NO_OTHER_INPUT = {"protocol_whitelist": "none"}
"""What comes through a pipe or in a segment must not lead to a file or another address."""
MAX_DAMAGED_SEGMENTS = 2
"""In a row. So few cost only themselves."""
POLL_SECONDS = 0.1


class Connector:
    """`parts` is one connection. It returns if the feed has ended for good, and raises if it may come back."""

    def __init__(
        self,
        address: Address,
        patience: float,
        stopped: threading.Event,
        report: Callable[[LostError], None],
        *,
        with_sound: bool = False,
        note: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._address = address
        self._patience = patience
        self._stopped = stopped
        self._report = report
        self._with_sound = with_sound
        self._note = note
        self._playlist: Playlist | None = None
        self._relay: subprocess.Popen[bytes] | None = None
        if address.scheme == "srt" and not shutil.which("ffmpeg"):
            raise CastlineError(f"{address}: SRT is received through the ffmpeg program; install one with libsrt")

    def parts(self) -> Generator[Part, None, None]:
        match self._address.scheme:
            case "pipe":
                return self._standard_input()
            case "srt":
                return self._relayed()
            case "http" | "https" if self._playlist or urlsplit(self._address.url).path.lower().endswith(".m3u8"):
                return self._segments()
            case _:
                return self._direct()

    def interrupt(self) -> None:
        """End the relay at once: this process may exit before the reading thread has its turn."""
        if relay := self._relay:
            relay.kill()

    def _direct(self) -> Generator[Part, None, None]:
        options = QUICK_START | NETWORK
        if authorities := ssl.get_default_verify_paths().cafile:  # PyAV's own FFmpeg does not know where they are.
            options["ca_file"] = authorities
        on_the_web = self._address.scheme in ("http", "https")
        with av.open(self._address.url, options=options, timeout=self._patience, metadata_errors="replace") as opened:
            is_playlist, recorded = on_the_web and opened.format.name == "hls", on_the_web and bool(opened.size)
            if not is_playlist:
                yield Part(opened, recorded)
        if is_playlist:
            yield from self._segments()
        elif not recorded:
            raise LostError("the sender ended the stream, or fell silent")

    def _segments(self) -> Generator[Part, None, None]:
        from castline.vision.sources.live.hls import Playlist

        self._playlist = self._playlist or Playlist(self._address.url, self._patience, self._stopped)
        damaged = 0
        for segment in self._playlist.segments():
            damaged += 1
            with suppress(av.InvalidDataError, av.EOFError), _opened(segment.content) as container:
                damaged = 0
                yield Part(container, segment.recorded, segment.date)
            if damaged > MAX_DAMAGED_SEGMENTS:
                raise LostError("its segments are not video")

    def _standard_input(self) -> Generator[Part, None, None]:
        if os.isatty(0):
            raise LostError("it is a terminal, not a pipe")

        def wait_on() -> bool:
            self._report(silence(self._patience))
            return True

        with _opened(_Pipe(0, self._patience, self._stopped, wait_on)) as container:
            yield Part(container, recorded=stat.S_ISREG(os.fstat(0).st_mode))

    def _relayed(self) -> Generator[Part, None, None]:
        """PyAV's wheels lack SRT, so FFmpeg's program passes the bytes on untouched. Its log would quote the URL."""
        receive = "ffmpeg", "-nostdin", "-f", "data", "-raw_packet_size", "1456", "-i", self._address.url
        pass_on = "-map", "0", "-c", "copy", "-flush_packets", "1", "-f", "data", "pipe:1"
        with subprocess.Popen([*receive, *pass_on], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as relay:
            self._relay = relay
            assert relay.stdout
            try:
                pipe = _Pipe(relay.stdout.fileno(), self._patience, self._stopped, lambda: False)
                with suppress(av.InvalidDataError, av.EOFError), _opened(pipe) as container:
                    yield Part(container)
            finally:
                relay.kill()
        raise LostError("no video comes over SRT; the sender is away, or the address or passphrase is wrong")


class _Pipe:
    """A pipe as a file that FFmpeg cannot hang on. After each long silence it asks whether to wait on."""

    def __init__(self, descriptor: int, patience: float, stopped: threading.Event, wait_on: Callable[[], bool]) -> None:
        self._descriptor = descriptor
        self._patience = patience
        self._stopped = stopped
        self._wait_on = wait_on
        self._given_up = False

    def read(self, size: int) -> bytes:
        since = time.monotonic()
        while not (self._given_up or self._stopped.is_set()):
            if select.select([self._descriptor], [], [], POLL_SECONDS)[0]:
                return os.read(self._descriptor, size)
            if time.monotonic() - since > self._patience:
                self._given_up, since = not self._wait_on(), time.monotonic()
        return b""


def _opened(file: object) -> InputContainer:
    return av.open(file, "r", options=QUICK_START | NO_OTHER_INPUT, metadata_errors="replace")
