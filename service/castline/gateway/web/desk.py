"""Hands a cast's corrections in, and answers with what became of them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from typing import Any
from weakref import WeakValueDictionary

from fastapi.responses import JSONResponse
from pydantic import BaseModel

from castline.archive import Archive
from castline.archive.queries import trail
from castline.errors import AwayError, InvalidError, NotFoundError
from castline.gateway.expecting import StaleError
from castline.gateway.requests import Request, corrections_for
from castline.gateway.tokens import Caller
from castline.gateway.web.intake import Erasing, Intake
from castline.gateway.web.problems import problem
from castline.messages import Correction, Submission
from castline.messages.api import TrailEntry
from castline.messages.corrections import STALE
from castline.messages.identities import DirectoryEntry

WAIT_SECONDS, LOOK_SECONDS = 5.0, 0.02

CatchUp = Callable[[str], Awaitable[None]]
"""Returns once the archive has all that is committed of a cast, or raises `CastlineError`."""
Entry = TrailEntry | DirectoryEntry
Answer = Entry | JSONResponse


class Pending(BaseModel):
    """The correction is stored, and will be completed. Send it again with this id to learn whether it has been."""

    id: str


def answered_with(entry: type[Entry]) -> dict[str, Any]:
    return {"response_model": entry, "responses": {202: {"model": Pending}}}


def pending(correction: str) -> JSONResponse:
    return JSONResponse(Pending(id=correction).model_dump(), 202)


def stale(error: StaleError) -> JSONResponse:
    return problem(409, str(error), code="stale")


def refusal(entry: Entry) -> JSONResponse:
    reason = entry.reason or ""
    if reason.startswith(STALE):
        return problem(409, reason, code="stale")
    if entry.refused == "confirm" and isinstance(entry, TrailEntry) and entry.action == "merge":
        reason += _warning_of_merge(entry)
    return problem(404 if entry.refused == "not_found" else 409, reason, code=entry.refused or "")


def _warning_of_merge(entry: TrailEntry) -> str:
    person, into = (entry.then.get(each or "") for each in (entry.person, *entry.others))
    if not (person and into) or person.hidden or person.not_a_face or not (into.hidden or into.not_a_face):
        return ""
    mark = "hidden" if into.hidden else "marked as not a face"
    return f". {into.label} is {mark}, so {person.label} would leave the list and the reports too"


def signature(caller: Caller, by: str | None) -> str:
    return caller.name or by or "anonymous"


async def until(condition: Callable[[], object], seconds: float | None = None) -> bool:
    """Ask the archive again and again, on a thread. False if the time runs out, or the archive is away."""
    with suppress(TimeoutError, AwayError):
        async with asyncio.timeout(seconds or WAIT_SECONDS):
            while not await asyncio.to_thread(condition):  # noqa: ASYNC110
                await asyncio.sleep(LOOK_SECONDS)
            return True
    return False


class Desk:
    def __init__(self, archive: Archive, intake: Intake, catch_up: CatchUp | None) -> None:
        self.archive, self.intake, self._catch_up = archive, intake, catch_up
        # An erasure is refused if it was composed without knowing of the one before.
        self._erasing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def correct(
        self, cast: str, request: Request, by: str, *, thoroughly: bool = True, as_of: int | None = None
    ) -> Answer:
        """Unless it waits `thoroughly`, an erasure is answered while its faces may still be in the files."""

        def compose() -> list[Correction]:
            with self.archive.reading(cast) as reading:
                return corrections_for(reading, request, by, as_of)

        async with self._erasing.setdefault(cast, asyncio.Lock()) if request.action == "erase" else nullcontext():
            if self._catch_up:  # A correction brings the archive's tracks and faces along, so none may be missing.
                await self._catch_up(cast)
            if known := await self.known(cast, request.id, request.action):
                return known
            try:
                corrections = await asyncio.to_thread(compose)
            except StaleError as error:  # The change may be this very correction, sent twice at once.
                return await self.known(cast, request.id, request.action) or stale(error)
            return await self.hand_in(corrections, thoroughly=thoroughly)

    async def known(self, cast: str, correction: str, action: str) -> Answer | None:
        return await asyncio.to_thread(lambda: self.answer(self._entry(cast, correction), action))

    async def hand_in(self, corrections: Sequence[Correction], *, thoroughly: bool = True) -> Answer:
        last = corrections[-1]
        await self.submit(corrections)
        return await self.awaited(last.id, last.action, lambda: self._entry(last.cast, last.id), thoroughly=thoroughly)

    async def submit(self, messages: Sequence[Submission]) -> None:
        if reason := next(filter(None, await self.intake.submit(messages)), None):
            raise InvalidError(reason)

    async def awaited(
        self, correction: str, action: str, look_up: Callable[[], Entry | None], *, thoroughly: bool = True
    ) -> Answer:
        answer: Answer | None = None

        def is_answered() -> bool:
            nonlocal answer
            answer = self.answer(look_up(), action, thoroughly=thoroughly)
            return answer is not None and not (isinstance(answer, JSONResponse) and answer.status_code == 202)

        await until(is_answered)
        return answer or pending(correction)

    def answer(self, entry: Entry | None, action: str, *, thoroughly: bool = True) -> Answer | None:
        if entry and entry.action != action:
            return problem(
                409, f"an earlier `{entry.action}` has that id; give each correction its own", code="impossible"
            )
        if entry and entry.refused:
            return refusal(entry)
        if entry and action == "erase" and thoroughly and self._is_erasing():
            return pending(entry.id)
        return entry

    def _is_erasing(self) -> bool:
        return (isinstance(self.intake, Erasing) and self.intake.is_erasing()) or self.archive.is_erasing()

    def _entry(self, cast: str, correction: str) -> TrailEntry | None:
        with suppress(NotFoundError), self.archive.reading(cast) as reading:
            return trail.entry(reading, correction)
        return None
