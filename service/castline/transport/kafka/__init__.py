"""The Kafka transport."""

from castline.transport.kafka.connection import Connection
from castline.transport.kafka.member import Member
from castline.transport.kafka.sender import Sender
from castline.transport.kafka.topics import Topics, checked_topics, create_topics

__all__ = ["Connection", "Member", "Sender", "Topics", "checked_topics", "create_topics"]
