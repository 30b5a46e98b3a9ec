"""The archive on both databases: its start and answers at two sizes, its fold beside a clusterer, and its growth."""

import argparse
import multiprocessing
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice, takewhile
from pathlib import Path

import httpx2
import numpy as np
import psycopg
from prometheus_client import REGISTRY
from threadpoolctl import threadpool_limits

from castline.archive import Archive, Retention
from castline.archive.queries import reports
from castline.archive.reports import counted, report
from castline.clusterer import Clusterer
from castline.gateway.requests import EraseRequest, corrections_for
from castline.messages.airtime import AirtimeQuery
from castline.messages.api import Selection
from castline.runtime.keeping import chores
from castline.settings import DAY, Settings
from castline.simulator import Broadcast
from tests.archive.servers import Postgres
from tests.benchmarks import month, plots, year
from tests.cli.command import eventually, serving
from tests.gateway.parts import Clock, Script
from tests.transport.sites import status_of

END = year.END / 1000
A_DAY = f"start={END - 10 * DAY + 1234}&end={END - 9 * DAY + 1234}"
ROUTES = {
    "a page of people": "people",
    "a person's appearances": "people/p1/appearances",
    "one day's report": f"report?{A_DAY}",
    "a year's airtime by person": f"report?start={END - 364 * DAY + 1234}&end={END - 1234}",
}
BY_PARTY = {"by": ["attribute:party"], "start": END - 30 * DAY + 1234, "end": END - 1234, "zone": "Europe/Paris"}
AIRTIME = {
    "by party": {},
    "by party, without stills": {"stills": False},
    "by party and day": {"by": ["attribute:party", "day"]},
    "by party, without adverts": {"adverts": False},
    "by party and programme, without adverts": {"by": ["attribute:party", "programme"], "adverts": False},
    "by party, with a least confidence": {"min_confidence": 0.01},
}


class Site:
    def __init__(self, folder, server):
        self.data, self.database = Path(tempfile.mkdtemp(dir=folder)), server and server.new_database()
        self.options = ["--data", self.data, *["--database", self.database] * bool(server)]

    def open(self, clock=time.time, retention=None):
        archive = Archive(
            clock, retention, database=self.database or self.data / "archive.db", media=self.data / "media"
        )
        archive.upgrade()
        return closing(archive)

    def start_to_ready(self):
        began = time.monotonic()
        with serving("serve", *self.options) as process:
            eventually(lambda: status_of(f"{process.url}/readyz") == 200, pause=0.01)
            return time.monotonic() - began


def answers(sites):
    """The sizes take turns, so that the machine's drift falls on all alike."""
    starts = np.median([[site.start_to_ready() for site in sites] for _ in range(5)], axis=0)
    yield "start to ready, over an empty archive's", *(f"{each:.2f} s, {each / starts[0]:.2f}" for each in starts[1:])
    with ExitStack() as stack:
        urls = [stack.enter_context(serving("serve", *site.options)).url for site in sites[1:]]
        client = stack.enter_context(httpx2.Client(timeout=120, trust_env=False))
        for name, route in ROUTES.items():
            times = [
                [client.get(f"{url}/v1/casts/year/{route}").raise_for_status().elapsed for url in urls]
                for _ in range(15)
            ]
            yield name, *(f"{1000 * each.total_seconds():.0f} ms" for each in np.median(np.array(times), axis=0))


def keep_reporting(site, done):
    with site.open() as archive:
        while not done.is_set():
            with archive.reading("year") as reading:
                reports.report(reading, Selection(start=END - 364 * DAY))


