"""Seeded faults under load, on three Apache Kafka brokers. It fails unless the updates equal an unbroken run's."""

import argparse
import asyncio
import logging
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException
from itertools import islice
from pathlib import Path
from urllib.request import urlopen

from aiokafka.errors import KafkaError
from confluent_kafka import KafkaException

from castline.archive import Archive
from castline.messages import parse_update
from castline.simulator import Broadcast
from tests.benchmarks import plots
from tests.cli.command import eventually, fetch, lines_of
from tests.transport.broker import Apache, cluster_id, free_ports, librdkafka_admin
from tests.transport.sites import KafkaSite, status_of, unbroken

PARTITIONS, CASTS, SHOTS_A_POST = 4, 8, 2
ROLES = {"clusterer": 0.45, "gateway": 0.3, "leader": 0.25}
LONGEST_PAUSE = 22
"""Past a member's session and a request's timeout."""


def three_brokers(folder):
    ports, cluster = free_ports(6), cluster_id()
    settings = {
        "controller.quorum.voters": ",".join(f"{node}@127.0.0.1:{ports[3 + node]}" for node in range(3)),
        "offsets.topic.num.partitions": 3,
        "offsets.topic.replication.factor": 3,
        "transaction.state.log.num.partitions": 3,
        "transaction.state.log.replication.factor": 3,
        "transaction.state.log.min.isr": 2,
        "min.insync.replicas": 2,
        "replica.lag.time.max.ms": 10_000,
    }
    return [
        Apache(folder / f"broker-{node}", settings | {"node.id": node}, ports=ports[node::3], cluster=cluster)
        for node in range(3)
    ]


class Pod:
    """A process that comes back on the same port."""

    def __init__(self, site, role, member=None):
        [port] = free_ports(1)
        self.url, self._start = (
            f"http://127.0.0.1:{port}",
            lambda: site.start("--role", role, "--port", port, member=member),
        )
        self.launch()

    def launch(self):
        self.process = self._start()
        self.signal, self.kill = self.process.signal, self.process.kill


class Load(threading.Thread):
    """One cast's producer. Whatever is not acknowledged, it sends again through the other gateway."""

    def __init__(self, number, gateways, pause):
        super().__init__(daemon=True)
        self._shots = iter(Broadcast(f"channel-{number}", seed=number, avatars=False))
        self._gateways, self._turn, self._pause = gateways, number, pause
        self.acknowledged, self.done = [], threading.Event()

    def run(self):
        while not self.done.wait(self._pause):
            shots = list(islice(self._shots, SHOTS_A_POST))
            while not self._post(shots):
                self._turn += 1
                time.sleep(0.2)
            self.acknowledged += shots

    def _post(self, shots):
        url = f"{self._gateways[self._turn % len(self._gateways)].url}/v1/shots"
        with suppress(OSError, HTTPException), urlopen(url, lines_of(shots).encode(), timeout=5):
            return True


class Saboteur:
    """Faults overlap, but only one broker is out at a time, and each fault waits until work is being committed."""

    def __init__(self, site, brokers, pods, seed):
        self._site, self._brokers, self._pods, self._chance = site, brokers, pods, random.Random(seed)
        self._admin = librdkafka_admin(site.connection.hosts)
        self._repairs = {}
        self.done = Counter()

    def strike(self):
        chance = self._chance
        [role] = chance.choices(list(ROLES), list(ROLES.values()))
        kind, which, share, delay = (
            chance.choice(["killed", "paused"]),
            chance.randrange(60),
            chance.random(),
            chance.random(),
        )
        victim = self._leader(which) if role == "leader" else self._pods[role][which % len(self._pods[role])]
        self._until_repaired(victim)
        committed = self._committed()
        eventually(lambda: self._committed() > committed, seconds=300, pause=0.2)
        time.sleep(delay)
        assert role == "leader" or victim.process.running, victim.process.stderr[-3000:]
        if kind == "killed":
            victim.kill()
            self._repairs[victim] = threading.Timer(2 * share, victim.launch)
        else:
            victim.signal(signal.SIGSTOP)
            self._repairs[victim] = threading.Timer(LONGEST_PAUSE * share**2, victim.signal, [signal.SIGCONT])
        self._repairs[victim].start()
        self.done[role, kind] += 1

    def finish(self):
        self._until_repaired(*self._repairs)

    def _until_repaired(self, *victims):
        for victim in victims:
            if victim in self._repairs:
                self._repairs[victim].join()

    def _leader(self, which):
        """That of one of Castline's partitions, once every partition has all its copies in step."""
        self._until_repaired(*self._brokers)

        def leaders():
            with suppress(KafkaException):
                topics = self._admin.list_topics(timeout=2).topics
                partitions = [each for name in sorted(topics) for each in topics[name].partitions.values()]
                return all(len(each.isrs) == 3 for each in partitions) and [each.leader for each in partitions]

        for broker in self._brokers:
            broker.until_serving()
        found = eventually(leaders, seconds=300, pause=0.5)
        return self._brokers[found[which % len(found)]]

    def _committed(self):
        async def offsets():
            with suppress(KafkaError, OSError):
                async with asyncio.timeout(2), self._site.connection.admin() as admin:
                    return await admin.list_consumer_group_offsets(self._site.topics.group)

        return sum(each.offset for each in eventually(lambda: asyncio.run(offsets()), 300, pause=0.2).values())


