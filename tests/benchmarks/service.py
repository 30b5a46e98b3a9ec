"""One clusterer behind Apache Kafka: its throughput beside the bare engine's, its latency, and its restart."""

import argparse
import asyncio
import json
import tempfile
import time
from contextlib import closing
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
from aiokafka import TopicPartition
from threadpoolctl import threadpool_limits

from castline.cast import Engine
from castline.simulator import Broadcast
from castline.transport.kafka import log
from castline.transport.kafka.state import StateLog
from tests.benchmarks import plots
from tests.benchmarks.stopwatch import engine_seconds
from tests.cli.command import eventually, serving
from tests.transport.broker import Apache
from tests.transport.sites import KafkaSite, metric

PARTITIONS = 4
WARM_SECONDS, LIVE_SECONDS = 120, 60


def clusterer(site):
    return serving("serve", "--role", "clusterer", *site.arguments)


def tracks_in(shots):
    return sum(len(shot.tracks) for shot in shots)


def until_handled(process, shots):
    eventually(lambda: metric(process, "castline_shots_total") >= shots, seconds=3600, pause=0.25)


def send(site, shots):
    for first in range(0, len(shots), 2000):
        site.send(shots[first : first + 2000])


def throughput(site):
    feeds = [list(islice(Broadcast(f"channel-{n}", seed=n, avatars=False), 1000)) for n in range(16)]
    shots = [shot for moment in zip(*feeds, strict=True) for shot in moment]
    send(site, shots)
    bare = sum(sum(engine_seconds(feed)) for feed in feeds[::2])  # Half before and half after, in case of drift.
    with clusterer(site) as process:
        until_handled(process, 1)
        tracks, started = tracks_in(shots) - metric(process, "castline_tracks_total"), time.monotonic()
        used = metric(process, "process_cpu_seconds_total")
        until_handled(process, len(shots))
        used = metric(process, "process_cpu_seconds_total") - used
        rate = tracks / (time.monotonic() - started)
    bare_rate = tracks_in(shots) / (bare + sum(sum(engine_seconds(feed)) for feed in feeds[1::2]))
    yield "tracks a second through the broker", f"{rate:,.0f}"
    yield "as a share of the bare engine's", f"{rate / bare_rate:.2f}"
    yield "the same, by processor time", f"{tracks / used / bare_rate:.2f}"


def latency(site, channels):
    def feed(number):
        broadcast = Broadcast(f"channel-{number}", seed=number, avatars=False)
        return takewhile(lambda shot: shot.end < WARM_SECONDS + LIVE_SECONDS, broadcast)

    live, warm = [], 0
    with clusterer(site) as process:
        for number in range(channels):
            shots = list(feed(number))
            site.send(early := [shot for shot in shots if shot.end < WARM_SECONDS])
            warm += len(early)
            live += [(shot.end, shot.stream, shot.to_json().encode()) for shot in shots[len(early) :]]
        until_handled(process, warm)
        tracks, used = metric(process, "castline_tracks_total"), metric(process, "process_cpu_seconds_total")
        delays = asyncio.run(in_real_time(site, sorted(live)))
        tracks = metric(process, "castline_tracks_total") - tracks
        used = metric(process, "process_cpu_seconds_total") - used
        megabytes = metric(process, "process_resident_memory_bytes") / 1e6
    median, p99 = 1000 * np.quantile(delays, [0.5, 0.99])
    yield f"{channels} channels: tracks a second", f"{tracks / LIVE_SECONDS:,.0f}"
    yield "from shot to update read, median / p99", f"{median:.0f} / {p99:.0f} ms"
    yield "cores / memory", f"{used / LIVE_SECONDS:.2f} / {megabytes:,.0f} MB"


async def in_real_time(site, shots):
    """Send each shot when it ends. Returns the seconds from then until its `watched` update was read."""
    topics, delays = site.topics, []
    async with site.connection.producer() as producer, site.connection.consumer() as consumer:
        consumer.assign([TopicPartition(topics["updates"], number) for number in range(topics.partitions)])
        await consumer.seek_to_end()
        origin = time.monotonic() - WARM_SECONDS

        async def produce():
            for end, cast, line in shots:
                await asyncio.sleep(origin + end - time.monotonic())
                await producer.send(topics["shots"], line, cast.encode(), topics.home(cast))

        async def consume():
            while len(delays) < len(shots):
                for record in await log.next_page(consumer):
                    if b'"type":"watched"' in record.value:
                        delays.append(time.monotonic() - origin - json.loads(record.value)["end"])

        await asyncio.gather(produce(), consume())
    return delays


def restart(site, people):
    """From the start of the process, imports included, to the commit of the cast's next shot."""
    engine, shots = Engine("news"), iter(Broadcast("news", seed=1, avatars=False, people=10**6, new_guests=1, cuts=3))
    while engine.headcount < people:
        engine.handle(next(shots))
    records = list(StateLog().changes(engine))
    site.write("state", site.topics.home("news"), records)
    site.send([next(shots)])
    started = time.monotonic()
    with clusterer(site) as process:
        until_handled(process, 1)
        seconds = time.monotonic() - started
        assert metric(process, "castline_people") > 0.99 * people
        megabytes = metric(process, "process_resident_memory_bytes") / 1e6
    yield f"restart of a cast of {people:,} people", f"{seconds:.1f} s"
    yield "its state / memory", f"{sum(len(record.value) for record in records) / 1e6:.0f} / {megabytes:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=500)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--only", choices=["throughput", "latency", "restart"])
    options = parser.parse_args()
    rows = []
    for measure, *arguments in [throughput], [latency, options.channels], [restart, options.people]:
        if options.only in (None, measure.__name__):
            with (
                threadpool_limits(1),
                tempfile.TemporaryDirectory() as folder,
                Apache(Path(folder) / "broker", quick=False) as broker,
                closing(KafkaSite(Path(folder), broker.hosts, PARTITIONS)) as site,
            ):
                rows += measure(site, *arguments)
    plots.table(["one clusterer", "measured"], rows)


if __name__ == "__main__":
    main()
