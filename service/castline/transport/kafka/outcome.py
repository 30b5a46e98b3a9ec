"""Turns a run of input records into all the records that must be committed with it. There is no I/O here."""

import logging
import time
from collections import defaultdict
from collections.abc import Container, Sequence

from aiokafka import ConsumerRecord, TopicPartition

from castline import metrics
from castline.clusterer import Clusterer, EngineError
from castline.errors import MessageError
from castline.messages import MAX_MESSAGE_BYTES, Erased, Submission, parse_message
from castline.transport.kafka import formats
from castline.transport.kafka.connection import MAX_RECORD_BYTES
from castline.transport.kafka.log import Record
from castline.transport.kafka.state import StateLog
from castline.transport.kafka.topics import DEAD_LETTERS, FACES, HISTORY, SHOTS, STATE, UPDATES, Topics

MAX_FORWARDED_BYTES = MAX_RECORD_BYTES - 1024
"""With room for the key and the framing."""
LOGGED_REFUSALS = 10
"""In one batch. The dead letters have them all."""

_log = logging.getLogger(__name__)


class PoisonError(Exception):
    """The record at this offset made the engine fail."""

    def __init__(self, offset: int) -> None:
        super().__init__(f"the engine failed on the message at offset {offset}")
        self.offset = offset


class Outcome:
    def __init__(
        self,
        topics: Topics,
        inputs: Sequence[ConsumerRecord],
        clusterer: Clusterer,
        state: StateLog,
        poison: Container[int],
    ) -> None:
        self._topics, self._partition = topics, inputs[0].partition
        self._refused: list[tuple[int, formats.Cause, str]] = []
        self.records: defaultdict[TopicPartition, list[Record]] = defaultdict(list)
        taken = [(record, message) for record in inputs if (message := self._own_message(record, poison))]
        try:
            self._batch = batch = clusterer.handle([message for _, message in taken])
        except EngineError as error:
            raise PoisonError(taken[error.index][0].offset) from error
        self._sent_at = [record.timestamp / 1000 for record, _ in taken]
        for (record, _), reason in zip(taken, batch.refusals, strict=True):
            if reason:
                self._refuse(record, "refused", reason)
        for update in batch.updates:
            published, in_history = formats.update_records(update)
            self._to(UPDATES).append(published)
            self._to(HISTORY).append(in_history)
            if type(update) is Erased:
                self._to(HISTORY).extend(formats.redactions(update))
        self._to(FACES).extend(map(formats.face_record, batch.faces))
        self._to(FACES).extend(map(formats.letter_record, batch.letters))
        for engine in batch.engines.values():
            self._to(STATE).extend(state.changes(engine))

    def report(self) -> None:
        """Add to the metrics and the log, once the records are committed."""
        self._batch.count()
        now = time.time()
        for sent_at in self._sent_at:
            metrics.LATENCY.observe(max(0.0, now - sent_at))
        for _, cause, _ in self._refused:
            metrics.DEAD_LETTERS.labels(cause).inc()
        for offset, _, reason in self._refused[:LOGGED_REFUSALS]:
            _log.warning("dead letter", extra={"partition": self._partition, "offset": offset, "reason": reason})

    def _own_message(self, record: ConsumerRecord, poison: Container[int]) -> Submission | None:
        """The record's message, unless it goes to the dead letters or to another partition."""
        value = record.value or b""
        try:
            message = parse_message(value)
        except MessageError as error:
            self._refuse(record, "too_large" if len(value) > MAX_MESSAGE_BYTES else "invalid", str(error))
            return None
        if record.offset in poison:
            self._refuse(record, "refused", "it set off a fault in Castline, which the log describes; please report it")
        elif (home := self._topics.home(message.cast_name)) == record.partition:
            return message
        elif len(value) > MAX_FORWARDED_BYTES:
            self._refuse(record, "too_large", f"it is too large to pass on to its cast; send it to partition {home}")
        else:
            # Clients hash keys in different ways, and a cast must never have two engines.
            self.records[TopicPartition(self._topics[SHOTS], home)].append(Record(message.cast_name.encode(), value))
        return None

    def _refuse(self, record: ConsumerRecord, cause: formats.Cause, reason: str) -> None:
        self._refused.append((record.offset, cause, reason))
        self._to(DEAD_LETTERS).append(formats.dead_letter(record, cause, reason))

    def _to(self, topic: str) -> list[Record]:
        return self.records[TopicPartition(self._topics[topic], self._partition)]
