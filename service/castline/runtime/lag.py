"""How far a gateway's archive trails Kafka, whoever folds it."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from prometheus_client import Gauge

from castline.archive import Archive
from castline.errors import AwayError
from castline.runtime.archiver import source_of
from castline.runtime.running import together
from castline.transport.kafka import Topics
from castline.transport.kafka.topics import FACES, HISTORY

LOOK_SECONDS, MEASURE_SECONDS, CATCH_UP_SECONDS = 0.1, 5.0, 5.0

_LAG = Gauge("castline_gateway_lag_messages", "Records of the history and the faces that are not yet in the archive.")
_UP = Gauge("castline_gateway_archive_up", "Whether this gateway can read its archive.")
_UP.set(1)  # A process that watches no archive has lost none.
_log = logging.getLogger(__name__)


class Lag:
    obstacle = "the archive has not caught up with Kafka yet, or cannot be read"

    def __init__(self, topics: Topics, archive: Archive, *, is_folded_here: bool) -> None:
        self._topics, self._archive, self._is_folded_here = topics, archive, is_folded_here
        self._asker: AIOKafkaConsumer | None = None
        self._is_whole = False

    def alive(self) -> bool:
        return True

    def ready(self) -> bool:
        """It stays so while the database is away, or no shot could reach this gateway either."""
        return self._is_whole

    async def run(self) -> None:
        with self._topics.connection.explained():
            async with self._topics.connection.consumer() as self._asker:
                await together(self._measure(), self._watch())

    async def catch_up(self, cast: str) -> None:
        """Return once the archive has all of the cast that is committed by now."""
        cause = self._topics.connection.explanation(TimeoutError())
        with suppress(TimeoutError, KafkaError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                if self._asker:
                    ends = await self._asker.end_offsets(self._places([self._topics.home(cast)]))
                    cause = "the archive does not have all of the cast and its faces yet; ask again shortly"
                    while await self._behind(ends):  # noqa: ASYNC110
                        await asyncio.sleep(LOOK_SECONDS / 4)
                    return
        raise AwayError(f"the correction was not stored: {cause}")

    def _places(self, partitions: Iterable[int]) -> list[TopicPartition]:
        return [TopicPartition(self._topics[topic], number) for number in partitions for topic in (HISTORY, FACES)]

    async def _behind(self, ends: dict[TopicPartition, int]) -> int:
        places = await asyncio.to_thread(self._archive.places, [source_of(self._topics, place) for place in ends])
        return sum(max(0, end - int(place or 0)) for end, place in zip(ends.values(), places, strict=True))

    async def _measure(self) -> None:
        while self._asker:
            with suppress(KafkaError, AwayError):
                _LAG.set(
                    await self._behind(await self._asker.end_offsets(self._places(range(self._topics.partitions))))
                )
            await asyncio.sleep(MEASURE_SECONDS)

    async def _watch(self) -> None:
        """Wake the live feed for what another process has folded."""
        sources = [source_of(self._topics, place) for place in self._places(range(self._topics.partitions))]
        heads: dict[str, tuple[int, int]] = {}
        trouble = None
        while not (self._is_whole and self._is_folded_here):
            try:
                self._is_whole = self._is_whole or await asyncio.to_thread(self._archive.has_caught_up, sources)
                known, heads = heads, await asyncio.to_thread(self._archive.heads)
                self._archive.announce({cast for cast, head in heads.items() if head != known.get(cast)})
                trouble = None
            except AwayError as error:
                if str(error) != trouble:
                    _log.warning("the archive cannot be read", extra={"reason": (trouble := str(error))})
            _UP.set(trouble is None)
            await asyncio.sleep(1.0 if trouble else LOOK_SECONDS)
