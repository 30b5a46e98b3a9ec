"""Connects to a feed, by whatever its protocol needs."""

import errno
import os
import select
import shutil
import ssl
import stat
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from castline.errors import CastlineError
from castline.vision.sources.live.address import Address
from castline.vision.sources.live.headers import ffmpeg_options
from castline.vision.sources.live.parts import QUICK_START, LostError, Part, opened, refusal, silence
from castline.vision.sources.live.tap import AS_THEY_COME, IN_BLOCKS, tapped
from castline.vision.sources.signals.sections import Tee, hidden_cue_streams

if TYPE_CHECKING:
    from castline.vision.sources.live.web.follower import Follower

NETWORK = {
    "protocol_whitelist": "http,https,httpproxy,tls,tcp,udp,rtp,srtp,rtmp,rtmps,crypto",
    "rtsp_flags": "prefer_tcp",
    "tls_verify": "1",
    "buffer_size": "8388608",  # UDP's, for the bursts in which key frames come.
    "overrun_nonfatal": "1",
}
NO_PLAYLISTS = {"format_whitelist": ",".join(sorted(av.formats_available - {"hls", "dash"}))}
"""FFmpeg's own readers would take a feed's headers to whatever host a playlist names."""
POLL_SECONDS = 0.1
ENDED = "the sender ended the stream, or fell silent"

_TAPS = {"http": AS_THEY_COME, "https": AS_THEY_COME, "udp": IN_BLOCKS}


class _Opened(NamedTuple):
    container: InputContainer
    url: str
    headers: Mapping[str, str]


class Connector:
    """`parts` is one connection. It returns if the feed has ended for good, and raises if it may come back.

    `report` hears that standard input is silent, and `note` of what was lost while the feed went on.
    """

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
        self._follower: Follower | None = None
        self._relay: subprocess.Popen[bytes] | None = None
        if address.scheme == "srt" and not shutil.which("ffmpeg"):
            raise CastlineError(f"{address}: SRT is received through the ffmpeg program; install one with libsrt")

    def parts(self) -> Generator[Part, None, None]:
        match self._address.scheme:
            case "pipe":
                return self._standard_input()
            case "srt":
                return self._relayed()
            case "http" | "https":
                is_listed = self._follower or urlsplit(self._address.url).path.lower().endswith((".m3u8", ".mpd"))
                return self._segments() if is_listed else self._direct()
            case "tcp":
                return self._over_tcp()
            case _:
                return self._direct()

    def interrupt(self) -> None:
        """End the relay at once: this process may exit before the reading thread has its turn."""
        if relay := self._relay:
            relay.kill()

    def _open(self, url: str, headers: Mapping[str, str], raw: tuple[str, dict[str, str]] | None = None) -> _Opened:
        form, raw_options = raw or (None, {})
        options = QUICK_START | NETWORK | NO_PLAYLISTS | ffmpeg_options(headers) | raw_options
        if authorities := ssl.get_default_verify_paths().cafile:  # PyAV's own FFmpeg does not know where they are.
            options["ca_file"] = authorities
        try:
            container = av.open(url, "r", form, options=options, timeout=self._patience, metadata_errors="replace")
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError) as error:
            if not url.startswith("http"):
                raise
            raise refusal(403 if isinstance(error, av.HTTPForbiddenError) else 401) from None
        return _Opened(container, url, headers)

    def _over_tcp(self) -> Generator[Part, None, None]:
        """Tapped from the start, since the sender may take no second connection."""
        with self._open(self._address.url, self._address.headers, AS_THEY_COME).container as connection:
            yield from tapped(connection, recorded=False, gathers=True)
        raise LostError(ENDED)

    def _direct(self) -> Generator[Part, None, None]:
        on_the_web = self._address.scheme in ("http", "https")
        first = self._stream_on_the_web() if on_the_web else self._open(self._address.url, self._address.headers)
        if not first:
            yield from self._segments()
            return
        with first.container as container:
            recorded = on_the_web and bool(container.size)
            tap = _TAPS.get(self._address.scheme) if hidden_cue_streams(container) else None
            if not tap:
                yield Part(container, recorded)
        if tap:
            with self._open(first.url, first.headers, tap).container as connection:
                yield from tapped(connection, recorded=recorded)
        if not recorded:
            raise LostError(ENDED)

    def _stream_on_the_web(self) -> _Opened | None:
        """None if it is a playlist or a manifest. FFmpeg asks first, since some senders take only one connection."""
        from castline.vision.sources.live.web.client import Client
        from castline.vision.sources.live.web.follower import is_listing

        try:
            return self._open(self._address.url, self._address.headers)
        except (av.InvalidDataError, av.EOFError, av.ArgumentError, OSError) as error:
            if isinstance(error, OSError) and error.errno != errno.EIO:  # A redirect that it may not follow is EIO.
                raise
            with Client(self._address, self._patience, self._stopped) as client:
                url, start = client.peek(self._address.url)
                if is_listing(start):
                    return None
                if not isinstance(error, OSError):
                    raise
                headers = client.headers_for(url)
        return self._open(url, headers)

    def _segments(self) -> Generator[Part, None, None]:
        from castline.vision.sources.live.web.follower import Follower

        if not self._follower:
            self._follower = Follower(self._address, self._patience, self._stopped, self._note, self._with_sound)
        return self._follower.parts()

    def _standard_input(self) -> Generator[Part, None, None]:
        if os.isatty(0):
            raise LostError("it is a terminal, not a pipe")

        def wait_on() -> bool:
            self._report(silence(self._patience))
            return True

        with opened(tee := Tee(_Pipe(0, self._patience, self._stopped, wait_on))) as container:
            yield Part(container, recorded=stat.S_ISREG(os.fstat(0).st_mode), raw=tee.copy)

    def _relayed(self) -> Generator[Part, None, None]:
        """PyAV's wheels lack SRT, so FFmpeg's program passes the bytes on untouched. Its log would quote the URL."""
        receive = "ffmpeg", "-nostdin", "-f", "data", "-raw_packet_size", "1456", "-i", self._address.url
        pass_on = "-map", "0", "-c", "copy", "-flush_packets", "1", "-f", "data", "pipe:1"
        with subprocess.Popen([*receive, *pass_on], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as relay:
            self._relay = relay
            assert relay.stdout
            try:
                tee = Tee(_Pipe(relay.stdout.fileno(), self._patience, self._stopped, lambda: False))
                with suppress(av.InvalidDataError, av.EOFError), opened(tee) as container:
                    yield Part(container, raw=tee.copy)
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
