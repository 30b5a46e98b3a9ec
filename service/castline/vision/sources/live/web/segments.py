"""Turns a listing's entries into bytes that FFmpeg can open."""

from functools import lru_cache

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from castline.vision.sources.live.parts import LostError
from castline.vision.sources.live.web.client import BRIEFLY, MAX_DOCUMENT_BYTES, Client
from castline.vision.sources.live.web.listings import Entry, Key, Resource

AES_BYTES = 16


class Segments:
    """Keys and init sections serve many segments, so the latest few are kept."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._kept = lru_cache(8)(self._small)

    def content(self, entries: list[Entry], *, live: bool, persist: float = BRIEFLY) -> bytes:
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
