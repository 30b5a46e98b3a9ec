"""PostgreSQL and SeaweedFS on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.cli.command import eventually
from tests.deploy.programs import need
from tests.transport.broker import free_ports


def postgres_program(name):
    """Debian keeps the server's programs off the path."""
    return str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")) or need(name)


class Postgres:
    """Unless it is `durable` it syncs nothing, which only a power cut could tell."""

    def __init__(self, *settings, durable=False):
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._settings = [*settings, "listen_addresses=127.0.0.1", "unix_socket_directories=", f"fsync={durable}"]
        initdb, [self.port] = postgres_program("initdb"), free_ports(1)
        self.folder = Path(tempfile.mkdtemp(prefix="castline-postgres-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(initdb, "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = " ".join(f"-c {setting}" for setting in (*self._settings, f"port={self.port}"))
        self._run(postgres_program("pg_ctl"), "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        """As in a crash: it must recover from its log."""
        self._run(postgres_program("pg_ctl"), "stop", "--wait", "--mode=immediate")

    def url(self, database, user="postgres"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test_{uuid.uuid4().hex[:8]}')}")
        return self.url(name)

    def _run(self, *command):
        variables = os.environ | {"PGDATA": str(self.folder / "data")}
        subprocess.run(command, user=self._user, cwd=self.folder, env=variables, check=True, stdout=subprocess.DEVNULL)


class Seaweed:
    """An S3 store with one bucket, `castline`. `variables` lead a client to it."""

    def __init__(self, folder):
        self._weed, self._folder, ports = need("weed"), folder, free_ports(8)
        kinds = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        self._ports = dict(zip(kinds, ports, strict=True))
        self.variables = {
            "AWS_ENDPOINT": f"http://127.0.0.1:{self._ports['s3.port']}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "castline",  # SeaweedFS takes its one user from these two as well.
            "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex,
        }
        folder.mkdir()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        command = [self._weed, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={self._folder}"]
        command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64"]
        command += ["-volume.max=30", *(f"-{k}={v}" for k, v in self._ports.items())]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self._folder, env=os.environ | self.variables
            )

        def takes_an_object():
            assert self._process.poll() is None, (self._folder / "log").read_text()[-2000:]
            with suppress(BaseError, OSError):
                return self.bucket("").put("up", b"up")  # The first object makes the bucket.

        # Once it has made its first volume it warms up for 15 s, during which a write stalls and may fail.
        for _ in range(2):
            eventually(takes_an_object, seconds=90, pause=0.3)

    def bucket(self, prefix):
        settings = {name.lower(): value for name, value in self.variables.items() if name != "AWS_ALLOW_HTTP"}
        options = {"client_options": {"allow_http": True}, "retry_config": {"max_retries": 0}}
        return S3Store("castline", prefix=prefix, config=settings, **options)

    def stop(self):
        self._process.kill()
        self._process.wait()
