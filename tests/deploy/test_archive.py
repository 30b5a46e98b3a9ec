"""The archive's pods, on a database that roles.sql made and an S3 store that runs as in the compose file."""

import json
import os
import subprocess
from contextlib import suppress
from itertools import islice
from urllib.request import urlopen

import psycopg
import pytest
from obstore.exceptions import PermissionDeniedError
from obstore.store import S3Store

from castline.simulator import Broadcast
from tests.archive.servers import postgres_program
from tests.cli.command import eventually, fetch, lines_of
from tests.deploy.files import DEPLOY, LOGINS, containers, services, variables, workloads
from tests.deploy.pods import as_editor, login, running_pods
from tests.deploy.programs import attempt, need, run
from tests.transport.broker import free_ports
from tests.transport.sites import metric, status_of
from tests.vision.clips import still, write
from tests.watching.lists import tables
from tests.webhooks.receivers import Receiver

SITE = "overlays/archive"


def make_roles(postgres, secrets):
    script = f"--file={DEPLOY / 'postgres/roles.sql'}"
    environment = os.environ | {"SECRETS": str(secrets)}
    return attempt(postgres_program("psql"), "--no-psqlrc", script, postgres.url("postgres"), env=environment)


def read(database, secrets, query):
    """One column, with the gateway's login."""
    reader = login(secrets, "gateway")
    with psycopg.connect(database, user=reader["PGUSER"], password=reader["PGPASSWORD"]) as connection:
        return [value for [value] in connection.execute(query)]


def bucket(endpoint, secrets, role):
    keys = login(secrets, role)
    keys = {"access_key_id": keys["AWS_ACCESS_KEY_ID"], "secret_access_key": keys["AWS_SECRET_ACCESS_KEY"]}
    return S3Store("castline", endpoint=endpoint, client_options={"allow_http": True}, **keys)


def is_healthy(url):
    with suppress(OSError), urlopen(url, timeout=5):
        return True


@pytest.fixture
def secrets(tmp_path):
    run(DEPLOY / "make-secrets", tmp_path)
    return tmp_path


@pytest.fixture
def database(postgres, secrets):
    """Its URL, with no user. The two roles must give their passwords."""
    made = make_roles(postgres, secrets)
    assert made.returncode == 0, made.stderr
    rules = postgres.folder / "data/pg_hba.conf"
    rules.write_text(f"host all castline_archiver,castline_gateway 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute("SELECT pg_reload_conf()")
        yield f"postgresql://127.0.0.1:{postgres.port}/castline"
        connection.execute("DROP DATABASE castline WITH (FORCE)")
        connection.execute("DROP ROLE castline_archiver, castline_gateway")


@pytest.fixture
def s3(secrets):
    """Its endpoint. Only the addresses and the paths differ from the container's."""
    service = services("compose.yaml")["s3"]
    kinds = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(kinds, free_ports(8), strict=True))
    (data := secrets / "s3").mkdir()
    command = [word.replace("/run/secrets", str(secrets)).replace("=/data", f"={data}") for word in service["command"]]
    command = [word.replace("0.0.0.0", "127.0.0.1") for word in command] + [f"-{k}={v}" for k, v in ports.items()]
    health = service["healthcheck"]["test"][-1].replace("8333", str(ports["s3.port"]))
    with subprocess.Popen([need("weed"), *command], cwd=data) as process:
        try:
            eventually(lambda: is_healthy(health), seconds=120, pause=0.3)
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            process.kill()


def test_no_role_is_made_without_its_password(postgres, tmp_path):
    assert make_roles(postgres, tmp_path).returncode != 0
    with psycopg.connect(postgres.url("postgres")) as connection:
        assert connection.execute("SELECT 1 FROM pg_roles WHERE rolname LIKE 'castline%'").fetchall() == []


@pytest.mark.parametrize("role", LOGINS)
def test_compose_tells_a_role_what_its_pod_is_told(role):
    service, workload = services("compose.yaml")[role], workloads(SITE)[role]
    [main] = containers(workload)
    assert service["command"] == main["args"]
    assert variables(SITE, workload, main).keys() - service["environment"].keys() == {"CASTLINE_PARTITIONS"}
    assert [file["path"] for file in service["env_file"]] == [str(DEPLOY / f"secrets/{LOGINS[role]}.env")]