def fold(site):
    """A clusterer's batches of 500 shots go into the large archive: beside reports and an erasure, and then alone."""
    feeds = [islice(Broadcast(f"channel-{n}", seed=n), 600) for n in range(16)]
    shots = [shot for moment in zip(*feeds, strict=True) for shot in moment]
    clusterer, began = Clusterer(Settings()), time.process_time()
    batches = [clusterer.handle(shots[first : first + 500]) for first in range(0, len(shots), 500)]
    bare = sum(batch.tracks for batch in batches) / (time.process_time() - began)

    def rate(share):
        began = time.monotonic()
        for batch in share:
            archive.apply(batch.updates)
            archive.apply([], batch.faces)
        return sum(batch.tracks for batch in share) / (time.monotonic() - began)

    done = multiprocessing.Event()
    reporter = multiprocessing.Process(target=keep_reporting, args=(site, done))
    reporter.start()
    with site.open() as archive, chores(archive):
        with archive.reading("year") as reading:
            erasures = corrections_for(reading, EraseRequest(action="erase", person="p2"), "benchmark")
        script = Script("year").watch(0, 0)
        began = time.monotonic()
        for erasure in erasures:
            script.erase(erasure.person, erasure.tracks)
            script.updates = [update for update in script.updates if update.seq > 2]
            script.play(archive)
        erased = time.monotonic() - began
        beside = rate(batches[: len(batches) // 2])
        done.set()
        reporter.join()
    with site.open() as archive:
        alone = rate(batches[len(batches) // 2 :])
    yield "the bare engine, tracks a second", f"{bare:,.0f}"
    yield "the fold, over that", f"{alone / bare:.2f}"
    yield "the same beside reports and an erasure's chores", f"{beside / bare:.2f}"
    yield "folding the erasure of a lead", f"{sum(len(each.tracks) for each in erasures):,} tracks in {erased:.1f} s"


def airtime(site, channels):
    """A month's reports. The last reads every appearance, so the ratios say what the totals save."""
    with site.open() as archive:
        count, times = month.fill(archive, channels), {}
        for name, asked in AIRTIME.items():
            began = time.monotonic()
            with archive.network() as network:
                report(network, AirtimeQuery(**BY_PARTY | asked))
            recount = times[name] = time.monotonic() - began
        yield "appearances", f"{count:,}"
        yield from ((name, f"{took:.1f} s, {took / recount:.2f} of a recount") for name, took in times.items())
        began = time.monotonic()
        listed = sum(1 for _ in islice(counted(archive, None, AirtimeQuery()), 100_000))
        yield "appearances exported a second", f"{listed / (time.monotonic() - began):,.0f}"
        tracemalloc.start()
        with archive.network() as network:
            report(network, AirtimeQuery(**BY_PARTY))
        yield "most memory for the report by party", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        tracemalloc.stop()


def days(site, count=90, shots_a_day=600):
    """Ten minutes of one channel a day, under retention of 10, 20 and 30 days."""
    clock, clusterer, sizes = Clock(), Clusterer(Settings()), {}
    shots = iter(Broadcast("news", seed=1, avatars=False))
    batches = [clusterer.handle(list(islice(shots, shots_a_day))) for _ in range(count)]
    with site.open(clock, Retention(face_days=10, log_days=20, record_days=30)) as archive:
        for day, batch in enumerate(batches, 1):
            clock.now += DAY
            archive.apply(batch.updates, batch.faces)
            while archive.age() | archive.finish_erasures():
                pass
            with archive.reading("news") as reading:
                reports.report(reading, Selection(start=0))
            if site.database:
                vacuum(site)
            sizes[day] = REGISTRY.get_sample_value("process_resident_memory_bytes"), sum(table_sizes(archive).values())
    return [
        (f"{name} at day 45 / 90", " / ".join(f"{sizes[day][at] / 1e6:.0f}" for day in (45, 90)) + " MB")
        for at, name in enumerate(["memory", "database"])
    ]


def vacuum(site):
    """As autovacuum would have, in a day."""
    with psycopg.connect(site.database, autocommit=True) as connection:
        connection.execute("VACUUM")


def table_sizes(archive):
    with archive._database.reading() as session:
        if session.is_sqlite:
            return dict(
                session.rows("SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1")
            )
        return dict(session.rows("SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"))


def sizes(site, hours=6):
    """A simulated channel, folded a minute at a time."""
    clusterer = Clusterer(Settings())
    shots = takewhile(lambda shot: shot.end < 3600 * hours, Broadcast("news", seed=1, avatars=False))
    with site.open() as archive:
        empty, tracks = table_sizes(archive), 0
        while (batch := clusterer.handle(list(islice(shots, 30)))).updates:
            archive.apply(batch.updates, batch.faces)
            tracks += batch.tracks
        grown = {table: (size - empty[table]) * 24 / hours for table, size in table_sizes(archive).items()}
    kinds = {"faces, less their pictures": grown.pop("faces") + grown.pop("vectors"), "the log": grown.pop("updates")}
    yield "tracks a channel-day", f"{tracks * 24 / hours:,.0f}"
    yield from ((f"{kind}, a channel-day", f"{size / 1e6:.0f} MB") for kind, size in kinds.items())
    yield "the record, a channel-day", f"{sum(grown.values()) / 1e6:.0f} MB"


def measure(folder, server, options):
    name = "PostgreSQL" if server else "SQLite"
    if "size" in options.only:
        sites = [Site(folder, server) for _ in range(3)]
        for site, count in zip(sites[1:], (options.appearances // 10, options.appearances), strict=True):
            with site.open() as archive:
                year.fill(archive, count)
        plots.table([name, f"{options.appearances // 10:,}", f"{options.appearances:,}"], list(answers(sites)))
        plots.table([name, "measured"], list(fold(sites[2])))
    if "airtime" in options.only:
        title = f"{name}, a month of {options.channels} channels"
        plots.table([title, "measured"], list(airtime(Site(folder, server), options.channels)))
    if "growth" in options.only:
        # In a new process, since growth could hide in memory that the larger archives have freed.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            grown = fresh.submit(days, Site(folder, server)).result()
        plots.table([name, "measured"], [*grown, *sizes(Site(folder, server))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--appearances", type=int, default=10_000_000)
    parser.add_argument("--channels", type=int, default=100)
    parser.add_argument("--databases", nargs="+", default=["sqlite", "postgresql"])
    parser.add_argument("--only", nargs="+", default=["size", "airtime", "growth"])
    options = parser.parse_args()
    for database in options.databases:
        with ExitStack() as stack, threadpool_limits(1):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            settings = "shared_buffers=1GB", "max_wal_size=8GB", "maintenance_work_mem=1GB"
            measure(
                folder, database == "postgresql" and stack.enter_context(Postgres(*settings, durable=True)), options
            )


if __name__ == "__main__":
    main()
