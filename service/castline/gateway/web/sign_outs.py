"""Ends a session's cookie on every gateway, and knows which cookies have ended."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from fastapi import HTTPException

from castline.archive import sign_outs
from castline.archive.sign_outs import SignedOut
from castline.errors import AwayError, CastlineError
from castline.gateway.tokens import SESSION_SECONDS, Caller, end_of
from castline.gateway.web.desk import Desk, until
from castline.messages.sign_outs import SignOut

LOOK_SECONDS = 0.2
SPREAD_SECONDS = 3 * LOOK_SECONDS
"""Time enough for the other gateways to look."""
MAX_AN_HOUR = 1000
"""Of one token. Even one that may only read can sign out, and must not flood the log."""
CLOCK_SLACK_SECONDS = 300

IsWhole = Callable[[], bool]
"""Whether an archive that follows a log has caught up with it once."""


class SignOuts:
    """It keeps a copy of the archive's list. So no request reads the database, and the list outlasts an outage."""

    def __init__(self, desk: Desk, on_change: Callable[[], None], is_whole: IsWhole | None) -> None:
        """Without `is_whole`, this is the archive's only gateway."""
        self._desk, self._on_change, self._is_whole = desk, on_change, is_whole
        self._known: SignedOut | None = None
        self._one_look = asyncio.Lock()
        self._hour, self._in_this_hour = 0, Counter[str]()

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        """Keep the copy up to date while the block runs."""
        stopped = asyncio.Event()

        async def follow() -> None:
            while not stopped.is_set():
                with suppress(CastlineError):
                    await self._look()
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopped.wait(), LOOK_SECONDS)

        task = asyncio.create_task(follow())
        try:
            yield
        finally:
            stopped.set()
            await task

    async def watch(self, ticket: str, caller: Caller) -> Callable[[], bool]:
        """A way to ask, at any later time, whether a valid ticket has ended. Raises if no list was ever read."""
        if self._known is None:
            await self._look()
        cookie = _sign_out(ticket, caller)
        return lambda: self._covers(cookie) or time.time() >= cookie.until

    async def end(self, ticket: str, caller: Caller) -> None:
        """Return once no gateway takes the ticket, or raise."""
        if self._covers(cookie := _sign_out(ticket, caller)):
            return
        self._count(cookie.token)
        try:
            await self._desk.submit([cookie])
        except CastlineError as error:
            raise AwayError("the sign-out could not be stored, so you are still signed in; try again") from error
        if not await until(lambda: self._read().covers(cookie)):
            raise AwayError("the archive has yet to take the sign-out, so you are still signed in; try again shortly")
        await self._look()
        await asyncio.sleep(SPREAD_SECONDS if self._is_whole else 0)

    def _covers(self, cookie: SignOut) -> bool:
        return self._known is not None and self._known.covers(cookie)

    def _count(self, token: str) -> None:
        if self._hour != (hour := int(time.time() // 3600)):
            self._hour, self._in_this_hour = hour, Counter()
        self._in_this_hour[token] += 1
        if self._in_this_hour[token] > MAX_AN_HOUR:
            raise HTTPException(429, f"this token has signed out {MAX_AN_HOUR:,} times in an hour; try again later")

    async def _look(self) -> None:
        if self._is_whole and not self._is_whole():
            raise AwayError("the archive has not caught up with Kafka yet, or cannot be read; ask again shortly")
        async with self._one_look:  # A slow answer must not replace a later one.
            if (found := await asyncio.to_thread(self._read)) is not self._known:
                self._known = found
                self._on_change()

    def _read(self) -> SignedOut:
        with self._desk.archive.looking() as session:
            return sign_outs.read(session, self._known)


def _sign_out(ticket: str, caller: Caller) -> SignOut:
    # Whoever has the secret can make a ticket that lasts for ever, and its row must still age out.
    ends = min(end_of(ticket), int(time.time()) + SESSION_SECONDS + CLOCK_SLACK_SECONDS)
    return SignOut(token=caller.name or "", digest=hashlib.sha256(ticket.encode()).hexdigest(), until=ends)
