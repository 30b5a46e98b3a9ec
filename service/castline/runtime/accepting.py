"""Accepts sure names without an analyst, as ordinary corrections. It only reads the archive, so a gateway can."""

from __future__ import annotations

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from castline.archive import Archive
from castline.archive.queries import sure_names
from castline.archive.queries.sure_names import Arrival
from castline.errors import NotFoundError
from castline.messages import Rename
from castline.runtime.keeping import Trouble

if TYPE_CHECKING:
    from castline.gateway import Intake

LOOK_SECONDS = 1.0
LOOKS = 60
"""A caption is looked at so many times: its face may get a person only later, and archivers commit out of order."""
CAPTIONS_AT_START = 5000
"""It starts so far back, for what came while it was stopped."""


class Acceptor:
    """With no `confidence` it accepts nothing. Several may run at once, since the engine drops a repeat."""

    def __init__(self, archive: Archive, intake: Intake, confidence: float | None) -> None:
        self._archive, self._intake, self._confidence = archive, intake, confidence
        self._last_keys: deque[int] = deque(maxlen=LOOKS)
        self._judged: set[Arrival] = set()
        self._one_turn = asyncio.Lock()

    async def catch_up(self) -> None:
        """Hand in the names of the captions that have come since the last call."""
        if self._confidence is None:
            return
        async with self._one_turn:
            last, arrivals = await asyncio.to_thread(self._look)
            if new := arrivals - self._judged:
                namings = await asyncio.to_thread(self._namings, new, self._confidence)
                if namings:
                    await self._intake.submit(namings)
            self._judged = arrivals
            self._last_keys.append(last)

    async def run(self) -> None:
        trouble = Trouble("the acceptance of names")
        while self._confidence is not None:
            try:
                await self.catch_up()
            except Exception as error:
                trouble.note(error)
            else:
                trouble.clear()
            await asyncio.sleep(LOOK_SECONDS)

    def _look(self) -> tuple[int, set[Arrival]]:
        with self._archive.looking() as session:
            last = sure_names.last_key(session)
            if not self._last_keys:
                self._last_keys.append(last - CAPTIONS_AT_START)
            return last, sure_names.arrivals(session, after=self._last_keys[0])

    def _namings(self, arrivals: set[Arrival], confidence: float) -> list[Rename]:
        by_cast = defaultdict(list)
        for each in arrivals:
            by_cast[each.cast].append(each)
        namings: list[Rename] = []
        for cast, new in by_cast.items():
            with suppress(NotFoundError), self._archive.reading(cast) as reading:
                namings += sure_names.namings(reading, new, confidence)
        return namings


@asynccontextmanager
async def accepting(
    archive: Archive, intake: Intake, confidence: float | None, *, live: bool = True
) -> AsyncIterator[Acceptor]:
    """Accept names while the block runs. Unless it is `live`, they wait for the block's call of `catch_up`."""
    acceptor = Acceptor(archive, intake, confidence)
    task = asyncio.create_task(acceptor.run() if live else acceptor.catch_up())
    try:
        yield acceptor
    finally:
        task.cancel()
        await asyncio.wait([task])
