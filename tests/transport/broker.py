"""Brokers on loopback: Apache Kafka once `scripts/fetch-kafka` has run, and otherwise a stand-in that needs no Java."""

import base64
import os
import signal
import socket
import subprocess
import uuid
from contextlib import suppress
from importlib.resources import files

import pytest
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from tests.cli.command import eventually
from tests.shared import ROOT

JARS = ROOT / ".kafka"
_CHOICE = os.environ.get("CASTLINE_TEST_KAFKA")
OWN_KAFKA = None if _CHOICE == "stand-in" else _CHOICE
"""The `HOST:PORT` of a cluster for the tests that can share one."""
HAS_APACHE = _CHOICE != "stand-in" and (JARS.is_dir() or bool(os.environ.get("CI")))

needs_apache = pytest.mark.skipif(not HAS_APACHE, reason="needs Apache Kafka; run scripts/fetch-kafka")


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def java(*arguments, quick=True):
    """`quick` leaves out the optimising compiler, which costs more than it gains in a short life."""
    tuning = ["-XX:TieredStopAtLevel=1"] * quick + ["-XX:+UseSerialGC", "-Xmx768m"]
    return ["java", *tuning, "-cp", f"{JARS}/*", *map(str, arguments)]


def librdkafka_admin(hosts):
    return AdminClient({"bootstrap.servers": hosts, "log_level": 0, "reconnect.backoff.max.ms": 200})


class Broker:
    def __init__(self, folder, port):
        self.folder, self.port, self.hosts = folder, port, f"127.0.0.1:{port}"
        folder.mkdir(parents=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def launch(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)

    def start(self):
        self.launch()
        self.until_serving()

    def until_serving(self):
        admin = librdkafka_admin(self.hosts)

        def serving():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-3000:]
            with suppress(KafkaException):
                return self.port in [broker.port for broker in admin.list_topics(timeout=1).brokers.values()]

        eventually(serving, seconds=180)

    def signal(self, number):
        self.process.send_signal(number)

    def stop(self):
        self.signal(signal.SIGTERM)
        self.process.wait()

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()


class StandIn(Broker):
    """noida-db. It never drops a dead member, times no transaction out, and compacts when it likes."""

    def __init__(self, folder):
        super().__init__(folder, *free_ports(1))
        self.command = [files("noida_db") / "noida-db", "start", "--only", "kafka", "--host", "127.0.0.1"]
        self.command += ["--kafka-port", str(self.port), "--data-dir", folder / "data"]


class Apache(Broker):
    """One KRaft node. By default it is a whole cluster, whose background jobs run often enough for a test to see."""

    def __init__(self, folder, settings=None, *, ports=None, cluster=None, quick=True):
        port, controller = ports or free_ports(2)
        super().__init__(folder, port)
        self.data = folder / "data"
        settings = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "listeners": f"PLAINTEXT://{self.hosts},CONTROLLER://127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "log.dirs": self.data,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
            "log.cleaner.backoff.ms": 500,
            "log.cleaner.dedupe.buffer.size": 2**23,
            "log.index.size.max.bytes": 2**18,
            "log.segment.delete.delay.ms": 0,
            "log.initial.task.delay.ms": 0,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 6000,
        } | (settings or {})
        properties = folder / "server.properties"
        properties.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        formatting = java("kafka.tools.StorageTool", "format", "-t", cluster or cluster_id(), "-c", properties)
        formatted = subprocess.run(formatting, capture_output=True, text=True)
        assert formatted.returncode == 0, formatted.stdout + formatted.stderr
        self.command = java("kafka.Kafka", properties, quick=quick)


def cluster_id():
    return "A" + base64.urlsafe_b64encode(uuid.uuid4().bytes).decode()[1:22]  # One that starts with - reads as a flag.


def new_broker(folder):
    return Apache(folder) if HAS_APACHE else StandIn(folder)
