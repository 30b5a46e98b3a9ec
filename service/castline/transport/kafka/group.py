"""What the broker says of the clusterers' group. A consumer that has been dropped or replaced may not know it."""

import asyncio
import logging
import re
import time
from contextlib import suppress
from typing import NamedTuple

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment
from aiokafka.errors import CoordinatorNotAvailableError, KafkaError

ASK_SECONDS = 1.0
ANSWER_SECONDS = 5.0

_log = logging.getLogger(__name__)


class Roll(NamedTuple):
    """The group as the broker described it once."""

    partitions: dict[str, set[int]]
    """By member id. The client id would not do: a named member's replacement inherits that of the one it replaces."""

    def holders_of(self, name: str) -> set[str]:
        """The broker makes a named member's id from its name and a UUID."""
        return {member for member in self.partitions if re.fullmatch(rf"{re.escape(name)}-[0-9a-f-]{{36}}", member)}


class Group:
    def __init__(self, name: str, admin: AIOKafkaAdminClient) -> None:
        self._name, self._admin = name, admin
        self.member_id = ""
        """The id under which this process last joined."""
        self.confirmed_at = time.monotonic()
        """When the broker last listed it."""
        self._is_silent = False

    async def roll(self) -> Roll:
        """Ask until the broker answers."""
        began = time.monotonic()
        while True:
            with suppress(KafkaError, OSError):
                async with asyncio.timeout(ANSWER_SECONDS):
                    if (roll := await self._ask()) is not None:
                        if self._is_silent:
                            self._is_silent = False
                            _log.info("Kafka answers again")
                        return roll
            if time.monotonic() - began > ANSWER_SECONDS and not self._is_silent:
                self._is_silent = True
                _log.warning("Kafka does not answer, so clustering waits; see that the brokers run")
            await asyncio.sleep(ASK_SECONDS)

    async def until_owned(self, partition: int) -> None:
        while partition not in (await self.roll()).partitions.get(self.member_id, ()):  # noqa: ASYNC110
            await asyncio.sleep(ASK_SECONDS)

    async def is_replaced(self, name: str) -> bool:
        """Whether another process has joined under the name that this one had."""
        return bool(self.member_id and (await self.roll()).holders_of(name) - {self.member_id})

    async def committed(self, place: TopicPartition) -> int | None:
        offsets = await self._admin.list_consumer_group_offsets(self._name, partitions=[place])
        if place not in offsets:  # aiokafka drops the error of a coordinator that is moving, which is not "no offset".
            raise CoordinatorNotAvailableError
        return None if (offset := offsets[place].offset) < 0 else int(offset)

    async def _ask(self) -> Roll | None:
        [response] = await self._admin.describe_consumer_groups([self._name])
        [group] = response.to_object()["groups"]
        if group["error_code"]:
            return None
        roll = Roll({member["member_id"]: _assigned(member["member_assignment"]) for member in group["members"]})
        if self.member_id in roll.partitions:
            self.confirmed_at = time.monotonic()
        return roll


def _assigned(assignment: bytes) -> set[int]:
    places = ConsumerProtocolMemberAssignment.decode(assignment).partitions() if assignment else ()
    return {place.partition for place in places}
