"""Follows a cast with no gateway, by folding its history topic here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from castline.gateway import NotFoundError, People, View
from castline.transport.kafka import Connection, Follower, checked_topics

__all__ = ["Connection", "follow_kafka"]

LOOK_SECONDS = 0.2


async def follow_kafka(kafka: Connection | str, cast: str) -> AsyncIterator[People]:
    """The listed people once the history is read, and again whenever they have changed. They have no thumbnails."""
    view, shown = View(), None
    follower = Follower(
        await checked_topics(Connection(hosts=kafka) if isinstance(kafka, str) else kafka), view.apply, cast
    )
    following = asyncio.create_task(follower.run())
    try:
        while not following.done():
            with suppress(NotFoundError):
                people = await asyncio.to_thread(view.people, cast) if follower.ready() else None
                if people and (shown is None or people.people != shown.people):
                    yield (shown := people)
            await asyncio.wait([following], timeout=LOOK_SECONDS)
        following.result()
    finally:
        following.cancel()
        await asyncio.wait([following])
