"""What aiokafka gets wrong against a real broker, and offers no setting for."""

from typing import Any

from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord


def _contains_abort_marker(_: PartitionRecords, batch: Any) -> bool:
    """The log cleaner may empty a transaction's marker and keep its batch. aiokafka would raise there, for good."""
    return any(ControlRecord.parse(record.key) == ABORT_MARKER for record in batch)


def apply() -> None:
    PartitionRecords._contains_abort_marker = _contains_abort_marker
