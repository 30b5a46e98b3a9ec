"""The routes that correct a cast, and those that offer corrections for review."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from typing import Annotated, Any
from weakref import WeakValueDictionary

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from castline.archive import Archive
from castline.archive.queries import likeness, trail
from castline.archive.queries.suggestions import suggestions
from castline.errors import AwayError, InvalidError, NotFoundError
from castline.gateway.requests import Signed, TaggedRequest, corrections_for
from castline.gateway.tokens import Caller
from castline.gateway.web.access import Writer
from castline.gateway.web.casts import Limit, Paging
from castline.gateway.web.intake import Erasing, Intake
from castline.gateway.web.names import PathName
from castline.gateway.web.problems import problem
from castline.messages import Correction
from castline.messages.api import Duplicates, Suggestions, Trail, TrailEntry

WAIT_SECONDS, LOOK_SECONDS = 5.0, 0.02

CatchUp = Callable[[str], Awaitable[None]]
"""Returns once the archive has all that is committed of a cast, or raises `CastlineError`."""


class Pending(BaseModel):
    """The correction is stored, and will be completed. Send it again with this id to learn whether it has been."""

    id: str


ANSWERED: dict[str, Any] = {"response_model": TrailEntry, "responses": {202: {"model": Pending}}}
Answer = TrailEntry | JSONResponse


def _pending(correction: str) -> JSONResponse:
    return JSONResponse(Pending(id=correction).model_dump(), 202)


def signature(caller: Caller, request: Signed) -> str:
    return caller.name or request.by or "anonymous"


class Desk:
    """Hands corrections in, and answers with what became of them."""

    def __init__(self, archive: Archive, intake: Intake) -> None:
        self._archive, self._intake = archive, intake

    async def known(self, cast: str, correction: str, action: str) -> Answer | None:
        entry = await asyncio.to_thread(self._entry, cast, correction)
        if entry and entry.action != action:
            return problem(
                409, f"an earlier `{entry.action}` has that id; give each correction its own", code="impossible"
            )
        if entry and entry.refused:
            return problem(404 if entry.refused == "not_found" else 409, entry.reason or "", code=entry.refused)
        if entry and action == "erase" and await asyncio.to_thread(self._is_erasing):
            return _pending(correction)
        return entry

    async def hand_in(self, corrections: Sequence[Correction]) -> Answer:
        if reason := next(filter(None, await self._intake.submit(corrections)), None):
            raise InvalidError(reason)
        last = corrections[-1]
        with suppress(TimeoutError, AwayError):
            async with asyncio.timeout(WAIT_SECONDS):
                while True:
                    answer = await self.known(last.cast, last.id, last.action)
                    if answer and not (isinstance(answer, JSONResponse) and answer.status_code == 202):
                        return answer
                    await asyncio.sleep(LOOK_SECONDS)
        return _pending(last.id)

    def _is_erasing(self) -> bool:
        return (isinstance(self._intake, Erasing) and self._intake.is_erasing()) or self._archive.is_erasing()

    def _entry(self, cast: str, correction: str) -> TrailEntry | None:
        with suppress(NotFoundError), self._archive.reading(cast) as reading:
            return trail.entry(reading, correction)
        return None


def correction_routes(archive: Archive, desk: Desk, catch_up: CatchUp | None) -> APIRouter:
    router = APIRouter(prefix="/casts/{cast}", tags=["corrections"])
    # An erasure is refused if it was composed without knowing of the one before.
    erasing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @router.post("/corrections", **ANSWERED)
    async def correct(cast: PathName, request: TaggedRequest, caller: Writer) -> Answer:
        """Answers once this gateway shows the result. A merge that needs `force` is a 409 with the code `confirm`."""

        def compose() -> list[Correction]:
            with archive.reading(cast) as reading:
                return corrections_for(reading, request, signature(caller, request))

        async with erasing.setdefault(cast, asyncio.Lock()) if request.action == "erase" else nullcontext():
            if catch_up:  # A correction brings the archive's tracks and faces along, so none may be missing.
                await catch_up(cast)
            known = await desk.known(cast, request.id, request.action)
            return known or await desk.hand_in(await asyncio.to_thread(compose))

    @router.get("/corrections")
    def get_trail(cast: PathName, paging: Annotated[Paging, Query()]) -> Trail:
        with archive.reading(cast) as reading:
            return trail.trail(reading, paging.offset, paging.limit)

    @router.get("/duplicates")
    def list_duplicates(cast: PathName, limit: Limit = 20) -> Duplicates:
        """Pairs that may be one person. `distinct` takes one off this list for good."""
        with archive.reading(cast) as reading:
            return Duplicates(duplicates=likeness.duplicates(reading, limit))

    @router.get("/suggestions")
    def list_suggestions(cast: PathName) -> Suggestions:
        """Names from the shots' tags, for people who have none. The correction `name` accepts one."""
        with archive.reading(cast) as reading:
            return Suggestions(suggestions=suggestions(reading))

    return router
