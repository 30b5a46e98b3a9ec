"""Compaction by Apache Kafka's own log cleaner, with the topics' days shortened to seconds."""

import asyncio
import struct
from contextlib import closing, suppress

import pytest
from aiokafka import TopicPartition

from castline.messages import parse_update
from castline.transport.kafka import log, partition
from castline_client import Client
from tests.cast.studio import Reader
from tests.cli.command import eventually
from tests.gateway.service import broadcast
from tests.transport.broker import needs_apache
from tests.transport.sites import KafkaSite, unbroken

pytestmark = needs_apache

SHOTS = broadcast(120, captions=0.5)
COMPACTED = "state", "history", "faces"
HURRIED = {"segment.ms": 1000, "max.compaction.lag.ms": 1000, "min.compaction.lag.ms": 0, "delete.retention.ms": 500}
CONTROL_BATCH = 0x20


def ticking_often():
    partition.TICK_SECONDS = 0.5


@pytest.fixture
def site(tmp_path, apache):
    with closing(KafkaSite(tmp_path, apache.hosts, partitions=1)) as site:
        for topic in COMPACTED:
            site.configure(topic, HURRIED)
        yield site


def segments(site, broker, topic):
    """What the broker's disk holds of a topic. The cleaner may swap a file at any moment."""
    while True:
        with suppress(FileNotFoundError):
            return [path.read_bytes() for path in (broker.data / f"{site.topics[topic]}-0").glob("*.log*")]


def has_an_empty_marker(segment):
    at = 0
    while at + 61 <= len(segment):
        length, attributes, records = struct.unpack_from(">8xi9xh34xi", segment, at)
        if attributes & CONTROL_BATCH and not records:
            return True
        at += 12 + length
    return False


def test_what_is_erased_from_a_quiet_partition_leaves_the_brokers_disk(site, apache):
    process = site.serve(prepare=ticking_often)
    with Client(process.url) as client:
        client.send(SHOTS)
        site.must_come_to(unbroken(SHOTS))
        cast = client.cast("news")
        suggested = eventually(lambda: client.casts() and cast.suggestions())[0]
        (reader := Reader()).read(map(parse_update, site.updates()["news"]))
        vectors = [f.vector for shot in SHOTS for f in shot.faces() if reader.tracks[f.track] == suggested.person.id]
        cast.name(suggested.person.id, suggested.name)

        def found():
            disk = b"".join(segment for topic in COMPACTED for segment in segments(site, apache, topic))
            return [secret in disk for secret in (suggested.name.encode(), *vectors)]

        assert all(found())
        cast.erase(suggested.person.id)
    eventually(lambda: not any(found()), pause=0.5)


def test_new_processes_go_on_from_topics_that_the_cleaner_has_compacted(site):
    process = site.serve(prepare=ticking_often)
    for first in range(0, 80, 10):
        site.post(process, SHOTS[first : first + 10])
        site.must_come_to(early := unbroken(SHOTS[: first + 10]))

    def is_compacted(topic):
        keys = [record.key for record in site.read(topic) if record.value]
        return len(keys) == len(set(keys))

    eventually(lambda: is_compacted("history") and is_compacted("state"), pause=0.5)
    assert len([record for record in site.read("history") if record.value]) < len(early["news"]) - 50
    with Client(process.url) as client:
        before = client.cast("news").report()
    process.stop()

    with Client(site.serve().url) as client:
        after = client.cast("news").report()
        client.send(SHOTS[80:])
    assert after.streams == before.streams
    figures = [[(p.id, p.screen_time, p.appearances, p.thumbnail) for p in each.people] for each in (before, after)]
    assert figures[0] == figures[1]
    site.must_come_to(unbroken(SHOTS))


def test_a_transaction_marker_that_the_cleaner_has_emptied_blocks_no_restore(site, apache):
    async def leave_a_transaction_for_a_successor_to_abort():
        async with site.connection.producer(transactional_id=site.topics["gone"]) as producer:
            await producer.begin_transaction()
            await log.write(producer, TopicPartition(site.topics["state"], 0), [log.Record(b"gone\0", b"aborted")])
        async with site.connection.producer(transactional_id=site.topics["gone"]):
            pass

    def is_emptied():
        site.write("state", 0, [log.Record(b"gone\0", None)])
        return any(map(has_an_empty_marker, segments(site, apache, "state")))

    asyncio.run(leave_a_transaction_for_a_successor_to_abort())
    eventually(is_emptied, pause=0.5)
    site.post(site.serve(), SHOTS[:20])
    site.must_come_to(unbroken(SHOTS[:20]))
