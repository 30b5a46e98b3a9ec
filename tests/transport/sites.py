"""A deployment of real processes on each transport, behind one interface."""

import asyncio
import json
import sqlite3
import uuid
from collections import defaultdict
from contextlib import closing, suppress
from urllib.error import HTTPError

from aiokafka import TopicPartition
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource
from prometheus_client.parser import text_string_to_metric_families

from castline.cast import Engine
from castline.runtime.local import stored_updates
from castline.transport import kafka
from castline.transport.kafka import log, stored
from tests.cli.command import eventually, fetch, lines_of
from tests.cli.forked import Forked
from tests.transport.broker import librdkafka_admin


def unbroken(shots):
    """Each cast's updates from a bare engine."""
    engines, updates = {}, defaultdict(list)
    for shot in shots:
        if shot.cast_name not in engines:
            engines[shot.cast_name] = Engine(shot.cast_name)
        updates[shot.cast_name] += [update.to_json() for update in engines[shot.cast_name].handle(shot)]
    return updates


def status_of(url, body=None):
    try:
        fetch(url, body)
    except HTTPError as error:
        with error:
            return error.code
    return 200


def metric(process, name, **labels):
    families = text_string_to_metric_families(fetch(f"{process.url}/metrics").decode())
    samples = (sample for family in families for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())


def log_of(process):
    return [json.loads(line) for line in process.stderr.split("\n")[:-1]]


def has_logged(process, words):
    return any(words in f"{entry['message']}: {entry.get('reason')}" for entry in log_of(process))


class Site:
    def __init__(self, folder):
        self.folder, self._processes = folder, []

    def close(self):
        for process in self._processes:
            process.kill()

    def run(self, *arguments, **options):
        self._processes.append(Forked(self.folder, *arguments, *self.arguments, **options))
        return self._processes[-1]

    def serve(self, *arguments, **options):
        process = self.start(*arguments, **options)
        eventually(lambda: status_of(f"{process.url}/readyz") == 200)
        return process

    def post(self, process, shots):
        assert fetch(f"{process.url}/v1/shots", lines_of(shots).encode()) == {"accepted": len(shots), "refused": []}

    def updates(self):
        casts = defaultdict(list)
        for line in self._updates():
            casts[json.loads(line)["cast"]].append(line)
        return casts

    def must_come_to(self, expected):
        """Wait until as many updates are committed, which must then be these."""
        with suppress(AssertionError):
            eventually(lambda: sum(map(len, self.updates().values())) >= sum(map(len, expected.values())), pause=0.3)
        found = self.updates()
        assert {cast: len(lines) for cast, lines in found.items()} == {c: len(lines) for c, lines in expected.items()}
        assert found == expected


class EmbeddedSite(Site):
    def __init__(self, folder):
        super().__init__(folder)
        self.data = folder / "data"
        self.arguments = ["--data", self.data]

    def start(self, *arguments, **options):
        return self.run("serve", "--port", 0, *arguments, **options)

    def _updates(self):
        return stored_updates(self.data)

    def damage(self, cast, key, record):
        with closing(sqlite3.connect(self.data / "castline.db")) as database, database:
            database.execute("DELETE FROM state WHERE cast_name = ? AND key = ?", (cast, key))
            database.executemany("INSERT INTO state VALUES (?, ?, ?)", [(cast, key, record)] if record else [])


class KafkaSite(Site):
    def __init__(self, folder, hosts, partitions=3, replication=None):
        super().__init__(folder)
        self.connection = kafka.Connection(hosts=hosts, prefix=f"test-{uuid.uuid4().hex[:8]}")
        self.arguments = ["--kafka", hosts, "--topic-prefix", self.connection.prefix]
        self.topics = kafka.Topics(self.connection, partitions)
        if partitions:
            asyncio.run(kafka.create_topics(self.connection, partitions, replication))
            asyncio.run(kafka.checked_topics(self.connection))

    def start(self, *arguments, member="only", **options):
        """The stand-in never drops a dead member, so one that may be killed needs a name for its successor."""
        return self.run("serve", "--port", 0, *(["--member", member] if member else []), *arguments, **options)

    def send(self, shots):
        async def send():
            async with kafka.Sender.connected(self.topics) as sender:
                assert not any(await sender.submit(shots))

        asyncio.run(send())

    def write(self, topic, partition, records, **options):
        async def write():
            async with self.connection.producer(**options) as producer:
                await log.write(producer, TopicPartition(self.topics[topic], partition), records)

        asyncio.run(write())

    def read(self, topic):
        places = {TopicPartition(self.topics[topic], number): None for number in range(self.topics.partitions)}
        return [record for page in _listed(log.read_all(self.connection, places)) for record in page]

    def administer(self, act):
        async def run():
            async with self.connection.admin() as admin:
                return await act(admin)

        return asyncio.run(run())

    def configure(self, topic, settings):
        admin, change = librdkafka_admin(self.connection.hosts), AlterConfigOpType.SET
        entries = [ConfigEntry(name, str(value), incremental_operation=change) for name, value in settings.items()]
        resource = ConfigResource("topic", self.topics[topic], incremental_configs=entries)
        admin.incremental_alter_configs([resource])[resource].result()

    def _updates(self):
        return [line.decode() for line in _listed(stored.stored_updates(self.topics))]

    def damage(self, cast, key, record):
        self.write("state", self.topics.home(cast), [log.Record(f"{cast}\0".encode() + key + bytes(2), record)])


def _listed(items):
    async def collect():
        return [item async for item in items]

    return asyncio.run(collect())
