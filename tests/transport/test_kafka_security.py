"""TLS, SASL and ACLs, on a broker that demands all three."""

import re
import uuid
from contextlib import ExitStack, closing, suppress

import pytest
import trustme
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from cryptography.hazmat.primitives import serialization

from castline.errors import CastlineError
from castline.transport.kafka import Connection, Topics
from castline.transport.kafka.log import Record
from tests.cli.command import eventually, fetch
from tests.shared import ROOT
from tests.transport.broker import Apache, free_ports, librdkafka_admin, needs_apache
from tests.transport.channels import interleaved
from tests.transport.sites import KafkaSite, status_of, unbroken

PASSWORD = "correct horse"
NEWS = interleaved(10, ["news"])


def documented_rights():
    """Each role's ACLs in the manual's table, as a kind of resource, its name and an operation."""
    section = (ROOT / "docs/operations/kafka.md").read_text().split("## Access rights")[1].split("\n## ")[0]
    rights = {}
    for role, kind, names, operations in re.findall(r"^\| `(\w+)` \| ([a-z ]+?) (`.*`) \| (.*) \|$", section, re.M):
        for name in re.findall(r"`(.*?)`", names):
            rights.setdefault(role, []).extend((kind, name, operation) for operation in operations.split(", "))
    return rights


RIGHTS = documented_rights()


