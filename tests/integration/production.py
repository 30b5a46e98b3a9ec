"""Castline as in production: a process for each role, on Kafka and PostgreSQL, with two gateways that may only read."""

import uuid
from contextlib import contextmanager

import httpx2
import psycopg

from castline_client import Client
from tests.cli.command import eventually
from tests.transport.sites import KafkaSite, status_of

SECRETS = {"day desk": "d" * 16, "night desk": "n" * 16, "wall": "w" * 16}
ROLES = {"day desk": "write", "night desk": "write", "wall": "read"}
TOKENS = "".join(
    f'[[token]]\nname = "{name}"\nrole = "{ROLES[name]}"\nsecret = "{secret}"\n' for name, secret in SECRETS.items()
)


def until_ready(*processes):
    for process in processes:
        eventually(lambda process=process: status_of(f"{process.url}/readyz") == 200)


class Production(KafkaSite):
    def open(self, database, webhooks):
        self._database, self._reader = database, f"gateway_{uuid.uuid4().hex[:8]}"
        self.media = "--media", self.folder / "media"
        (self.folder / "tokens.toml").write_text(TOKENS)
        (self.folder / "webhooks.toml").write_text(webhooks)
        self.clusterer = self.start("--role", "clusterer")
        until_ready(self.start("--role", "archiver", "--database", database, *self.media))
        self._run_sql(
            f"CREATE ROLE {self._reader} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {self._reader}"
        )
        directory = self.start(
            "--role", "directory", "--database", database, *self.media, "--webhooks", self.folder / "webhooks.toml"
        )
        self.gateways = [self.start_gateway(), self.start_gateway()]
        until_ready(self.clusterer, directory, *self.gateways)

    def start_gateway(self, *, has_database=True):
        """Without the database, it folds the topics into an archive of its own."""
        archive = ["--database", self._database.replace("postgres@", f"{self._reader}@"), *self.media]
        return self.start("--role", "gateway", "--tokens", self.folder / "tokens.toml", *archive * has_database)

    @contextmanager
    def desks(self):
        """A client of each gateway."""
        one, other = self.gateways
        with Client(one.url, SECRETS["day desk"]) as day, Client(other.url, SECRETS["night desk"]) as night:
            yield day, night

    @contextmanager
    def gateways_shut_out_of_the_database(self):
        hang_up = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = '{self._reader}'"
        self._run_sql(f"ALTER ROLE {self._reader} NOLOGIN")
        try:
            self._run_sql(hang_up)
            yield
        finally:
            self._run_sql(f"ALTER ROLE {self._reader} LOGIN")

    def _run_sql(self, statements):
        with psycopg.connect(self._database, autocommit=True) as connection:
            connection.execute(statements)


def air(client, shots):
    """Send shots, and return once the archive has them all."""
    assert client.send(shots).accepted == len(shots)
    ends = {shot.stream: shot.end for shot in shots}

    def positions():
        return {stream.name: stream.position for cast in client.casts() for stream in cast.streams}

    eventually(lambda: ends.items() <= positions().items())


def sign_in(gateway, name):
    """Returns the cookie."""
    answer = httpx2.post(f"{gateway.url}/v1/session", json={"token": SECRETS[name]}, trust_env=False, timeout=30)
    return answer.cookies["castline_session"]


def holding(cookie):
    return httpx2.Client(headers={"Cookie": f"castline_session={cookie}"}, trust_env=False, timeout=30)


def statuses(cookie, gateways, route="session"):
    with holding(cookie) as holder:
        return [holder.get(f"{gateway.url}/v1/{route}").status_code for gateway in gateways]
