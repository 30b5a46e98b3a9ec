"""Hands the directory its instructions, and answers with what became of them."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fastapi.responses import JSONResponse

from castline.archive.queries import directory_trail, identities
from castline.archive.queries.misnamed import names_of
from castline.archive.queries.network import Network
from castline.errors import AwayError, NotFoundError
from castline.gateway.directory_requests import (
    DirectoryRequest,
    EraseIdentityRequest,
    LinkRequest,
    UnlinkRequest,
)
from castline.gateway.requests import EraseRequest, erasures_of_names
from castline.gateway.web.desk import Answer, Desk, until
from castline.messages import Correction
from castline.messages.directory import INSTRUCTION, AnyInstruction, DirectoryCorrection, PersonOfCast
from castline.messages.identities import DirectoryEntry

CASTS_AT_ONCE = 4
"""An identity is erased in so many casts side by side."""
BULK_SECONDS, INSTRUCTIONS_AT_ONCE = 40.0, 200


class DirectoryDesk:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._archive = desk, desk.archive

    async def correct(self, request: DirectoryRequest, by: str) -> Answer:
        def entry() -> DirectoryEntry | None:
            return self._entries([request.id]).get(request.id)

        if known := await asyncio.to_thread(lambda: self._desk.answer(entry(), request.action)):
            return known
        # It is composed first, since an identity without a name is gone with the last of its people.
        instruction, people = await asyncio.to_thread(self._composed, request, by)
        if isinstance(request, EraseIdentityRequest):
            await self._erase_stray_names(request.identity, by)  # First, while their names can still be looked up.
        await self._erase_in_casts(people, by)
        await self._desk.submit([instruction])
        return await self._desk.awaited(request.id, request.action, entry)

    async def hand_in(self, corrections: Sequence[DirectoryCorrection]) -> dict[str, DirectoryEntry | str]:
        """By id: the entry, or why it could not be stored. One that is stored and not yet read is left out."""
        answers: dict[str, DirectoryEntry | str] = {}
        for first in range(0, len(corrections), INSTRUCTIONS_AT_ONCE):
            some = corrections[first : first + INSTRUCTIONS_AT_ONCE]
            reasons = await self._desk.intake.submit(some)
            answers |= {each.id: reason for each, reason in zip(some, reasons, strict=True) if reason}
        waiting, deadline = [each.id for each in corrections if each.id not in answers], time.monotonic() + BULK_SECONDS
        # The directory reads them in order. The wait goes on for as long as it gets on.
        while waiting and time.monotonic() < deadline and await until(lambda: self._entries(waiting[:1])):
            answers |= await asyncio.to_thread(self._entries, waiting[: 5 * INSTRUCTIONS_AT_ONCE])
            waiting[:] = [each for each in waiting if each not in answers]
        return answers

    def _entries(self, ids: Sequence[str]) -> dict[str, DirectoryEntry]:
        with self._archive.network() as network:
            return directory_trail.entries(network, ids)

    def _composed(self, request: DirectoryRequest, by: str) -> tuple[AnyInstruction, list[tuple[str, str]]]:
        """Also returns the casts and people to erase before it."""
        fields: dict[str, Any] = request.model_dump(exclude={"cast", "also"}) | {"by": by, "at": time.time()}
        people = []
        with self._archive.network() as network:
            if isinstance(request, LinkRequest | UnlinkRequest) and request.cast and request.person:
                fields["person"] = _as_known_to_the_directory(network, request.cast, request.person)
            elif isinstance(request, EraseIdentityRequest):
                identity = network.resolve(request.identity)
                fields["letters"] = directory_trail.telling_of(network, identity)
                keys = network.column("SELECT person FROM members WHERE identity = :id", id=identity)
                people = [(cast, person.id) for cast, person in network.people(filter(None, keys)).values()]
                people = [(each.cast, each.person) for each in request.also] + people
        return INSTRUCTION.validate_python(fields), people

    async def _erase_stray_names(self, identity: str, by: str) -> None:
        """The picture may have put their name under another face on any channel."""

        def compose() -> list[list[Correction]]:
            with self._archive.network() as network:
                found = network.resolve(identity)
                own = network.column("SELECT person FROM members WHERE identity = :id AND person > 0", id=found)
                people = ((reading, key) for reading, keys in network.by_cast(own) for key in reading.people(keys))
                names = {name for reading, key in people for name in names_of(reading, key)}
                names.update(filter(None, [identities.identity(network, found).name]))
                return [erasures_of_names(reading, names, own, by) for reading in network.casts.values()]

        for parts in filter(None, await asyncio.to_thread(compose)):
            if isinstance(await self._desk.hand_in(parts, thoroughly=False), JSONResponse):
                raise AwayError(
                    f"cast {parts[0].cast!r} has not erased their name yet; erase the identity again shortly"
                )

    async def _erase_in_casts(self, people: Sequence[tuple[str, str]], by: str) -> None:
        by_cast, turns = defaultdict(list), asyncio.Semaphore(CASTS_AT_ONCE)
        for cast, person in people:
            by_cast[cast].append(person)

        async def erase_in(cast: str) -> None:
            async with turns:
                for person in by_cast[cast]:
                    with suppress(NotFoundError):
                        request = EraseRequest(action="erase", person=person)
                        answer = await self._desk.correct(cast, request, by, thoroughly=False)
                        if isinstance(answer, JSONResponse) and answer.status_code != 404:
                            raise AwayError(f"cast {cast!r} has not erased them yet; erase the identity again shortly")

        outcomes = await asyncio.gather(*map(erase_in, by_cast), return_exceptions=True)
        if failure := next(filter(None, outcomes), None):
            raise failure


def _as_known_to_the_directory(network: Network, cast: str, person: str) -> PersonOfCast:
    if not (reading := next((each for each in network.casts.values() if each.name == cast), None)):
        raise NotFoundError(f"there is no cast {cast!r}; choose one from /v1/casts")
    [now] = reading.people([reading.key_of(person)]).values()
    own_id, _, life = now.id.partition("~")
    return PersonOfCast(cast=cast, life=int(life or reading.life), person=own_id)
