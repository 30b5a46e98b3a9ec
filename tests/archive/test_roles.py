"""An archiver and gateways as real processes, on Kafka, PostgreSQL and S3."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import unquote

import psycopg
import pytest

from castline.archive import Archive
from castline.archive.queries import airtime, reports
from castline.clusterer import Clusterer
from castline.messages.api import Range, Selection
from castline.settings import Settings
from castline.transport.kafka.log import Record
from castline_client import ApiError, Client
from tests.archive.servers import Postgres, Seaweed, postgres_program
from tests.cli.command import eventually, fetch
from tests.transport.broker import needs_apache
from tests.transport.channels import CASTS, interleaved
from tests.transport.sites import KafkaSite, has_logged, metric, status_of, unbroken

SHOTS = interleaved(150, captions=0.3)
NEWS = [shot for shot in SHOTS if shot.stream == "news"]
ARCHIVER, GATEWAY = ("--role", "archiver"), ("--role", "gateway")
ARCHIVES_OWN = {"on_air", "on_air_since", "version", "identity"}


def contents(archive):
    """All that an archive answers, but for what depends on the clock and what a directory adds."""
    found = {}
    for cast in archive.heads():
        with archive.reading(cast) as reading:
            asked = Selection(unlisted=True), Selection(start=30, end=4000)
            whole, part = (reports.report(reading, selection) for selection in asked)
            seen = [airtime.appearances(reading, each.id, Range(), 0, 5000).appearances for each in whole.people]
        people = [each.model_dump(exclude=ARCHIVES_OWN) for each in (*whole.people, *part.people)]
        pictures = [archive.thumbnail(cast, unquote(each.thumbnail.partition("=")[2])) for own in seen for each in own]
        found[cast] = people, whole.streams, seen, pictures, list(archive.log(cast))
    return found


def must_hold(shots, database, media=None):
    batch, expected = Clusterer(Settings()).handle(shots), Archive()
    expected.apply(batch.updates, batch.faces)
    with closing(Archive(database=database, media=media)) as archive:

        def has_all():
            if archive.is_current() and archive.heads() == expected.heads():
                with archive.reading(shots[0].stream) as reading:
                    return reading.column("SELECT count(*) FROM faces") == [len(batch.faces)]
            return False

        eventually(has_all)
        assert contents(archive) == contents(expected)


def test_twenty_kills_of_the_archiver_and_a_crash_of_the_database_change_nothing(on_kafka, tmp_path):
    on_kafka.serve("--role", "clusterer")
    chance, sent = random.Random(2), 0

    def send_some():
        nonlocal sent
        for _ in range(4):
            on_kafka.send(SHOTS[sent : (sent := sent + 7)])

    with Postgres() as server, ThreadPoolExecutor(1) as producer:
        options = *ARCHIVER, "--database", (database := server.new_database()), "--media", tmp_path / "media"
        for kill in range(20):
            archiver = on_kafka.start(*options)
            if kill % 5:  # The others die as they start, the first while it makes the tables.
                eventually(lambda archiver=archiver: status_of(f"{archiver.url}/readyz") == 200)
            sending = producer.submit(send_some)
            if kill == 11:
                server.stop()
                sending.result()
                eventually(lambda archiver=archiver: status_of(f"{archiver.url}/readyz") == 503)
                server.start()
                eventually(lambda archiver=archiver: status_of(f"{archiver.url}/readyz") == 200)
            time.sleep(chance.uniform(0.05, 0.5))
            archiver.kill()
            sending.result()
        on_kafka.send(SHOTS[sent:])
        on_kafka.serve(*options)
        must_hold(SHOTS, database, tmp_path / "media")


def test_archivers_share_the_partitions_and_two_on_one_do_no_harm(on_kafka, postgres):
    options = *ARCHIVER, "--database", (database := postgres.new_database()), "--replicas", 2
    for archiver in [on_kafka.start(*options, "--replica", replica) for replica in (0, 1, 1)]:
        eventually(lambda archiver=archiver: status_of(f"{archiver.url}/readyz") == 200)
    on_kafka.serve("--role", "clusterer")
    for first in range(0, 300, 30):
        on_kafka.send(SHOTS[first : first + 30])
    must_hold(SHOTS[:300], database)


def test_gateways_that_may_only_read_correct_and_erase_through_s3(on_kafka, postgres, tmp_path, monkeypatch):
    with Seaweed(tmp_path / "s3") as s3:
        database, media = postgres.new_database(), ("--media", "s3://castline/site")
        on_kafka.serve("--role", "clusterer")
        on_kafka.serve(*ARCHIVER, "--database", database, *media, **s3.variables)
        with psycopg.connect(database, autocommit=True) as connection:
            connection.execute("CREATE ROLE gateway LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO gateway")
        reader = "--database", database.replace("postgres@", "gateway@"), *media
        one, other = (on_kafka.serve(*GATEWAY, *reader, **s3.variables) for _ in range(2))
        for name, value in s3.variables.items():
            monkeypatch.setenv(name, value)

        with Client(one.url) as first, Client(other.url) as second:
            first.send(NEWS)
            must_hold(NEWS, database, "s3://castline/site")
            here, there = first.cast("news"), second.cast("news")
            lead, updates = here.people().people[0], there.updates()
            split = here.split(lead.id, [here.appearances(lead.id)[-1].id])
            assert next(updates).correction == split.id
            assert there.person(split.others[0]).thumbnail
            there.undo(split.id)
            assert here.person(lead.id).screen_time == lead.screen_time

            jpeg = fetch(other.url + lead.thumbnail)
            bucket = s3.bucket("site")

            def is_in_the_bucket():
                return any(jpeg in bytes(bucket.get(each["path"]).bytes()) for each in bucket.list().collect())

            assert is_in_the_bucket()
            there.erase(lead.id)
            assert (status_of(one.url + lead.thumbnail), is_in_the_bucket()) == (404, False)


def test_while_the_database_is_away_shots_are_taken_and_the_gateway_says_so(on_kafka):
    with Postgres() as server:
        process = on_kafka.serve("--database", database := server.new_database())
        with Client(process.url) as client:
            client.send(NEWS[:50])
            must_hold(NEWS[:50], database)
            server.stop()
            assert client.send(NEWS[50:]).accepted == len(NEWS) - 50
            with pytest.raises(ApiError, match=r"the database postgresql://.* cannot be used"):
                client.casts()
            eventually(lambda: not metric(process, "castline_gateway_archive_up"))
            assert [status_of(f"{process.url}/{probe}") for probe in ("healthz", "readyz")] == [200, 200]
            on_kafka.must_come_to(unbroken(NEWS))
            server.start()
            must_hold(NEWS, database)
            assert client.casts()[0].seq == len(unbroken(NEWS)["news"])
        assert has_logged(process, "the archive cannot be read")


def test_a_gateway_is_ready_once_an_archiver_has_read_the_topics_that_were_there(on_kafka, postgres):
    before = on_kafka.serve()
    on_kafka.post(before, SHOTS[:200])
    on_kafka.must_come_to(unbroken(SHOTS[:200]))
    gateway = on_kafka.start(*GATEWAY, "--database", database := postgres.new_database())
    eventually(lambda: has_logged(gateway, "start an archiver"))
    assert status_of(f"{gateway.url}/readyz") == 503
    on_kafka.start(*ARCHIVER, "--database", database)
    eventually(lambda: status_of(f"{gateway.url}/readyz") == 200)
    for cast in CASTS:
        assert fetch(f"{gateway.url}/v1/casts/{cast}/report.csv") == fetch(f"{before.url}/v1/casts/{cast}/report.csv")
    printed = on_kafka.run("events", "--database", database, "--cast", "news")
    assert (printed.wait(), printed.stdout.splitlines()) == (0, unbroken(SHOTS[:200])["news"])


def test_the_runbooks_dump_of_a_live_database_restores_and_catches_up(on_kafka, postgres, tmp_path):
    lost, restored, media = postgres.new_database(), postgres.new_database(), tmp_path / "media"
    on_kafka.serve("--role", "clusterer")
    archiver = on_kafka.serve(*ARCHIVER, "--database", lost, "--media", media)
    on_kafka.send(SHOTS[:200])
    eventually(lambda: metric(archiver, "castline_archive_fold_seconds_count") > 8)
    subprocess.run([postgres_program("pg_dump"), "--format=custom", "--file", tmp_path / "dump", lost], check=True)
    on_kafka.send(SHOTS[200:400])
    must_hold(SHOTS[:400], lost, media)
    archiver.kill()

    subprocess.run([postgres_program("pg_restore"), "--dbname", restored, tmp_path / "dump"], check=True)
    on_kafka.serve(*ARCHIVER, "--database", restored, "--media", media)
    must_hold(SHOTS[:400], restored, media)


def test_the_runbooks_restore_onto_new_topics_goes_on_from_the_state_and_the_archive(on_kafka, postgres, tmp_path):
    old = on_kafka.serve("--database", database := postgres.new_database())
    on_kafka.send(NEWS[:60])
    must_hold(NEWS[:60], database)
    old.stop()
    with closing(KafkaSite(tmp_path, on_kafka.connection.hosts)) as new:
        state = [Record(each.key, each.value) for each in on_kafka.read("state")]
        new.write("state", new.topics.home("news"), state)
        new.post(new.serve("--database", database), NEWS[60:])
        must_hold(NEWS, database)


@needs_apache
def test_a_history_that_drops_its_past_needs_a_database(on_kafka, postgres):
    on_kafka.configure("history", {"cleanup.policy": "compact,delete"})
    refusal = on_kafka.start(*GATEWAY)
    assert (refusal.wait(), "give --database" in refusal.stderr) == (1, True)
    on_kafka.post(on_kafka.serve("--database", database := postgres.new_database()), NEWS[:20])
    must_hold(NEWS[:20], database)


def test_a_database_of_a_later_format_is_refused_untouched(on_kafka, postgres):
    on_kafka.serve(*ARCHIVER, "--database", database := postgres.new_database()).stop()
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("UPDATE archive_version SET version_num = '99'; DELETE FROM sources")
        for role in ARCHIVER, GATEWAY:
            refusal = on_kafka.start(*role, "--database", database)
            assert refusal.wait() == 1
            assert "format 99 by a later release" in refusal.stderr
            assert "Traceback" not in refusal.stderr
        assert connection.execute("SELECT count(*) FROM sources").fetchone() == (0,)
