"""Follows an HLS playlist. FFmpeg's own reader hides the programme date-time, so it only gets the segments."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from io import BytesIO
from typing import Any
from urllib.parse import urljoin

import httpx2
import m3u8
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from castline.vision.sources.live.parts import LostError, silence

MAX_HEIGHT = 1080
MAX_BYTES = 256 * 2**20
POLLS_PER_SEGMENT = 4


@dataclass(frozen=True)
class Segment:
    content: BytesIO
    recorded: bool
    date: float | None


class Playlist:
    """It remembers its place, so after a lost connection no segment comes twice."""

    def __init__(self, url: str, patience: float, stopped: threading.Event) -> None:
        self._url = url
        self._patience = patience
        self._stopped = stopped
        self._next: int | None = None
        self._recorded = False

    def segments(self) -> Iterator[Segment]:
        """A recording's segments from the first, or a live playlist's from the newest, until it says that it ends."""
        try:
            with httpx2.Client(timeout=self._patience, follow_redirects=True) as client:
                yield from self._follow(client)
        except httpx2.ConnectError:
            raise LostError("no connection to the server; check its host, port and certificate") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:  # Their texts may quote the URL.
            raise LostError(f"the server could not be read: {type(error).__name__}") from None
        except (ValueError, TypeError, KeyError, IndexError, m3u8.ParseError):
            raise LostError("the playlist, or the key that it names, is not valid") from None

    def _follow(self, client: httpx2.Client) -> Iterator[Segment]:
        url, playlist = _load(client, self._url)
        if playlist.is_variant:
            url, playlist = _load(client, urljoin(url, max(playlist.playlists, key=_merit).uri))
        fetch_once = lru_cache(4)(partial(_fetch, client))  # Keys and headers serve many segments.
        heard, reconnected = time.monotonic(), True
        while True:
            first = playlist.media_sequence or 0
            for number in self._unread(playlist, reconnected):
                segment = playlist.segments[number - first]
                self._next = number + 1  # A segment that fails is not worth another try.
                if segment.gap_tag:
                    continue
                _, content = _fetch(client, urljoin(url, segment.uri), _byte_range(playlist.segments, number - first))
                if (key := segment.key) and key.method != "NONE":
                    content = _decrypted(content, key, fetch_once(urljoin(url, key.uri))[1], number)
                if header := segment.init_section:
                    content = fetch_once(urljoin(url, header.uri), _byte_range([header], 0))[1] + content
                date = segment.current_program_date_time
                yield Segment(BytesIO(content), self._recorded, date and date.timestamp())
                heard = time.monotonic()
            seconds = playlist.target_duration or 1
            if playlist.is_endlist or self._stopped.wait(seconds / POLLS_PER_SEGMENT):
                return
            if time.monotonic() - heard > self._patience + seconds:
                raise silence(self._patience + seconds)
            (url, playlist), reconnected = _load(client, url), False

    def _unread(self, playlist: Any, reconnected: bool) -> range:
        """Numbers that fall back mean a stale cache at first, and a restarted encoder once we have given up waiting."""
        first = playlist.media_sequence or 0
        end = first + len(playlist.segments)
        if self._next is None and playlist.is_endlist:
            self._next, self._recorded = first, True
        if self._next is None or self._next < first or (reconnected and self._next > end):
            self._next = max(first, end - 1)
        elif reconnected and not (self._recorded or playlist.program_date_time):
            self._next = max(self._next, end - 1)  # Without dates, what was missed would pass for new.
        return range(self._next, end)


def _fetch(client: httpx2.Client, url: str, byte_range: str | None = None) -> tuple[str, bytes]:
    """The URL after any redirect, and the content."""
    with client.stream("GET", url, headers={"Range": byte_range} if byte_range else {}) as response:
        if not response.is_success:
            raise LostError(f"the server answered {response.status_code}")
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_BYTES:
                raise LostError(f"a playlist or segment is over {MAX_BYTES >> 20} MiB")
        return str(response.url), bytes(content)


def _load(client: httpx2.Client, url: str) -> tuple[str, Any]:
    url, content = _fetch(client, url)
    if not (text := content.decode("utf-8-sig").lstrip()).startswith("#EXTM3U"):
        raise LostError("the server sent no HLS playlist")
    return url, m3u8.loads(text)


def _merit(variant: Any) -> tuple[int, int]:
    """The largest picture that the worker would not shrink, or failing that the smallest."""
    _, height = variant.stream_info.resolution or (0, 0)
    return (height if height <= MAX_HEIGHT else -height), variant.stream_info.bandwidth or 0


def _byte_range(segments: Any, index: int) -> str | None:
    """A range that states no start follows on from those before it."""
    if not segments[index].byterange:
        return None
    start = end = 0
    for segment in segments[: index + 1]:
        length, _, offset = (segment.byterange or "0@0").partition("@")
        start = int(offset or end)
        end = start + int(length)
    return f"bytes={start}-{end - 1}"


def _decrypted(content: bytes, key: Any, secret: bytes, number: int) -> bytes:
    if key.method != "AES-128":
        raise LostError("its segments are protected by DRM; only plain AES-128 can be read")
    vector = (int(key.iv, 16) if key.iv else number).to_bytes(16)
    padded = Cipher(algorithms.AES(secret), modes.CBC(vector)).decryptor().update(content)
    return padded[: -padded[-1]]
