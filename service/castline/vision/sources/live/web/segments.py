"""Turns a listing's entries into containers that FFmpeg has opened."""

import re
from functools import lru_cache
from io import BytesIO

import av
from av.container import InputContainer
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from castline.vision.sources.live.parts import LostError, opened
from castline.vision.sources.live.web.client import BRIEFLY, MAX_DOCUMENT_BYTES, Client
from castline.vision.sources.live.web.listings import Entry, Key, Resource

AES_BYTES = 16
MPEG_TICKS_PER_SECOND = 90_000

_PACKED_TIMESTAMP = re.compile(rb"ID3.{,4096}?com\.apple\.streaming\.transportStreamTimestamp\0(.{8})", re.DOTALL)


class NoVideoError(LostError):
    """A segment came, but is sound alone, or no media at all."""


class Segments:
    """Keys and init sections serve many segments, so the latest few are kept."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._kept = lru_cache(8)(self._small)

    def video(self, entry: Entry, *, live: bool, persist: float) -> tuple[InputContainer, bytes]:
        content = self._content([entry], live, persist)
        return _with_video(content), content

    def sound(self, entries: list[Entry], *, live: bool) -> InputContainer:
        content = self._content(entries, live, BRIEFLY)
        try:
            if packed := _PACKED_TIMESTAMP.match(content):
                content = _timed(content, int.from_bytes(packed[1]) / MPEG_TICKS_PER_SECOND)
            return opened(BytesIO(content))
        except (av.FFmpegError, ValueError, IndexError):
            raise LostError("its segments are not sound") from None

    def text(self, entry: Entry, *, live: bool) -> bytes:
        return self._content([entry], live, BRIEFLY)

    def _content(self, entries: list[Entry], live: bool, persist: float) -> bytes:
        """The entries, which follow each other, after the init section of the first."""
        if any(entry.media.has_drm for entry in entries):
            raise LostError("it is protected by DRM, which cannot be read; ask its provider for a feed without")
        pieces = [self._init(entries[0].init, persist)] if entries[0].init else []
        for entry in entries:
            content = self._client.fetch(entry.media.url, entry.media.span, persist=persist, awaited=live).content
            pieces.append(self._decrypted(content, entry.media.key, persist))
        return b"".join(pieces)

    def _init(self, init: Resource, persist: float) -> bytes:
        content = self._kept(init.url, init.span, persist)
        # Some packagers name the key first, yet leave the init section in the clear.
        is_clear = content[4:8] == b"ftyp" or len(content) % AES_BYTES
        return content if is_clear else self._decrypted(content, init.key, persist)

    def _small(self, url: str, span: range | None, persist: float) -> bytes:
        return self._client.fetch(url, span, limit=MAX_DOCUMENT_BYTES, persist=persist).content

    def _decrypted(self, content: bytes, key: Key | None, persist: float) -> bytes:
        if not key:
            return content
        if len(secret := self._kept(key.url, None, persist)) != AES_BYTES:
            self._kept.cache_clear()
            raise LostError("what its key's server sent is no AES-128 key; it may want a login, or `headers`")
        padded = Cipher(algorithms.AES(secret), modes.CBC(key.vector)).decryptor().update(content)
        return padded and padded[: -padded[-1]]


def _with_video(content: bytes) -> InputContainer:
    """The content, opened. A segment may announce video, yet have none."""
    try:
        container = opened(BytesIO(content))
        # A transport stream tells a picture's size only with a picture. MP4 tells it beforehand.
        is_proof = container.format.name == "mpegts" or not container.streams.audio
        if is_proof and any(stream.codec_context and stream.width for stream in container.streams.video):
            return container
        with container:
            if container.streams.video and any(packet.size for packet in container.demux(container.streams.video)):
                return opened(BytesIO(content))
    except (av.FFmpegError, IndexError):
        pass
    raise NoVideoError("its segments are not video")


def _timed(content: bytes, start: float) -> bytes:
    """HLS's packed audio, as a transport stream. It has no timestamps but the first, in a tag that FFmpeg ignores."""
    timed = BytesIO()
    with opened(BytesIO(content)) as source, av.open(timed, "w", "mpegts", options={"mpegts_copyts": "1"}) as target:
        sound = source.streams.audio[0]
        stream = target.add_stream_from_template(sound)
        for packet in source.demux(sound):
            if packet.pts is not None and packet.time_base:
                packet.pts = packet.dts = packet.pts + round(start / packet.time_base)
                packet.stream = stream
                target.mux(packet)
    return timed.getvalue()
