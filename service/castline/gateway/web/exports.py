"""Makes a few clips at a time, each of them once, and keeps the latest in memory while they are played."""

import asyncio
import hashlib
from collections.abc import Hashable
from typing import NamedTuple

from cachetools import TTLCache
from fastapi import HTTPException, Request

from castline.gateway.footage import Footage

AT_ONCE, MAX_WAITING = 2, 4
RETRY_SECONDS = 5
KEPT_BYTES, KEPT_SECONDS = 128 * 2**20, 600


class Clip(NamedTuple):
    content: bytes
    tag: str
    version: Hashable
    """That of the footage which it was cut from."""


class Exports:
    def __init__(self) -> None:
        self._kept: TTLCache[Hashable, Clip] = TTLCache(
            KEPT_BYTES, KEPT_SECONDS, getsizeof=lambda clip: len(clip.content)
        )
        self._making: dict[Hashable, tuple[asyncio.Task[Clip], list[Request]]] = {}
        self._turns = asyncio.Semaphore(AT_ONCE)

    def kept(self, stretch: Hashable) -> Clip | None:
        return self._kept.get(stretch)

    async def made(self, stretch: Hashable, footage: Footage, request: Request) -> Clip:
        if (clip := self.kept(stretch)) and clip.version == footage.version:
            return clip
        key = stretch, footage.version
        if key not in self._making:
            if len(self._making) >= AT_ONCE + MAX_WAITING:
                raise _busy()
            askers: list[Request] = []
            self._making[key] = asyncio.create_task(self._make(stretch, footage, askers)), askers
        task, askers = self._making[key]
        askers.append(request)
        return await asyncio.shield(task)

    async def _make(self, stretch: Hashable, footage: Footage, askers: list[Request]) -> Clip:
        try:
            async with self._turns:
                if all([await each.is_disconnected() for each in askers]):  # They have clicked on something else.
                    raise _busy()
                clip = self._kept[stretch] = await asyncio.to_thread(_clip_of, footage)
        finally:
            del self._making[stretch, footage.version]
        asyncio.get_running_loop().call_later(KEPT_SECONDS + 1, self._kept.expire)  # Even if nobody asks again.
        return clip


def _clip_of(footage: Footage) -> Clip:
    content = footage.cut()
    return Clip(content, hashlib.sha256(content).hexdigest()[:32], footage.version)


def _busy() -> HTTPException:
    return HTTPException(
        429,
        f"this gateway is making {AT_ONCE} clips and {MAX_WAITING} more are waiting; ask again in a few seconds",
        {"Retry-After": str(RETRY_SECONDS)},
    )
