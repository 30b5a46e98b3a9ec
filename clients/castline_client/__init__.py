"""A Python client for Castline: send shots, follow and correct casts, ask who is who across them, and report."""

from importlib import import_module
from typing import TYPE_CHECKING

from castline_client.cast import CastClient
from castline_client.client import Client
from castline_client.directory import DirectoryClient
from castline_client.http import ApiError
from castline_client.schedule import ScheduleClient

if TYPE_CHECKING:
    from castline_client.kafka import Connection, follow_kafka

__all__ = ["ApiError", "CastClient", "Client", "Connection", "DirectoryClient", "ScheduleClient", "follow_kafka"]


def __getattr__(name: str) -> object:
    if name in __all__ or name == "kafka":
        kafka = import_module("castline_client.kafka")
        return getattr(kafka, name, kafka)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