def test_the_archiver_and_the_directory_write_and_the_gateway_may_only_read(secrets, database, s3, shared):
    stores = {"CASTLINE_DATABASE": database, "AWS_ENDPOINT": s3}
    clip = write(secrets / "anchor.ts", [still(shared / "videos/dinner.mp4", 75.9)] * 50)
    with (
        Receiver() as desk,
        running_pods(secrets, "# None yet.", shared / "models", SITE, desk.table(), **stores) as pods,
    ):
        for role, process in pods.items():
            main = containers(workloads(SITE)[role])[-1]
            for probe in "startupProbe", "readinessProbe", "livenessProbe":
                eventually(lambda url=process.url + main[probe]["httpGet"]["path"]: status_of(url) == 200)

        def ask(route, body=None):
            request = as_editor(pods["gateway"].url + route, secrets)
            if isinstance(body, dict):
                request.add_header("Content-Type", "application/json")
                body = json.dumps(body).encode()
            return fetch(request, body)

        broadcast = iter(Broadcast("news", seed=1))
        assert ask("/v1/shots", lines_of(islice(broadcast, 20)).encode())["accepted"] == 20
        eventually(lambda: ask("/v1/casts")["casts"])
        people = "/v1/casts/news/people"
        [picture, *_] = eventually(lambda: [each["thumbnail"] for each in ask(people)["people"] if each["thumbnail"]])
        assert ask(picture).startswith(b"\xff\xd8")

        for person in ask(people)["people"]:
            ask("/v1/casts/news/corrections", {"action": "watch", "person": person["id"]})
        eventually(lambda: read(database, secrets, "SELECT id FROM identities WHERE watched_since IS NOT NULL"))
        ask("/v1/shots", lines_of(islice(broadcast, 20)).encode())
        desk.wait_for(1)
        assert desk.ids()[0] in read(database, secrets, "SELECT id FROM alerts")
        eventually(lambda: metric(pods["directory"], "castline_alerts_total"))
        eventually(lambda: metric(pods["directory"], "castline_directory_identities"))

        (secrets / "sources/sources.toml").write_text(tables(anchor=clip))
        anchor = "/v1/casts/anchor/people"
        eventually(lambda: [cast for cast in ask("/v1/casts")["casts"] if cast["name"] == "anchor"])
        [person] = eventually(lambda: ask(f"{anchor}?unlisted=true")["people"])
        [frame] = eventually(
            lambda: [
                each["frame"] for each in ask(f"{anchor}/{person['id']}/appearances")["appearances"] if each["frame"]
            ]
        )
        assert ask(frame).startswith(b"\xff\xd8")
        ages = "castline_stream_last_shot_age_seconds{cast="
        eventually(lambda: f'{ages}"anchor"' not in fetch(f"{pods['gateway'].url}/metrics").decode())  # It has ended.
        assert "cannot be" not in pods["worker"].stderr

        # By this the alerts know a site that needs an archiver.
        assert metric(pods["gateway"], "castline_archive_fold_seconds_count") == 0
        assert metric(pods["archiver"], "castline_archive_fold_seconds_count") > 0
        assert metric(pods["gateway"], "castline_gateway_archive_up") == 1
        for process in pods.values():
            process.stop()

    reader = login(secrets, "gateway")
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(database, user=reader["PGUSER"], password="wrong")
    with (
        psycopg.connect(database, user=reader["PGUSER"], password=reader["PGPASSWORD"]) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute("DELETE FROM people")
    with pytest.raises(PermissionDeniedError):
        bucket(s3, secrets, "gateway").put("media/new", b"")
    workers = bucket(s3, secrets, "worker")
    note, word, faces = (next(workers.list(f"media/{kind}"))[0]["path"] for kind in ("files.v1", "ended.v1", "faces"))
    workers.get(note)
    workers.delete([word])
    with pytest.raises(PermissionDeniedError):
        workers.get(faces)
    assert status_of(f"{s3}/castline") == 403
