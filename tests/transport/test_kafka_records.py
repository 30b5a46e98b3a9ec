"""What goes into the topics, and what other producers may put there."""

import asyncio
import base64
import json
from contextlib import closing

import numpy as np
import pytest
from aiokafka.admin import NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from castline.cast import Engine
from castline.messages import MAX_MESSAGE_BYTES, Shot, Track
from castline.transport.kafka import Connection, Topics, checked_topics, create_topics, state
from castline.transport.kafka.log import Record
from castline.transport.kafka.topics import ALL
from tests.cli.command import eventually, fetch
from tests.transport.broker import StandIn, needs_apache
from tests.transport.channels import CASTS, interleaved
from tests.transport.sites import KafkaSite, has_logged, log_of, metric, unbroken

SHOTS = interleaved(30)
NEWS = [shot for shot in SHOTS if shot.stream == "news"]


def records_of(shots, key=b"news"):
    return [Record(key, shot.to_json().encode()) for shot in shots]


def with_a_fault():
    handle = Engine.handle

    def faulty(engine, shot):
        updates = handle(engine, shot)
        assert shot.id != "poison"
        return updates

    Engine.handle = faulty


def with_small_pieces():
    state.PIECE_BYTES = 300


def test_bad_messages_go_to_the_dead_letters_with_their_reasons(on_kafka):
    deep = NEWS[0].to_json()[:-1] + ',"extra":' + "[" * 5000 + "]" * 5000 + "}"
    bad = {
        b"\xff\xfe": ("invalid", "one JSON object a line"),
        None: ("invalid", "one JSON object a line"),
        deep.encode(): ("invalid", "recursion limit"),
        b" " * (MAX_MESSAGE_BYTES + 1): ("too_large", "over 8 MiB"),
        records_of([NEWS[9].model_copy(update={"model": "other"})])[0].value: ("refused", "cannot be compared"),
        records_of([NEWS[9].model_copy(update={"id": "poison"})])[0].value: ("refused", "fault in Castline"),
    }
    records = [*records_of(NEWS[:9]), *(Record(b"news", value) for value in bad), *records_of(NEWS[9:])]
    on_kafka.write("shots", on_kafka.topics.home("news"), records, compression_type="zstd")
    process = on_kafka.serve(prepare=with_a_fault)
    on_kafka.must_come_to(unbroken(NEWS))

    listing = on_kafka.run("events", "--dead-letters")
    assert listing.wait() == 0
    letters = sorted(map(json.loads, listing.stdout.splitlines()), key=lambda letter: letter["offset"])
    assert [letter["offset"] for letter in letters] == list(range(9, 9 + len(bad)))
    for letter, (cause, reason) in zip(letters, bad.values(), strict=True):
        assert letter["cause"] == cause
        assert reason in letter["reason"]
    assert deep.encode() in [record.value for record in on_kafka.read("dead-letters")]
    assert metric(process, "castline_dead_letters_total") == len(bad)
    assert str(NEWS[9].tracks[0].embedding[0]) not in process.stderr


@pytest.mark.parametrize("codec", ["lz4", "snappy", "zstd"])
def test_another_producer_may_compress_and_pick_any_partition(on_kafka, codec):
    elsewhere = (on_kafka.topics.home("news") + 1) % 3
    on_kafka.write("shots", elsewhere, records_of(NEWS, key=None), compression_type=codec)
    on_kafka.serve()
    on_kafka.must_come_to(unbroken(NEWS))
    assert {record.partition for record in on_kafka.read("updates")} == {on_kafka.topics.home("news")}


def test_the_stand_in_broker_still_carries_a_cast(tmp_path):
    """Where Apache Kafka is at hand, nothing else would notice that the tests had stopped working without it."""
    with StandIn(tmp_path / "broker") as broker, closing(KafkaSite(tmp_path, broker.hosts)) as site:
        for shots in SHOTS[:60], SHOTS:
            site.post(process := site.serve(), shots)
            site.must_come_to(unbroken(shots))
            process.kill()


def test_a_casts_partition_never_changes():
    assert [Topics(Connection(hosts="localhost"), 3).home(cast) for cast in CASTS] == [1, 0, 2, 1]


def test_state_is_written_in_pieces_and_restored_from_them(on_kafka):
    for shots in SHOTS[:40], SHOTS[:80], SHOTS:
        process = on_kafka.serve("--role", "clusterer", prepare=with_small_pieces)
        on_kafka.send(shots)
        on_kafka.must_come_to(unbroken(shots))
        process.stop()
    assert max(len(record.value or b"") for record in on_kafka.read("state")) == 300


def test_a_checkpoint_costs_what_changed_and_not_the_size_of_the_cast(on_kafka):
    faces = np.random.default_rng(0).standard_normal((602, 128)).tolist()

    def shot(number):
        span = {"start": 3.0 * number, "end": 3.0 * number + 2}
        track = Track(id=f"t{number}", embedding=faces[number], **span)
        return Shot(stream="news", id=f"s{number}", model="sface", tracks=[track], **span)

    def state_after(count):
        on_kafka.send(shots := [shot(number) for number in range(count)])
        on_kafka.must_come_to(unbroken(shots))
        return sum(len(record.value or b"") for record in on_kafka.read("state"))

    on_kafka.serve("--role", "clusterer")
    whole = state_after(600)
    assert state_after(601) - whole < whole / 100


