"""Follows a cast with no gateway. That takes the service's own code, so this module is loaded only when it is used."""

from castline.runtime.following import follow_kafka
from castline.transport.kafka import Connection

__all__ = ["Connection", "follow_kafka"]
