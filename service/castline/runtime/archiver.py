"""The archiver's role on Kafka: it folds some partitions of the history and the faces into the archive."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import aclosing

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from castline.archive import Archive, OvertakenError, Step
from castline.errors import AwayError, CastlineError
from castline.runtime.keeping import FOLD, RETRY_SECONDS, Trouble
from castline.transport.kafka import Topics, follower
from castline.transport.kafka.connection import DENIED
from castline.transport.kafka.topics import FACES, HISTORY

PATIENCE_SECONDS = 600.0
PROGRESS_SECONDS = 10.0

_log = logging.getLogger(__name__)


def source_of(topics: Topics, place: TopicPartition) -> str:
    """Offsets mean nothing on another cluster, so there a partition is another source."""
    return f"{topics.cluster}/{place.topic}/{place.partition}"


class Archiver:
    """Two that fold one partition do no harm: only the first to commit a batch counts."""

    obstacle = "the archive is catching up with Kafka, or cannot be written"

    def __init__(self, topics: Topics, archive: Archive, partitions: Sequence[int], cast: str | None = None) -> None:
        """With a `cast`, it folds only that cast's updates, and no faces."""
        self._topics, self._archive, self._partitions, self._cast = topics, archive, partitions, cast
        self._caught_up = {topic: asyncio.Event() for topic in ([HISTORY, FACES] if cast is None else [HISTORY])}
        self._trouble = Trouble("the archiver")
        self._turned_at = self._reported_at = time.monotonic()

    def alive(self) -> bool:
        return time.monotonic() - self._turned_at < PATIENCE_SECONDS

    def ready(self) -> bool:
        return all(event.is_set() for event in self._caught_up.values()) and not self._trouble.reason

    async def run(self) -> None:
        """The history comes first, since it tells which of the faces are no longer anybody's."""
        try:
            async with asyncio.TaskGroup() as tasks:
                for topic, caught_up in self._caught_up.items() if self._partitions else ():
                    tasks.create_task(self._keep_folding(topic))
                    await caught_up.wait()
                _log.info("the archive has caught up")
        except* CastlineError as errors:
            raise errors.exceptions[0] from None

    async def _keep_folding(self, topic: str) -> None:
        while True:
            try:
                await self._fold(topic)
            except OvertakenError:
                _log.warning("another archiver folds the same partition; give each its own --replica")
            except DENIED as error:
                raise CastlineError(self._topics.connection.explanation(error)) from error
            except (KafkaError, OSError) as error:
                self._trouble.note(AwayError(self._topics.connection.explanation(error)))
            except AwayError as error:
                self._trouble.note(error)
            self._turned_at = time.monotonic()
            await asyncio.sleep(RETRY_SECONDS)

    async def _fold(self, topic: str) -> None:
        """Go on from the places that the archive has, until something fails."""
        await asyncio.to_thread(self._archive.upgrade)
        places = [TopicPartition(self._topics[topic], number) for number in self._partitions]
        stored = {
            each: await asyncio.to_thread(self._archive.place_in, source_of(self._topics, each)) for each in places
        }
        behind = set(places)
        async with aclosing(
            follower.follow(self._topics, {p: int(at) if at else None for p, at in stored.items()})
        ) as pages:
            async for page in pages:
                if page:
                    step = Step(
                        source_of(self._topics, page.place), stored[page.place], str(page.end), page.has_caught_up
                    )
                    await asyncio.to_thread(self._apply, page, step)
                    self._trouble.clear()
                    stored[page.place] = step.after
                    behind -= {page.place} if page.has_caught_up else set()
                self._turned_at = time.monotonic()
                if not behind:
                    self._caught_up[topic].set()
                elif self._turned_at - self._reported_at > PROGRESS_SECONDS:
                    self._reported_at = self._turned_at
                    offsets = {place.partition: stored[place] for place in behind}
                    _log.info("the archive is catching up", extra={"topic": topic, "offsets": offsets})

    def _apply(self, page: follower.Page, step: Step) -> None:
        with FOLD.time():
            updates, faces, letters, times = follower.contents(self._topics, page, self._cast)
            self._archive.apply(updates, faces, times, step, letters)
