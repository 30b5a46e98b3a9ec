"""Hands the directory its instructions, and answers with what became of them."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fastapi.responses import JSONResponse

from castline.archive.queries import directory_trail, identities
from castline.archive.queries.misnamed import names_of
from castline.archive.queries.network import Network
from castline.errors import AwayError, NotFoundError
from castline.gateway.directory_requests import DirectoryRequest, EraseIdentityRequest, people_in
from castline.gateway.expecting import StaleError, check_identities
from castline.gateway.requests import EraseRequest, erasures_of_names
from castline.gateway.web.desk import Answer, Desk, stale, until
from castline.messages import Correction
from castline.messages.directory import INSTRUCTION, AnyInstruction, DirectoryCorrection, PersonOfCast
from castline.messages.identities import DirectoryEntry

CASTS_AT_ONCE = 4
"""An identity is erased in so many casts side by side."""
BULK_SECONDS, INSTRUCTIONS_AT_ONCE = 40.0, 200


class _Erasure(NamedTuple):
    cast: str
    person: str
    as_of: int | None
    """The cast's `seq` when the request's `expect` was checked."""


class DirectoryDesk:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._archive = desk, desk.archive

    async def correct(self, request: DirectoryRequest, by: str) -> Answer:
        def entry() -> DirectoryEntry | None:
            return self._entries([request.id]).get(request.id)

        def was_sent() -> bool:
            with self._archive.network() as network:
                is_waiting = directory_trail.is_waiting(network, request.id)
                return is_waiting or bool(directory_trail.entries(network, [request.id]))

        if not await asyncio.to_thread(was_sent):
            try:
                await self._send(request, by)
            except StaleError as error:  # The change may be this very correction, sent twice at once.
                if not await asyncio.to_thread(was_sent):
                    return stale(error)
        return await self._desk.awaited(request.id, request.action, entry)

    async def _send(self, request: DirectoryRequest, by: str) -> None:
        # It is composed first, since an identity without a name is gone with the last of its people.
        instruction, erasures = await asyncio.to_thread(self._composed, request, by)
        if isinstance(request, EraseIdentityRequest):
            await self._erase_stray_names(request.identity, by)  # First, while their names can still be looked up.
        await self._erase_in_casts(erasures, by)
        await self._desk.submit([instruction])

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

    def _composed(self, request: DirectoryRequest, by: str) -> tuple[AnyInstruction, list[_Erasure]]:
        """Also returns the casts and people to erase before it."""
        fields: dict[str, Any] = request.model_dump(exclude={"cast", "also"}) | {"by": by, "at": time.time()}
        people, erasures = people_in(request), []
        with self._archive.network() as network:
            fields["as_of"] = check_identities(network, request.expect, people, to_erase=request.action == "erase")
            if isinstance(request, EraseIdentityRequest):
                identity = network.resolve(request.identity)
                fields["letters"] = directory_trail.telling_of(network, identity)
                keys = network.column("SELECT person FROM members WHERE identity = :id", id=identity)
                people += [(cast, person.id) for cast, person in network.people(filter(None, keys)).values()]
                heads = {each.name: each.head.seq for each in network.casts.values() if request.expect}
                erasures = [_Erasure(cast, person, heads.get(cast)) for cast, person in people]
            elif people:
                fields["person"] = _as_known_to_the_directory(network, *people[0])
        return INSTRUCTION.validate_python(fields), erasures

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

    async def _erase_in_casts(self, erasures: Sequence[_Erasure], by: str) -> None:
        by_cast, turns = defaultdict(list), asyncio.Semaphore(CASTS_AT_ONCE)
        for each in erasures:
            by_cast[each.cast].append(each)

        async def erase_in(cast: str) -> None:
            async with turns:
                for _, person, as_of in by_cast[cast]:
                    with suppress(NotFoundError):
                        request = EraseRequest(action="erase", person=person)
                        answer = await self._desk.correct(cast, request, by, thoroughly=False, as_of=as_of)
                        _check_erased(answer, cast)

        outcomes = await asyncio.gather(*map(erase_in, by_cast), return_exceptions=True)
        if failure := next(filter(None, outcomes), None):
            raise failure


def _check_erased(answer: Answer, cast: str) -> None:
    if isinstance(answer, JSONResponse) and answer.status_code != 404:
        if json.loads(bytes(answer.body)).get("error", {}).get("code") == "stale":
            raise StaleError(f"one of them has changed in cast {cast!r}", "the erasure stopped there")
        raise AwayError(f"cast {cast!r} has not erased them yet; erase the identity again shortly")


def _as_known_to_the_directory(network: Network, cast: str, person: str) -> PersonOfCast:
    if not (reading := network.cast_named(cast)):
        raise NotFoundError(f"there is no cast {cast!r}; choose one from /v1/casts")
    [now] = reading.people([reading.key_of(person)]).values()
    own_id, _, life = now.id.partition("~")
    return PersonOfCast(cast=cast, life=int(life or reading.life), person=own_id)
