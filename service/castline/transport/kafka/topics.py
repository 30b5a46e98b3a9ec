"""The topics: their names, the settings that they need, and which partition is a cast's."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    KafkaError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
    for_code,
)
from aiokafka.partitioner import murmur2

from castline.errors import CastlineError
from castline.settings import Settings
from castline.transport.kafka.connection import MAX_RECORD_BYTES, REQUEST_SECONDS, Connection

T = TypeVar("T")

SHOTS, UPDATES, STATE, HISTORY, FACES, DEAD_LETTERS = "shots", "updates", "state", "history", "faces", "dead-letters"
ALL = SHOTS, UPDATES, STATE, HISTORY, FACES, DEAD_LETTERS

SPREAD_SECONDS = 5.0
"""Every broker has heard of a new topic within so long."""

_HOUR, _DAY = 3_600_000, 86_400_000
_Config = dict[str, str | int]
_EXPIRING: _Config = {"cleanup.policy": "delete", "retention.ms": 7 * _DAY, "segment.ms": _DAY}
# The longest compaction lag bounds how long an erased face or name stays on the brokers' disks.
_COMPACTED: _Config = {"cleanup.policy": "compact", "max.compaction.lag.ms": _DAY, "segment.ms": _DAY}
_SETTINGS: dict[str, _Config] = {
    SHOTS: {**_EXPIRING, "max.message.bytes": MAX_RECORD_BYTES},
    UPDATES: {**_EXPIRING},
    # A restore reads all that is not yet compacted, and the open segment never is. Hosted Kafka allows little less.
    STATE: {**_COMPACTED, "segment.ms": 4 * _HOUR, "segment.bytes": 50 * 2**20},
    # Gateways follow its tail, which must stay whole for their live feeds.
    HISTORY: {**_COMPACTED, "min.compaction.lag.ms": _HOUR},
    FACES: {**_COMPACTED, "cleanup.policy": "compact,delete"},
    DEAD_LETTERS: {**_EXPIRING},
}
_LEAST_MESSAGE_BYTES = 1_000_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Topics:
    """A checked set of topics. `topics[STATE]` is a full name."""

    connection: Connection
    partitions: int
    cluster: str = ""
    has_whole_history: bool = True

    def __getitem__(self, topic: str) -> str:
        return f"{self.connection.prefix}.{topic}"

    @property
    def group(self) -> str:
        return self["clusterers"]

    def transactional_id(self, partition: int) -> str:
        return self[f"clusterer.{partition}"]

    def home(self, cast: str) -> int:
        """The cast's partition in every topic: the one that Java's producer picks for its name as the key."""
        return _hash(cast) % self.partitions


@lru_cache(maxsize=2**14)
def _hash(cast: str) -> int:
    return int(murmur2(cast.encode()) & 0x7FFFFFFF)


async def create_topics(
    connection: Connection, partitions: int, replication: int | None = None, settings: Settings | None = None
) -> list[str]:
    """Create the topics that are missing, and return their names. Any that exist decide the partition count."""
    names = Topics(connection, partitions)
    wanted = _SETTINGS | {FACES: _SETTINGS[FACES] | {"retention.ms": round(1000 * (settings or Settings()).retention)}}
    with connection.explained():
        async with connection.admin() as admin:
            existing = await _from_any_broker(partial(_partition_counts, admin, names))
            partitions = max(existing.values(), default=partitions)
            replication = replication or min(3, len((await _from_any_broker(admin.describe_cluster))["brokers"]))
            durable = {"min.insync.replicas": max(1, replication - 1)}
            missing = {
                names[topic]: {key: str(value) for key, value in (config | durable).items()}
                for topic, config in wanted.items()
                if names[topic] not in existing
            }
            new = [NewTopic(name, partitions, replication, topic_configs=config) for name, config in missing.items()]
            for name, code, reason in (await admin.create_topics(new)).topic_errors if new else ():
                if code == TopicAuthorizationFailedError.errno:
                    raise TopicAuthorizationFailedError(f"Create on {name}")
                if code not in (0, TopicAlreadyExistsError.errno):
                    raise CastlineError(f"Kafka will not create topic {name}: {reason or for_code(code).__name__}")
    return list(missing)


async def checked_topics(connection: Connection, used: Collection[str] = ALL) -> Topics:
    """Raise unless the topics exist, with the settings without which data would be lost.

    A role names those that it uses, so that it needs no right on the others.
    """
    names, deadline = Topics(connection, 0), time.monotonic() + SPREAD_SECONDS
    wanted = [names[topic] for topic in used]
    with connection.explained():
        async with connection.admin() as admin:
            while True:
                configs = await _from_any_broker(partial(_configs, admin, wanted))
                listed = await _from_any_broker(partial(_partition_counts, admin, names))
                if configs.keys() & listed.keys() == set(wanted) or time.monotonic() > deadline:
                    break
                await asyncio.sleep(0.2)
            cluster = (await _from_any_broker(admin.describe_cluster))["cluster_id"] or "kafka"
        if missing := [name for name in wanted if name not in configs]:
            raise CastlineError(
                f"Kafka at {connection.hosts} has no topic {', '.join(missing)}; create them with `castline topics`"
            )
        if hidden := [name for name in wanted if name not in listed]:
            raise TopicAuthorizationFailedError(f"Read, Write or Describe on {', '.join(hidden)}")
    counts = {name: listed[name] for name in wanted}
    if len(set(counts.values())) > 1:
        found = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise CastlineError(
            f"the topics differ in partitions: {found}. A cast's state lives in one partition, so the count cannot "
            "change; run `castline topics` with another --topic-prefix, and send the shots there"
        )
    # Once an archive has the past, the history may drop it.
    is_whole = "delete" not in configs.get(names[HISTORY], {}).get("cleanup.policy", "")
    settings = _SETTINGS if is_whole else _SETTINGS | {HISTORY: _SETTINGS[FACES]}
    for topic in used:
        _check_settings(names[topic], configs[names[topic]], settings[topic])
    return Topics(connection, counts[wanted[0]], cluster, is_whole)


def _check_settings(name: str, config: dict[str, str], wanted: _Config) -> None:
    policy, least = str(wanted["cleanup.policy"]), int(wanted.get("max.message.bytes", _LEAST_MESSAGE_BYTES))
    if set(config["cleanup.policy"].replace(" ", "").split(",")) != set(policy.split(",")):
        raise CastlineError(f"topic {name} has cleanup.policy={config['cleanup.policy']}; set it to {policy}")
    if int(config["max.message.bytes"]) < least:
        raise CastlineError(f"topic {name} has max.message.bytes={config['max.message.bytes']}; raise it to {least}")
    if config.get("unclean.leader.election.enable") == "true":
        _log.warning("topic %s can lose acknowledged writes; set its unclean.leader.election.enable to false", name)


async def _from_any_broker(ask: Callable[[], Awaitable[T]]) -> T:
    """The client picks a broker at random, and one that has just died or hung is still listed for a while."""
    deadline = time.monotonic() + 3 * REQUEST_SECONDS
    while True:
        try:
            return await ask()
        except KafkaError as error:
            if not error.retriable or time.monotonic() > deadline:
                raise
        await asyncio.sleep(0.2)


async def _partition_counts(admin: AIOKafkaAdminClient, names: Topics) -> dict[str, int]:
    # Asking for a topic by name would create it, with the broker's defaults.
    ours = {names[topic] for topic in _SETTINGS}
    return {each["topic"]: len(each["partitions"]) for each in await admin.describe_topics() if each["topic"] in ours}


async def _configs(admin: AIOKafkaAdminClient, names: list[str]) -> dict[str, dict[str, str]]:
    """Those of the topics that exist. Unlike the list of topics, this tells a missing right from a missing topic."""
    configs = {}
    for response in await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name) for name in names]):
        for code, _, _, name, entries in response.resources:
            if not code:
                configs[name] = {key: value for key, value, *_ in entries}
            elif code != UnknownTopicOrPartitionError.errno:
                raise for_code(code)(f"DescribeConfigs on {name}")
    return configs
