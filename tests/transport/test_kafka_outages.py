"""A broker that goes away, and may come back with less than it had."""

from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from castline.transport.kafka import connection, sender
from castline_client import ApiError, Client
from tests.cli.command import eventually, fetch, lines_of
from tests.transport.broker import needs_apache
from tests.transport.channels import interleaved
from tests.transport.sites import has_logged, log_of, metric, status_of, unbroken

SHOTS = interleaved(150, avatars=False)
NEWS = [shot for shot in SHOTS if shot.stream == "news"]


def with_short_timeouts():
    connection.REQUEST_SECONDS, sender.ATTEMPT_SECONDS = 2, 3


def with_a_short_wait():
    sender.ATTEMPT_SECONDS, sender.SEND_SECONDS = 0.5, 1


def test_the_same_process_says_that_the_broker_is_away_and_goes_on_after(on_own_broker, broker):
    site = on_own_broker
    process = site.serve(prepare=with_a_short_wait)
    eventually(lambda: status_of(f"{process.url}/v1/shots", lines_of(SHOTS[:300]).encode()) == 200)
    broker.stop()
    assert status_of(f"{process.url}/v1/shots", lines_of(SHOTS[300:310]).encode()) == 503
    assert has_logged(process, "shots wait for Kafka")
    with Client(process.url) as client, pytest.raises(ApiError, match=r"was not stored: Kafka at .* does not answer"):
        client.cast("news").hide("p1")
    eventually(lambda: has_logged(process, "clustering waits"))
    assert status_of(f"{process.url}/healthz") == 200
    broker.start()
    eventually(lambda: status_of(f"{process.url}/v1/shots", lines_of(SHOTS[300:]).encode()) == 200)
    site.must_come_to(unbroken(SHOTS))
    eventually(lambda: metric(process, "castline_stream_last_shot_age_seconds", stream="news") > 0)
    process.stop()
    assert len([entry for entry in log_of(process) if entry["logger"].startswith("aiokafka")]) < 60


def test_four_sources_of_one_cast_wait_out_the_clients_timeout(on_own_broker, broker, shared):
    site, names = on_own_broker, ["dinner", "panel", "news", "studio"]
    sources = [shared / "videos" / f"{name}.mp4" for name in names]
    options = "--cast", "tv", "--realtime", "--port", 0, "--models", shared / "models"
    worker = site.run("worker", *sources, *options, prepare=with_short_timeouts)
    eventually(lambda: metric(worker, "castline_worker_shots_total") >= len(names))
    broker.stop()
    eventually(lambda: metric(worker, "castline_send_failures_total") >= 2 * len(names))
    assert (status_of(f"{worker.url}/healthz"), status_of(f"{worker.url}/readyz")) == (200, 503)
    assert has_logged(worker, "shots wait for Kafka")
    broker.start()
    process = site.serve()

    def reports():
        url = f"{process.url}/v1/casts/tv/report"
        streams = fetch(url)["streams"] if status_of(url) == 200 else []
        return len(streams) == len(names) and min(stream["watched"] for stream in streams) > 20 and streams

    assert [stream["gaps"] for stream in eventually(reports, seconds=120, pause=0.5)] == [[]] * len(names)
    assert metric(worker, "castline_worker_source_up") == len(names)
    assert status_of(f"{worker.url}/readyz") == 200

    broker.kill()
    eventually(lambda: "shots wait for Kafka" in httpx2.get(f"{worker.url}/readyz", trust_env=False).text)
    worker.stop()
    assert has_logged(worker, "stopped while shots waited")


@needs_apache
def test_after_a_broker_loses_a_write_the_loss_is_reported_and_new_shots_count(on_own_broker, broker):
    site = on_own_broker
    process = site.serve()
    site.post(process, NEWS[:40])
    [segment] = (broker.data / f"{site.topics['shots']}-{site.topics.home('news')}").glob("*.log")
    size = segment.stat().st_size
    site.post(process, NEWS[40:100])
    site.must_come_to(unbroken(NEWS[:100]))

    broker.kill()
    with segment.open("r+b") as file:
        file.truncate(size)
    with ThreadPoolExecutor(1) as thread:
        starting = thread.submit(broker.start)
        eventually(lambda: status_of(f"{process.url}/v1/shots", lines_of(NEWS[100:120]).encode()) == 200)
        starting.result()
    site.must_come_to(unbroken(NEWS[:120]))
    assert has_logged(process, "OutOfOrderSequenceNumber")
    assert has_logged(process, "Kafka has lost messages that it had taken")
    assert metric(process, "castline_lost_messages_total") >= 40


@needs_apache
def test_shots_that_expire_before_they_are_read_are_reported(on_kafka):
    process = on_kafka.serve("--role", "clusterer")
    on_kafka.send(NEWS[:20])
    on_kafka.must_come_to(unbroken(NEWS[:20]))
    process.stop()
    on_kafka.send(NEWS[20:60])
    place = TopicPartition(on_kafka.topics["shots"], on_kafka.topics.home("news"))
    on_kafka.administer(lambda admin: admin.delete_records({place: RecordsToDelete(before_offset=50)}))

    process = on_kafka.serve("--role", "clusterer")
    on_kafka.must_come_to(unbroken(NEWS[:20] + NEWS[50:60]))
    assert metric(process, "castline_lost_messages_total") == 30
    assert has_logged(process, "messages expired before they were read")
