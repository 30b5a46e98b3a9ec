import asyncio
import ssl

import pytest
import trustme

from castline.errors import CastlineError
from castline.transport.kafka import Connection
from tests.cli.command import eventually, fetch
from tests.transport.broker import OWN_KAFKA
from tests.transport.channels import interleaved
from tests.transport.gatekeeper import gatekeeper
from tests.transport.sites import unbroken

PASSWORD = "correct horse"


@pytest.mark.skipif(OWN_KAFKA, reason="puts its own TLS in front of the broker")
async def test_every_client_uses_mutual_tls_and_sasl(on_kafka, broker, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("castline").private_key_and_cert_chain_pem.write_to_path(tmp_path / "client.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "stranger.pem")
    settings = {
        "CASTLINE_KAFKA_CA": str(tmp_path / "ca.pem"),
        "CASTLINE_KAFKA_CERT": str(tmp_path / "client.pem"),
        "CASTLINE_KAFKA_SASL": "plain",
        "CASTLINE_KAFKA_USER": "castline",
        "CASTLINE_KAFKA_PASSWORD": PASSWORD,
    }

    def use():
        for wrong in {"CASTLINE_KAFKA_PASSWORD": "wrong horse"}, {"CASTLINE_KAFKA_CA": str(tmp_path / "stranger.pem")}:
            refusal = on_kafka.start(**settings | wrong)
            assert refusal.wait() == 1
            assert "TLS and SASL settings" in refusal.stderr
            assert "horse" not in refusal.stderr
        process = on_kafka.serve(**settings)
        on_kafka.post(process, shots := interleaved(10))
        on_kafka.must_come_to(unbroken(shots))
        eventually(lambda: len(fetch(f"{process.url}/v1/casts")["casts"]) == 4)
        process.stop()

    async with gatekeeper(broker.port, context, "castline", PASSWORD) as port:
        on_kafka.arguments[1] = f"127.0.0.1:{port}"
        await asyncio.to_thread(use)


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
