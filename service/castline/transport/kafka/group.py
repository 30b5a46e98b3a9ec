"""What the broker says of a member. A consumer that has been dropped or replaced may not know it."""

import asyncio
import socket
import time
import uuid
from contextlib import suppress

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment
from aiokafka.errors import KafkaError

ASK_SECONDS = 1.0
ANSWER_SECONDS = 5.0


class Membership:
    def __init__(self, group: str) -> None:
        self.group = group
        self.client_id = f"castline-{socket.gethostname()}-{uuid.uuid4().hex[:8]}"
        self.confirmed_at = time.monotonic()
        self._owned: set[int] = set()
        self._news = asyncio.Condition()

    async def watch(self, admin: AIOKafkaAdminClient) -> None:
        while True:
            with suppress(KafkaError, OSError):
                async with self._news, asyncio.timeout(ANSWER_SECONDS):
                    await self._ask(admin)
                    self._news.notify_all()
            await asyncio.sleep(ASK_SECONDS)

    async def until_owned(self, partition: int) -> None:
        """Return once an answer that was asked for after this call gives the partition to this member."""
        async with self._news:
            await self._news.wait()
            await self._news.wait_for(lambda: partition in self._owned)

    async def _ask(self, admin: AIOKafkaAdminClient) -> None:
        [response] = await admin.describe_consumer_groups([self.group])
        [group] = response.to_object()["groups"]
        self._owned = set()
        for member in group["members"]:
            if member["client_id"] == self.client_id:
                self.confirmed_at = time.monotonic()
                if assignment := member["member_assignment"]:
                    places = ConsumerProtocolMemberAssignment.decode(assignment).partitions()
                    self._owned = {place.partition for place in places}
