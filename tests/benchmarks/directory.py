"""A large directory behind many live channels, and how often it alerts on the wrong person."""

import argparse
import asyncio
import csv
import json
import os
import tempfile
import time
from contextlib import closing
from itertools import takewhile
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from castline.archive import Archive
from castline.archive.database import unscoped
from castline.archive.directory.keeper import Keeper
from castline.clusterer import Clusterer
from castline.likeness.evidence import of_face
from castline.messages import Photo, parse_shot
from castline.messages.directory import EnrolIdentity
from castline.messages.letters import of_bulletin, of_instruction
from castline.messages.portraits import Portrait
from castline.settings import DAY, Settings
from castline.simulator import MODEL, Broadcast, true_person
from castline.simulator.director import Face
from castline.simulator.embedder import Embedder
from castline.simulator.seeds import seed_of
from castline_client import Client
from tests.archive.servers import Postgres
from tests.benchmarks import plots
from tests.cli.command import eventually
from tests.shared import SHARED
from tests.transport.broker import Apache
from tests.transport.sites import KafkaSite, metric
from tests.webhooks.receivers import Receiver

WARM_SECONDS, LIVE_SECONDS = 60, 180
NICENESS = 5
GUESTS, WATCHED_ON_AIR = 35, 0.5
"""A channel has so many guests. At most this share of a gallery are among them, and the rest never air."""


def shots_of(channel, seconds, start=0.0):
    broadcast = Broadcast(f"channel-{channel}", seed=channel, avatars=False, start=start)
    return list(takewhile(lambda shot: shot.end < start + seconds, broadcast))


def face_of(channel, person, quality=1.0):
    """From a scene that no channel shows."""
    embedder = Embedder(seed_of(channel, f"channel-{channel}"), seed_of(channel, person), 128)
    return embedder.embed_scene([Face(person, quality, 0.5, 0.5)], [1])[0].tolist()


def enrolment(name, embedding, model=MODEL):
    photos = [Photo(id=f"photo-{name}", embedding=embedding, quality=1)]
    return EnrolIdentity(id=name, by="benchmark", at=0, name=name, model=model, photos=photos, watch=True, force=True)


def gallery(size, channels):
    guests = [(channel, f"guest-{guest}") for guest in range(GUESTS) for channel in range(channels)]
    airing = guests[: round(size * WATCHED_ON_AIR)]
    absent = [(channels + number, "absent") for number in range(size - len(airing))]
    return [enrolment(f"channel-{channel} {person}", face_of(channel, person)) for channel, person in airing + absent]


def past_portraits(count):
    for number in range(count):
        row = (5 * of_face(face_of(10**6 + number, "guest", 0.8), 0.8)).astype(np.float32)
        said = {"cast": f"past-{number % 500}", "number": number + 1, "seq": 0, "person": f"p{number}"}
        yield Portrait(model=MODEL, evidence=row.tobytes(), width=len(row), **said)


def drain(keeper):
    while keeper.turn().has_more:
        pass


def fill(database, options):
    with closing(Archive(database=database)) as archive:
        archive.upgrade()
        letters = [each for entry in gallery(options.enrolled, options.channels) for each in of_instruction(entry)]
        letters += map(of_bulletin, past_portraits(options.identities - options.enrolled))
        keeper = Keeper(archive)
        for first in range(0, len(letters), 5000):
            archive.apply([], letters=(some := letters[first : first + 5000]))
            started = time.monotonic()
            drain(keeper)
        return len(some) / (time.monotonic() - started)


async def play(site, shots, directory):
    """Send each shot when it ends. Returns the directory's lag, as seen each second."""
    lags = []

    async def watch_the_lag():
        while True:
            lags.append(await asyncio.to_thread(metric, directory, "castline_directory_lag_seconds"))
            await asyncio.sleep(1)

    async with site.connection.producer() as producer:
        watching = asyncio.create_task(watch_the_lag())
        for end, cast, line in shots:
            await asyncio.sleep(end - time.time())
            await producer.send(site.topics["shots"], line, cast.encode(), site.topics.home(cast))
        watching.cancel()
    return lags


def live(options):
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(durable=True) as server,
        Apache(Path(folder) / "broker", quick=False) as broker,
        closing(KafkaSite(Path(folder), broker.hosts, options.partitions)) as site,
        Receiver() as receiver,
    ):
        database = "--database", server.new_database()
        yield "portraits a second from a backlog, at full size", f"{fill(database[1], options):,.0f}"
        (webhooks := Path(folder) / "webhooks.toml").write_text(receiver.table())
        started = time.monotonic()
        directory = site.serve("--role", "directory", "--webhooks", webhooks, *database)
        yield "start of the directory", f"{time.monotonic() - started:.0f} s"
        roles = {"directory": directory} | {
            role: site.serve("--role", role, *database) for role in ("archiver", "clusterer")
        }
        for role in "archiver", "clusterer":  # Their batches grow to make do, and in production it has its own core.
            for thread in Path(f"/proc/{roles[role].pid}/task").glob("*"):
                os.setpriority(os.PRIO_PROCESS, int(thread.name), NICENESS)

        # The channels come up one by one, or all would show their first faces in the same second.
        begins, shots = time.time() + 10 + options.channels / 25, []
        for channel in range(options.channels):
            delay = WARM_SECONDS / 2 * channel / options.channels
            own = shots_of(channel, WARM_SECONDS + LIVE_SECONDS - delay, begins + delay)
            shots += [(shot.end, shot.stream, shot.to_json().encode()) for shot in own]
        warm = begins + WARM_SECONDS
        asyncio.run(play(site, sorted(each for each in shots if each[0] < warm), directory))
        before = {role: metric(process, "process_cpu_seconds_total") for role, process in roles.items()}
        lags = asyncio.run(play(site, sorted(each for each in shots if each[0] >= warm), directory))
        cores = [(metric(roles[role], "process_cpu_seconds_total") - before[role]) / LIVE_SECONDS for role in roles]
        eventually(lambda: metric(roles["clusterer"], "castline_shots_total") == len(shots), seconds=600, pause=1)
        time.sleep(10)

        yield "identities at the end", f"{metric(directory, 'castline_directory_identities'):,.0f}"
        yield "cores of the directory / archiver / clusterer", " / ".join(f"{each:.2f}" for each in cores)
        yield "memory of the directory", f"{metric(directory, 'process_resident_memory_bytes') / 1e6:,.0f} MB"
        yield "longest wait of a letter for the directory", f"{max(lags):.2f} s"
        yield from delays(shots, [each for each in receiver.requests if each.event["data"]["start"] >= warm])
        yield from answers(site.serve("--role", "gateway", *database))


