"""Several clusterers, which come, go, die and hang."""

import os
import signal
import time

from aiokafka import AIOKafkaProducer
from aiokafka.errors import ProducerFenced

from castline.transport.kafka import member, partition
from castline.transport.kafka.log import Record
from tests.cli.command import eventually
from tests.transport.broker import needs_apache
from tests.transport.channels import interleaved
from tests.transport.sites import has_logged, log_of, metric, status_of, unbroken

SHOTS = interleaved(150, avatars=False)
CLUSTERER = "--role", "clusterer"


def serving(*processes):
    return sorted(metric(process, "castline_partitions", state="serving") for process in processes)


def send_until(site, shots, condition):
    """Keep the clusterers at work, a few shots at a time."""

    def step():
        site.send([shots.pop(0) for _ in range(min(4, len(shots)))])
        return condition()

    eventually(step)


def impatient():
    member.PATIENCE_SECONDS = 4


def with_a_short_session():
    member.SESSION_SECONDS = 6  # The least that a broker allows.


def hanging_before_a_commit():
    """The process stops itself once, with its first batch written and not committed."""
    partition.TRANSACTION_SECONDS, commit = 3, AIOKafkaProducer.commit_transaction

    async def hang_then_commit(producer):
        if any(place.topic.endswith("updates") for place in producer._txn_manager.txn_partitions):
            AIOKafkaProducer.commit_transaction = commit
            print("hanging", flush=True)
            os.kill(os.getpid(), signal.SIGSTOP)
        await commit(producer)

    AIOKafkaProducer.commit_transaction = hang_then_commit


def fenced_between_two_calls():
    begin = AIOKafkaProducer.begin_transaction

    async def begin_then_fail(producer):
        AIOKafkaProducer.begin_transaction = begin
        await begin(producer)
        producer._txn_manager.fatal_error(ProducerFenced())

    AIOKafkaProducer.begin_transaction = begin_then_fail


def test_a_producer_that_is_fenced_between_two_calls_raises_no_alarm(on_kafka):
    process = on_kafka.serve(*CLUSTERER, prepare=fenced_between_two_calls)
    assert has_logged(process, "partition interrupted")
    assert not has_logged(process, "partition stopped")


def test_scaling_out_past_the_partitions_and_back_changes_no_update(on_kafka):
    shots, first = list(SHOTS), on_kafka.serve(*CLUSTERER, member=None)
    send_until(on_kafka, shots, lambda: metric(first, "castline_shots_total"))
    second = on_kafka.start(*CLUSTERER, member=None)
    send_until(on_kafka, shots, lambda: serving(first, second) == [1, 2] and metric(second, "castline_shots_total"))
    assert metric(first, "castline_restore_seconds_count") == 3, "the partitions that stayed were restored again"

    everyone = [first, second, *(on_kafka.start(*CLUSTERER, member=None) for _ in range(2))]
    eventually(lambda: serving(*everyone) == [0, 1, 1, 1])
    eventually(lambda: all(status_of(f"{process.url}/readyz") == 200 for process in everyone))
    for process in everyone[1:]:
        on_kafka.send([shots.pop(0) for _ in range(min(20, len(shots)))])
        process.stop()
    on_kafka.send(shots)
    on_kafka.must_come_to(unbroken(SHOTS))
    eventually(lambda: serving(first) == [3] and metric(first, "castline_consumer_lag_messages") == 0)


def test_a_paused_zombie_is_fenced_and_fails_its_liveness_probe(on_kafka):
    zombie = on_kafka.serve(*CLUSTERER, prepare=impatient)
    on_kafka.send(SHOTS[:20])
    on_kafka.must_come_to(unbroken(SHOTS[:20]))
    assert status_of(f"{zombie.url}/healthz") == 200
    on_kafka.send(SHOTS[20:400])
    time.sleep(0.15)
    zombie.signal(signal.SIGSTOP)

    heir = on_kafka.serve(*CLUSTERER)
    on_kafka.must_come_to(unbroken(SHOTS[:400]))
    zombie.signal(signal.SIGCONT)
    on_kafka.send(SHOTS[400:500])
    eventually(lambda: status_of(f"{zombie.url}/healthz") == 503 and serving(zombie) == [0])
    assert has_logged(zombie, "has taken this one's --member name")
    on_kafka.send(SHOTS[500:])
    on_kafka.must_come_to(unbroken(SHOTS))
    assert metric(heir, "castline_commit_failures_total") == 0
    assert [entry["message"] for entry in log_of(heir)].count("partitions assigned") == 1, "the zombie took it back"


def test_a_named_members_replacement_finds_itself_in_the_group(on_kafka):
    on_kafka.serve(*CLUSTERER).kill()
    heir = on_kafka.serve(*CLUSTERER, prepare=impatient)
    time.sleep(5)
    assert status_of(f"{heir.url}/healthz") == 200


@needs_apache
def test_a_dead_member_with_no_name_expires_and_the_other_takes_its_casts(on_kafka):
    dying, heir = (on_kafka.start(*CLUSTERER, member=None, prepare=with_a_short_session) for _ in range(2))
    shots = list(SHOTS)
    send_until(on_kafka, shots, lambda: serving(dying, heir) == [1, 2] and metric(dying, "castline_shots_total"))
    dying.kill()
    on_kafka.send(shots)
    on_kafka.must_come_to(unbroken(SHOTS))
    assert serving(heir) == [3]


@needs_apache
def test_a_member_that_hung_past_its_session_comes_back_and_changes_no_update(on_kafka):
    sleeper, other = (on_kafka.start(*CLUSTERER, member=None, prepare=with_a_short_session) for _ in range(2))
    shots = list(SHOTS[:400])
    send_until(on_kafka, shots, lambda: serving(sleeper, other) == [1, 2] and metric(sleeper, "castline_shots_total"))
    sleeper.signal(signal.SIGSTOP)
    on_kafka.send(shots)
    on_kafka.must_come_to(unbroken(SHOTS[:400]))
    sleeper.signal(signal.SIGCONT)
    on_kafka.send(SHOTS[400:])
    on_kafka.must_come_to(unbroken(SHOTS))
    eventually(lambda: serving(sleeper, other) == [1, 2])


@needs_apache
def test_a_transaction_that_hangs_times_out_and_is_made_again(on_kafka):
    news = [shot for shot in SHOTS if shot.stream == "news"]
    process = on_kafka.serve(*CLUSTERER, prepare=hanging_before_a_commit)
    on_kafka.send(news)
    eventually(lambda: "hanging" in process.stdout)

    # Readers see nothing that lies behind an open transaction, and nobody else is there to end this one.
    on_kafka.write("faces", on_kafka.topics.home("news"), [Record(b"news\0later", None)])
    eventually(lambda: b"news\0later" in [record.key for record in on_kafka.read("faces")], pause=0.3)
    assert on_kafka.updates() == {}

    process.signal(signal.SIGCONT)
    on_kafka.must_come_to(unbroken(news))
    assert metric(process, "castline_commit_failures_total") == 1