def write_identity(authority, name, path):
    """Java reads a key only as PKCS #8."""
    issued = authority.issue_cert(name)
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    path.write_bytes(key.private_bytes(*form) + issued.cert_chain_pems[0].bytes())


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Its plain listener is the test's own, with every right. Castline comes in at `secure`."""
    folder, authority = tmp_path_factory.mktemp("guarded"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    write_identity(authority, "127.0.0.1", folder / "broker.pem")
    write_identity(authority, "castline", folder / "client.pem")
    plain, controller, secure = free_ports(3)
    listeners = {"PLAINTEXT": plain, "CONTROLLER": controller, "SASL_SSL": secure}
    modules, login = "org.apache.kafka.common.security", "listener.name.sasl_ssl.{}.sasl.jaas.config".format
    settings = {
        "listeners": ",".join(f"{name}://127.0.0.1:{port}" for name, port in listeners.items()),
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:plain",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        login("plain"): f'{modules}.plain.PlainLoginModule required user_plain="{PASSWORD}";',
        login("scram-sha-256"): f"{modules}.scram.ScramLoginModule required;",
        login("scram-sha-512"): f"{modules}.scram.ScramLoginModule required;",
        "listener.name.sasl_ssl.ssl.client.auth": "required",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
    }
    with Apache(folder / "broker", settings, ports=(plain, controller)) as broker:
        broker.secure, broker.keys = f"127.0.0.1:{secure}", folder
        yield broker


class GuardedSite(KafkaSite):
    def __init__(self, folder, broker, partitions=2, database=None):
        super().__init__(folder, broker.hosts, partitions)
        self.arguments[1], self._keys, self.database = broker.secure, broker.keys, database

    def login(self, user, mechanism):
        return {
            "CASTLINE_KAFKA_CA": str(self._keys / "ca.pem"),
            "CASTLINE_KAFKA_CERT": str(self._keys / "client.pem"),
            "CASTLINE_KAFKA_SASL": mechanism,
            "CASTLINE_KAFKA_USER": user,
            "CASTLINE_KAFKA_PASSWORD": PASSWORD,
        }

    def new_user(self, rights, mechanism="scram-sha-512"):
        admin, user = librdkafka_admin(self.connection.hosts), uuid.uuid4().hex[:8]
        scram = ScramCredentialInfo(ScramMechanism[mechanism.upper().replace("-", "_")], 4096)
        credential = UserScramCredentialUpsertion(user, scram, PASSWORD.encode())
        admin.alter_user_scram_credentials([credential])[user].result()
        for created in admin.create_acls([self._binding(user, *right) for right in rights]).values():
            created.result()
        theirs = AclBindingFilter("any", None, "any", f"User:{user}", None, "any", "any")
        eventually(lambda: len(admin.describe_acls(theirs).result()) == len(rights))
        return self.login(user, mechanism)

    def _binding(self, user, kind, name, operation):
        pattern, name = "prefixed" if name.endswith("*") else "literal", self.topics[name.removesuffix("*")]
        operation = re.sub(r"\B([A-Z])", r"_\1", operation)
        return AclBinding(kind.replace(" ", "_"), name, pattern, f"User:{user}", "*", operation, "allow")

    def put_to_work(self, role, rights, shared):
        """Start a role on something that takes each of its rights."""
        login, home = self.new_user(rights), self.topics.home("news")
        if role == "clusterer":
            self.write(
                "shots", (home + 1) % self.topics.partitions, [Record(None, shot.to_json().encode()) for shot in NEWS]
            )
            self.write("shots", home, [Record(None, b"rubbish")])
        elif role == "reset":
            self.write("state", home, [Record(b"news\0key\0\0", b"state")])
        arguments = {
            "topics": ["topics"],
            "worker": ["worker", shared / "videos/kitchen.mp4", "--models", shared / "models"],
            "reset": ["reset", "news", "--yes"],
            "events": ["events"],
            "archiver": ["serve", "--role", role, "--port", 0, "--database", self.database],
        }
        return self.run(*arguments.get(role, ["serve", "--role", role, "--port", 0]), **login)


@needs_apache
@pytest.mark.parametrize("mechanism", ["plain", "scram-sha-256", "scram-sha-512"])
def test_every_client_uses_mutual_tls_and_sasl(tmp_path, guarded, mechanism):
    trustme.CA().cert_pem.write_to_path(stranger := tmp_path / "stranger.pem")
    with closing(GuardedSite(tmp_path, guarded)) as site:
        rights = list({*RIGHTS["clusterer"], *RIGHTS["gateway"]})
        login = site.login("plain", mechanism) if mechanism == "plain" else site.new_user(rights, mechanism)
        for wrong in {"CASTLINE_KAFKA_PASSWORD": "wrong horse"}, {"CASTLINE_KAFKA_CA": str(stranger)}:
            refusal = site.start(**login | wrong)
            assert refusal.wait() == 1
            assert "TLS and SASL settings" in refusal.stderr
            assert "horse" not in refusal.stderr
        process = site.serve(**login)
        site.post(process, NEWS)
        site.must_come_to(unbroken(NEWS))
        eventually(lambda: fetch(f"{process.url}/v1/casts")["casts"])
        process.stop()


@needs_apache
def test_each_role_works_with_its_documented_rights(tmp_path, guarded, shared, postgres):
    assert RIGHTS.keys() == {"topics", "worker", "clusterer", "archiver", "gateway", "events", "reset"}
    with closing(GuardedSite(tmp_path, guarded, 0, postgres.new_database())) as site:
        site.topics = Topics(site.connection, 12)

        def run(role):
            return site.put_to_work(role, RIGHTS[role], shared)

        assert run("topics").wait() == 0
        clusterer, gateway, archiver = map(run, ["clusterer", "gateway", "archiver"])
        site.must_come_to(unbroken(NEWS))
        site.post(gateway, interleaved(5, ["sport"]))
        assert run("worker").wait() == 0
        eventually(lambda: len(fetch(f"{gateway.url}/v1/casts")["casts"]) == 3)
        eventually(lambda: {status_of(f"{each.url}/readyz") for each in (clusterer, gateway, archiver)} == {200})
        assert len(site.read("dead-letters")) == 1
        assert "denies" not in clusterer.stderr + gateway.stderr
        assert (events := run("events")).wait() == 0
        assert set(unbroken(NEWS)["news"]) <= set(events.stdout.splitlines())
        clusterer.stop()
        assert run("reset").wait() == 0


@needs_apache
@pytest.mark.parametrize("role", RIGHTS)
def test_a_role_that_lacks_any_one_of_its_rights_says_so(tmp_path, guarded, shared, postgres, role):
    database = postgres.new_database()
    with ExitStack() as sites:
        processes = {}
        for lacking in RIGHTS[role]:
            site = sites.enter_context(closing(GuardedSite(tmp_path, guarded, 0 if role == "topics" else 2, database)))
            site.topics = Topics(site.connection, 2)
            processes[lacking] = site.put_to_work(role, [right for right in RIGHTS[role] if right != lacking], shared)
        for lacking, process in processes.items():
            with suppress(AssertionError):
                eventually(lambda process=process: "denies user" in process.stderr)
            assert "denies user" in process.stderr, lacking
            assert "has no topic" not in process.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hosts": "kafka://me:secret@localhost:9092"}, "takes HOST:PORT"),
        ({"hosts": ""}, "takes HOST:PORT"),
        ({"prefix": "a b"}, "cannot start a topic's name"),
        ({"sasl": "OAUTH", "user": "me", "password": "secret"}, "choose from PLAIN"),
        ({"sasl": "PLAIN", "user": "me"}, "set all three"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(CastlineError, match=message) as refusal:
        Connection(**{"hosts": "localhost:9092"} | settings)
    assert "secret" not in str(refusal.value)
