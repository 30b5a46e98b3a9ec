"""Reads the history and the faces from given offsets on, for an archive."""

import logging
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from aiokafka import ConsumerRecord, TopicPartition

from castline import metrics
from castline.messages import Face, Update, parse_update
from castline.messages.letters import Letter
from castline.transport.kafka import formats, log
from castline.transport.kafka.topics import FACES, Topics

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Page(NamedTuple):
    place: TopicPartition
    records: Sequence[ConsumerRecord]
    end: int
    """The offset after them, and after any transaction markers."""
    has_caught_up: bool
    """It reaches where the partition ended when the reading began."""


class Contents(NamedTuple):
    updates: list[Update]
    faces: list[Face]
    letters: list[Letter]
    times: list[float]
    """The Unix time of each, in that order."""


async def follow(topics: Topics, starts: Mapping[TopicPartition, int | None]) -> AsyncGenerator[Page | None, None]:
    """Each partition gives a first page even if it is empty. None marks a quiet moment."""
    async with topics.connection.consumer(auto_offset_reset="none", max_partition_fetch_bytes=2**22) as consumer:
        consumer.assign(places := list(starts))
        firsts, ends = await consumer.beginning_offsets(places), await consumer.end_offsets(places)
        for place, start in starts.items():
            consumer.seek(place, firsts[place] if start is None else _within(place, start, firsts[place], ends[place]))
        reached: dict[TopicPartition, int] = {}
        while True:
            fetched = await consumer.getmany(timeout_ms=100, max_records=log.PAGE_RECORDS)
            for place in places:
                if (end := await consumer.position(place)) != reached.get(place):
                    reached[place] = end
                    yield Page(place, fetched.get(place, ()), end, end >= ends[place])
            yield None


def _within(place: TopicPartition, start: int, first: int, end: int) -> int:
    if (nearest := min(max(start, first), end)) != start:
        metrics.LOST.inc(lost := abs(nearest - start))
        _log.error("Kafka no longer has records that the archive needs", extra=place._asdict() | {"messages": lost})
    return nearest


def contents(topics: Topics, page: Page, cast: str | None = None) -> Contents:
    """Of one cast, or of all."""
    prefix = b"" if cast is None else f"{cast}\0".encode()
    records = [each for each in page.records if each.key != formats.TICK.key and (each.key or b"").startswith(prefix)]
    if page.place.topic == topics[FACES]:
        faces = list(_parsed([each for each in records if not formats.is_letter(each)], formats.parse_face))
        letters = list(_parsed(list(filter(formats.is_letter, records)), formats.parse_letter))
        times = [at for _, at in (*faces, *letters)]
        return Contents([], [face for face, _ in faces], [letter for letter, _ in letters], times)
    # A tombstone in the history only repeats its `erased` update.
    updates = list(_parsed([each for each in records if each.value], lambda each: parse_update(each.value or b"")))
    return Contents([update for update, _ in updates], [], [], [at for _, at in updates])


def _parsed(records: Sequence[ConsumerRecord], parse: Callable[[ConsumerRecord], T]) -> Iterator[tuple[T, float]]:
    """One that a later release or a stranger wrote is skipped."""
    for record in records:
        try:
            yield parse(record), record.timestamp / 1000
        except ValueError:
            place = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
            _log.warning("skipped a record that this release cannot read", extra=place)
