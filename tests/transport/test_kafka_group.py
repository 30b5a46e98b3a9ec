"""Several clusterers, and a broker that comes and goes."""

import signal
import time

import pytest

from castline.transport.kafka import member
from tests.cli.command import eventually
from tests.transport.broker import OWN_KAFKA
from tests.transport.channels import interleaved
from tests.transport.sites import log_of, metric, status_of, unbroken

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
    assert any("Fenced" in entry.get("reason", "") for entry in log_of(zombie))
    on_kafka.send(SHOTS[500:])
    on_kafka.must_come_to(unbroken(SHOTS))
    assert metric(heir, "castline_commit_failures_total") == 0


@pytest.mark.skipif(OWN_KAFKA, reason="restarts the broker")
def test_the_same_process_goes_on_after_a_broker_restart(on_kafka, broker):
    process = on_kafka.serve()
    on_kafka.post(process, SHOTS[:300])
    broker.stop()
    time.sleep(1)
    assert status_of(f"{process.url}/healthz") == 200
    broker.start()
    on_kafka.post(process, SHOTS[300:])
    on_kafka.must_come_to(unbroken(SHOTS))
    eventually(lambda: metric(process, "castline_stream_last_shot_age_seconds", stream="news") > 0)
    process.stop()