def delays(shots, requests):
    def end_of_first_shot(alert):
        return min(end for end, cast, _ in shots if cast == alert["stream"] and end > alert["start"] + 0.01)

    yield "alerts", f"{len(requests):,}"
    for text, moment in ("its latest shot", lambda alert: alert["end"]), ("the visit's first shot", end_of_first_shot):
        seconds = np.array([each.at - moment(each.event["data"]) for each in requests])
        (median, p99), timely = np.quantile(seconds, [0.5, 0.99]), np.mean(seconds <= 2)
        yield f"from {text} to the webhook: median / p99 / within 2 s", f"{median:.2f} s / {p99:.2f} s / {timely:.0%}"


def answers(gateway):
    with Client(gateway.url) as client:
        questions = {
            "a page of everyone": lambda: client._http.get("/v1/identities", limit=48),
            "the unread alerts": lambda: client.directory().alerts(unread=True, limit=12),
            "a search": lambda: client.directory().search(face_of(0, "guest-0")),
        }
        for text, ask in questions.items():
            moments = [time.monotonic(), *((ask(), time.monotonic())[1] for _ in range(10))]
            first, *later = 1000 * np.diff(moments)
            yield f"a gateway: {text}, first time / median", f"{first:,.0f} / {np.median(later):,.0f} ms"


def alerts_on(shots, galleries, truth):
    """For each gallery: how many alerts it raises, the false ones, and the share of its people on air who get one."""
    shots, clusterer = sorted(shots, key=lambda shot: shot.end), Clusterer(Settings())
    batches = [clusterer.handle(shots[first : first + 200]) for first in range(0, len(shots), 200)]
    aired = {(shot.stream, truth(shot.stream, track.id)) for shot in shots for track in shot.tracks}
    for entries in galleries:
        with closing(Archive()) as archive:
            keeper, raised = Keeper(archive), {}
            archive.apply([], letters=[each for entry in entries for each in of_instruction(entry)])
            for batch in batches:
                archive.apply(batch.updates, batch.faces, letters=batch.letters)
                drain(keeper)
                with archive.looking() as session:  # As each was first raised, since that is what a webhook got.
                    query = """SELECT alerts.key, streams.name, track, names.name
                        FROM alerts, streams, identities, names WHERE alerts.key > :last
                        AND streams.key = stream AND identities.id = identity AND names.key = identities.name"""
                    raised |= {key: rest for key, *rest in session.rows(query, last=max(raised, default=0))}
        right = [(stream, name) for stream, track, name in raised.values() if truth(stream, unscoped(track)) == name]
        names = {entry.name for entry in entries}
        yield len(entries), len(raised), len(raised) - len(right), len(set(right)) / sum(n in names for _, n in aired)


def false_alerts(options):
    def rows(source, shots, galleries, truth):
        days = sum(shot.end - shot.start for shot in shots) / DAY
        for size, alerts, false, found in alerts_on(shots, galleries, truth):
            yield source, f"{days:.1f}", f"{size:,}", f"{alerts:,}", false, f"{false / days:.1f}", f"{found:.2f}"

    shots = [shot for channel in range(48) for shot in shots_of(channel, options.days * DAY / 48)]
    galleries = [gallery(size, 48) for size in (100, 10_000)]
    yield from rows("simulated", shots, galleries, lambda stream, track: f"{stream} {true_person(track)}")

    folder = SHARED / "network"
    labels = dict(csv.reader((folder / "truth.csv").read_text().splitlines()))
    people = map(json.loads, (folder / "gallery.jsonl").read_text().splitlines())
    entries = [enrolment(each["name"], each["embedding"], each["model"]) for each in people]
    shots = list(map(parse_shot, (folder / "shots.jsonl").read_text().splitlines()))
    yield from rows("`network`", shots, [entries[:: len(entries) // 100], entries], lambda _, track: labels.get(track))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=500)
    parser.add_argument("--partitions", type=int, default=1)
    parser.add_argument("--identities", type=int, default=100_000)
    parser.add_argument("--enrolled", type=int, default=10_000)
    parser.add_argument("--days", type=float, default=1, help="Of simulated channels, for the false alerts.")
    parser.add_argument("--only", choices=["live", "false_alerts"])
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.only != "false_alerts":
            plots.table([f"{options.channels} channels", "measured"], list(live(options)))
        if options.only != "live":
            header = "faces", "channel-days", "enrolled", "alerts", "false", "false a channel-day", "found"
            plots.table(header, list(false_alerts(options)))


if __name__ == "__main__":
    main()
