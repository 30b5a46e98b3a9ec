"""Follows one cast with no gateway, by folding its history in this process."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing, suppress

from castline.archive import Archive
from castline.errors import NotFoundError
from castline.messages.api import People
from castline.runtime.archiver import Archiver
from castline.transport.kafka import Connection, checked_topics
from castline.transport.kafka.topics import HISTORY

LOOK_SECONDS = 0.2


async def follow_kafka(kafka: Connection | str, cast: str) -> AsyncGenerator[People, None]:
    """The listed people once the history is read, and again whenever they have changed. They have no thumbnails."""
    topics, shown = await checked_topics(Connection(hosts=kafka) if isinstance(kafka, str) else kafka, [HISTORY]), None
    with closing(Archive()) as archive:
        archiver = Archiver(topics, archive, [topics.home(cast)], cast)
        folding = asyncio.create_task(archiver.run())
        try:
            while not folding.done():
                with suppress(NotFoundError):
                    people = await asyncio.to_thread(archive.people, cast) if archiver.ready() else None
                    if people and (shown is None or people.people != shown.people):
                        yield (shown := people)
                await asyncio.wait([folding], timeout=LOOK_SECONDS)
            folding.result()
        finally:
            folding.cancel()
            await asyncio.wait([folding])