def test_topics_are_created_once_and_checked_at_start(tmp_path, hosts):
    with closing(KafkaSite(tmp_path, hosts, partitions=0)) as site:
        refusal = site.start()
        assert refusal.wait() == 1
        assert "create them with `castline topics`" in refusal.stderr
        for created in 6, 0:
            command = site.run("topics", "--partitions", 2)
            assert (command.wait(), command.stdout.count("Created")) == (0, created)

        site.administer(lambda admin: admin.create_partitions({site.topics["shots"]: NewPartitions(4)}))
        refusal = site.start()
        assert refusal.wait() == 1
        assert "the count cannot change" in refusal.stderr


def test_a_role_waits_for_new_topics_to_reach_its_broker(tmp_path, hosts):
    async def check_while_they_are_made(connection):
        checking = asyncio.create_task(checked_topics(connection))
        await asyncio.sleep(0.5)
        await create_topics(connection, 2)
        return await checking

    connection = KafkaSite(tmp_path, hosts, partitions=0).connection
    assert asyncio.run(check_while_they_are_made(connection)).partitions == 2


@needs_apache
def test_the_topics_keep_within_the_limits_of_hosted_kafka(on_kafka):
    resources = [ConfigResource(ConfigResourceType.TOPIC, on_kafka.topics[topic]) for topic in ALL]
    [response] = on_kafka.administer(lambda admin: admin.describe_configs(resources))
    configs = [{name: value for name, value, *_ in entries} for *_, entries in response.resources]
    assert min(int(config["segment.bytes"]) for config in configs) >= 50 * 2**20
    assert max(int(config["max.message.bytes"]) for config in configs) <= 8 * 2**20


def test_the_largest_message_fits_in_the_topic_and_is_not_lost_in_the_wrong_partition(on_kafka):
    random = np.random.default_rng(0)

    def largest(shot):
        """Its thumbnails are noise, which compresses least."""
        noise = [base64.b64encode(b"\xff\xd8" + random.bytes(690_001)).decode() for _ in range(9)]
        track = shot.tracks[0]
        tracks = [track.model_copy(update={"id": f"{shot.id}-{n}", "thumbnail": noise[n]}) for n in range(9)]
        shot = shot.model_copy(update={"tracks": tracks, "tags": [""] * 200})
        room, rest = divmod(MAX_MESSAGE_BYTES - len(shot.to_json()), 200)
        return shot.model_copy(update={"tags": ["x" * room] * 199 + ["x" * (room + rest)]})

    fitting, astray = map(largest, [shot for shot in NEWS if shot.tracks][:2])
    assert len(fitting.to_json()) == MAX_MESSAGE_BYTES
    on_kafka.send([fitting])
    on_kafka.write("shots", (on_kafka.topics.home("news") + 1) % 3, records_of([astray]), compression_type="zstd")
    process = on_kafka.serve()
    on_kafka.must_come_to(unbroken([fitting]))
    eventually(lambda: has_logged(process, "send it to partition 1"))


def test_a_state_topic_that_would_expire_is_refused(tmp_path, hosts):
    with closing(KafkaSite(tmp_path, hosts, partitions=0)) as site:
        site.administer(lambda admin: admin.create_topics([NewTopic(site.topics["state"], 2, 1)]))
        command = site.run("topics")
        assert command.wait() == 1
        assert "cleanup.policy=delete; set it to compact" in command.stderr


def test_a_live_cast_can_be_reset(on_kafka):
    process = on_kafka.serve()
    on_kafka.send(SHOTS[:60])
    on_kafka.must_come_to(expected := unbroken(SHOTS[:60]))
    assert on_kafka.run("reset", "news", "--yes").wait() == 0
    on_kafka.send(SHOTS[60:])
    on_kafka.must_come_to(unbroken(SHOTS) | {"news": expected["news"] + unbroken(NEWS[15:])["news"]})
    assert "CRITICAL" not in [entry["level"] for entry in log_of(process)]


def test_video_goes_through_the_worker_and_the_broker_to_the_cast_list(on_kafka, shared):
    process = on_kafka.serve()
    (listed := on_kafka.folder / "sources.txt").write_bytes(
        f"\ufeff# The second replica's\r\n{shared}/videos/dinner.mp4\r\n\r\n{shared}/videos/kitchen.mp4\r\n".encode()
    )
    worker = on_kafka.run("worker", "--sources", listed, "--replica", 1, "--replicas", 2, "--models", shared / "models")
    assert worker.wait() == 0, worker.stderr

    def finished():
        casts = fetch(f"{process.url}/v1/casts")["casts"]
        return casts and casts[0]["streams"][0]["position"] > 9.5 and casts

    [cast] = eventually(finished)
    assert cast["name"] == "kitchen"
    assert cast["people"] >= 2
    eventually(lambda: all(each["thumbnail"] for each in fetch(f"{process.url}/v1/casts/kitchen/people")["people"]))
