"""What goes into the topics, and what other producers may put there."""

import asyncio
import json
from contextlib import closing

import numpy as np
import pytest
from aiokafka.admin import NewPartitions, NewTopic

from castline.cast import Engine
from castline.messages import MAX_MESSAGE_BYTES, Shot, Track
from castline.transport.kafka import Connection, Topics, state
from castline.transport.kafka.log import Record
from tests.cli.command import eventually, fetch
from tests.transport.channels import CASTS, interleaved
from tests.transport.sites import KafkaSite, log_of, metric, unbroken

SHOTS = interleaved(30)
NEWS = [shot for shot in SHOTS if shot.stream == "news"]


def records_of(shots, key=b"news"):
    return [Record(key, shot.to_json().encode()) for shot in shots]


def administer(site, act):
    async def run():
        async with site.connection.admin() as admin:
            await act(admin)

    asyncio.run(run())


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
    on_kafka.write("shots", on_kafka.topics.home("news"), records)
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


def test_a_new_gateway_has_the_same_view_after_the_updates_expire_and_the_history_is_compacted(on_kafka, tmp_path):
    def view(process, seq):
        url = f"{process.url}/v1/casts"
        eventually(lambda: {cast["name"]: cast["seq"] for cast in fetch(url)["casts"]}.get("news") == seq)
        return {
            each["id"]: (each["screen_time"], each["appearances"]) for each in fetch(f"{url}/news/people")["people"]
        }

    process = on_kafka.serve()
    on_kafka.send(shots := interleaved(200, ["news"], avatars=False))
    seq = len(unbroken(shots)["news"])
    before = view(process, seq)

    history = on_kafka.read("history")
    compacted = sorted({record.key: record for record in history}.values(), key=lambda record: record.offset)
    assert len(compacted) < 0.7 * len(history)
    with closing(KafkaSite(tmp_path, on_kafka.connection.hosts)) as later:
        later.write("history", later.topics.home("news"), [Record(each.key, each.value) for each in compacted])
        assert view(later.serve("--role", "gateway"), seq) == before


def test_topics_are_created_once_and_checked_at_start(tmp_path, broker):
    with closing(KafkaSite(tmp_path, broker.hosts, partitions=0)) as site:
        refusal = site.start()
        assert refusal.wait() == 1
        assert "create them with `castline topics`" in refusal.stderr
        for created in 6, 0:
            command = site.run("topics", "--partitions", 2)
            assert (command.wait(), command.stdout.count("Created")) == (0, created)

        administer(site, lambda admin: admin.create_partitions({site.topics["shots"]: NewPartitions(4)}))
        refusal = site.start()
        assert refusal.wait() == 1
        assert "the count cannot change" in refusal.stderr


def test_a_state_topic_that_would_expire_is_refused(tmp_path, broker):
    with closing(KafkaSite(tmp_path, broker.hosts, partitions=0)) as site:
        administer(site, lambda admin: admin.create_topics([NewTopic(site.topics["state"], 2, 1)]))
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
