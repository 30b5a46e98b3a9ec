"""A Python client for Castline: send shots, read and follow a cast, and correct it."""

from castline_client.cast import CastClient
from castline_client.client import Client
from castline_client.http import ApiError
from castline_client.kafka import Connection, follow_kafka

__all__ = ["ApiError", "CastClient", "Client", "Connection", "follow_kafka"]