def figures(people):
    return [(person["id"], person["screen_time"], person["appearances"]) for person in people]


def check(site, pods, shots):
    expected = unbroken(shots)
    count = sum(map(len, expected.values()))
    eventually(lambda: sum(map(len, site.updates().values())) >= count, seconds=600, pause=2)
    site.must_come_to(expected)
    assert site.read("dead-letters") == []
    archive = Archive()
    archive.apply([parse_update(line) for lines in expected.values() for line in lines])
    for pod in *pods["gateway"], *pods["clusterer"]:
        eventually(lambda pod=pod: status_of(f"{pod.url}/readyz") == status_of(f"{pod.url}/healthz") == 200, 300)
    for gateway in pods["gateway"]:
        for cast, lines in expected.items():
            url = f"{gateway.url}/v1/casts/{cast}/people?limit=5000"
            eventually(lambda url=url, lines=lines: fetch(url)["seq"] == len(lines))
            assert figures(fetch(url)["people"]) == figures(archive.people(cast).model_dump()["people"])
    return count


def soak(folder, options):
    with ExitStack() as running:
        brokers = three_brokers(folder)
        for broker in brokers:
            broker.launch()
            running.callback(broker.kill)
        for broker in brokers:
            broker.until_serving()
        eventually(lambda: len(librdkafka_admin(brokers[0].hosts).list_topics(timeout=5).brokers) == 3)
        hosts = ",".join(broker.hosts for broker in brokers)
        site = running.enter_context(closing(KafkaSite(folder, hosts, PARTITIONS, replication=3)))
        pods = {
            "clusterer": [Pod(site, "clusterer", member) for member in ("first", "second", None)],
            "gateway": [Pod(site, "gateway") for _ in range(2)],
        }
        loads = [Load(number, pods["gateway"], CASTS * SHOTS_A_POST / options.rate) for number in range(CASTS)]
        for load in loads:
            load.start()
        saboteur, started = Saboteur(site, brokers, pods, options.seed), time.monotonic()
        running.callback(saboteur.finish)
        for number in range(options.faults):
            saboteur.strike()
            print(f"\r{number + 1} faults", end="", flush=True)
        saboteur.finish()
        for load in loads:
            load.done.set()
            load.join()
        minutes = (time.monotonic() - started) / 60
        updates = check(site, pods, shots := [shot for load in loads for shot in load.acknowledged])
    print("\n")
    yield from ((f"a {role} {kind}", count) for (role, kind), count in sorted(saboteur.done.items()))
    yield "minutes", f"{minutes:.0f}"
    yield "shots acknowledged", f"{len(shots):,}"
    yield "updates, all equal to an unbroken run's", f"{updates:,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=float, default=40, help="shots a second")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the logs")
    options = parser.parse_args()
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # That a broker is away is no news here.
    with tempfile.TemporaryDirectory() as folder:
        plots.table(["soak", "measured"], list(soak(options.keep or Path(folder), options)))


if __name__ == "__main__":
    main()
