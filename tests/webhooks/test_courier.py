import base64
import logging
import ssl
import time
from contextlib import closing
from datetime import datetime
from email.utils import formatdate

import pytest
import trustme
from prometheus_client import REGISTRY

from castline.archive import Archive, deliveries
from castline.errors import AwayError
from castline.messages.identities import Alert
from castline.runtime import courier, posting, receiver
from castline.runtime.courier import delivering
from castline.runtime.webhooks import Webhooks
from castline.settings import DAY
from tests.cli.command import eventually
from tests.webhooks.receivers import Receiver

NAME = "Zoë Ångström"


class Site:
    """An archive with one identity and two casts, and a clock that can be put forward."""

    def __init__(self, archive, folder):
        self.archive, self._file, self.ahead = archive, folder / "webhooks.toml", 0.0
        with archive.writing() as session:
            session.put("names", [{"key": 1, "name": NAME}])
            session.put("identities", [{"id": "i1", "name": 1}])
            for key, cast in (1, "news"), (2, "sport"):
                session.put("casts", [{"key": key, "name": cast}])
                session.put("streams", [{"key": key, "cast_key": key, "name": f"{cast}-hd"}])

    def now(self):
        return time.time() + self.ahead

    def configure(self, *tables):
        self._file.write_text("".join(tables))
        self.webhooks = Webhooks.read(self._file)

    def delivering(self):
        return delivering(self.archive, self.webhooks, self.now)

    def alert(self, count=1, cast="news"):
        place = dict.fromkeys(["cast_key", "stream"], 1 if cast == "news" else 2)
        row = {"identity": "i1", "life": 0, "start": 1500, "stop": 4000, "confidence": 0.9, "at": self.now()}
        with self.archive.writing() as session:
            keys = session.new_keys("alerts", count)
            flags = {"still": False, "late": False}
            session.put("alerts", [row | place | flags | {"key": key, "id": f"a{key}"} for key in keys])
            pairs = [(name, key) for key in keys for name in self.webhooks.names_for(cast)]
            deliveries.enqueue(session, pairs, self.now())
        return [f"a{key}" for key in keys]

    def waiting(self):
        with self.archive.looking() as session:
            return session.rows("SELECT webhook, alert, attempts, due FROM deliveries ORDER BY webhook, alert")

    def has_failed(self, attempts):
        return all(row.attempts >= attempts for row in self.waiting())


@pytest.fixture
def site(archive, tmp_path):
    return Site(archive, tmp_path)


@pytest.fixture
def plain_site(tmp_path):
    """For what does not depend on the database."""
    with closing(Archive()) as archive:
        yield Site(archive, tmp_path)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(courier, "STORE_SECONDS", 0.02)


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"castline_webhook_{name}", labels)


def test_each_webhook_gets_its_casts_alerts_signed_and_at_once(site, monkeypatch):
    monkeypatch.setattr(courier, "LOOK_SECONDS", 60)
    with Receiver() as desk, Receiver("sport") as sport:
        desk.url = desk.url.replace("//", "//ada:p%40ss@")
        site.configure(desk.table(), sport.table('casts = ["sport"]'))
        with site.delivering() as wake:
            for count, cast in enumerate(["news", "sport"], 1):
                site.alert(cast=cast)
                wake()
                desk.wait_for(count)
    assert (desk.ids(), sport.ids(), site.waiting()) == (["a1", "a2"], ["a2"], [])
    event, headers = desk.requests[0].event, desk.requests[0].headers
    alert = Alert.model_validate(event["data"])
    assert (event["type"], alert.id, alert.name, alert.stream) == ("alert.raised", "a1", NAME, "news-hd")
    assert datetime.fromisoformat(event["timestamp"]).timestamp() == pytest.approx(alert.at, abs=0.002)
    assert headers["content-type"] == "application/json"
    assert base64.b64decode(headers["authorization"].removeprefix("Basic ")) == b"ada:p@ss"


def test_retries_outlive_restarts_and_go_on_for_days(site, caplog):
    with Receiver("stubborn", answer=lambda event: 500) as desk:
        site.configure(desk.table())
        site.alert()
        abandoned, pauses = metric("abandoned_total", webhook="stubborn") or 0, []
        for _ in range(receiver.LEAST_ATTEMPTS):
            with site.delivering():
                pass
            pauses.append(site.waiting()[0].due - site.now())
            site.ahead += pauses[-1]
        assert 3 < pauses[0] <= 5
        assert pauses[:7] == sorted(pauses[:7])
        assert 470 < pauses[-1] <= 600
        for site.ahead, left in (2.9 * DAY, 1), (2.9 * DAY, 1), (3.1 * DAY, 0):
            with site.delivering():
                pass
            assert len(site.waiting()) == left
    assert desk.ids() == ["a1"] * (receiver.LEAST_ATTEMPTS + 2)  # The second start on one day found nothing due.
    assert metric("abandoned_total", webhook="stubborn") == abandoned + 1
    assert "'stubborn' did not take an alert: it answered 500" in caplog.text
    assert NAME not in caplog.text


def test_a_backlog_is_sent_once_before_a_short_command_ends(site, monkeypatch):
    monkeypatch.setattr(courier, "LOOK_SECONDS", 60)
    monkeypatch.setattr(courier, "LAST_TRY_SECONDS", 30)
    with Receiver() as desk:
        site.configure(desk.table())
        raised = site.alert(60)
        site.ahead = 5 * DAY
        with site.delivering():
            raised += site.alert(100)
    assert sorted(desk.ids()) == sorted(raised)
    assert site.waiting() == []


def test_a_hanging_receiver_holds_up_nothing(site, monkeypatch):
    monkeypatch.setattr(courier, "LAST_TRY_SECONDS", 0.3)
    with Receiver() as desk, Receiver("slow") as slow:
        slow.answer = slow.hang
        site.configure(slow.table())
        site.alert(100)
        site.ahead = 3600
        site.configure(slow.table(), desk.table())
        with site.delivering() as wake:
            slow.wait_for(receiver.BACKLOG_AT_ONCE)
            [latest] = site.alert()
            wake()
            eventually(lambda: latest in slow.ids() and desk.ids() == [latest], seconds=5)
            left_at = time.monotonic()
        assert time.monotonic() - left_at < 2
        assert len(slow.requests) == receiver.BACKLOG_AT_ONCE + 1
        assert [row.webhook for row in site.waiting()] == ["slow"] * 101


def test_what_was_erased_or_is_no_longer_wanted_is_dropped(site):
    with Receiver() as desk, Receiver("former") as former:
        site.configure(desk.table(), former.table())
        [kept, erased], _ = site.alert(2), site.alert(cast="sport")
        with site.archive.writing() as session:
            session.run("DELETE FROM alerts WHERE id = :id", id=erased)
        with delivering(site.archive, Webhooks()) as wake:
            wake()
        assert len(site.waiting()) == 6  # A command without the file leaves them be.
        site.configure(desk.table('casts = ["news"]'))
        with site.delivering():
            pass
        assert (desk.ids(), former.ids(), site.waiting()) == ([kept], [], [])
        site.alert()
        site.configure()
        with site.delivering():
            pass
        assert site.waiting() == []


def test_alerts_go_out_once_while_the_database_cannot_be_written(site, monkeypatch):
    def refuse():
        raise AwayError("the disk is full")

    with Receiver() as desk:
        site.configure(desk.table())
        site.alert()
        with monkeypatch.context() as broken:
            broken.setattr(site.archive, "writing", refuse)
            with site.delivering() as wake:
                for _ in range(10):
                    wake()
                    time.sleep(0.02)
        assert desk.ids() == ["a1"]
        with site.delivering():
            pass
    assert (desk.ids(), site.waiting()) == (["a1", "a1"], [])


def test_a_dead_receiver_is_not_hammered_and_is_logged_once(plain_site, caplog):
    caplog.set_level(logging.INFO, "castline")
    with Receiver("dead") as dead:
        dead.url = dead.url.replace("//", "//ada:hunter2@")
    plain_site.configure(dead.table())
    plain_site.alert(500)
    plain_site.ahead = 3600
    with plain_site.delivering():
        time.sleep(0.5)
    assert 0 < sum(row.attempts for row in plain_site.waiting()) <= 4 * receiver.BACKLOG_AT_ONCE
    assert caplog.messages == ["the webhook 'dead' did not take an alert: connection refused"]
    assert metric("waiting", webhook="dead") == 500
    assert metric("lag_seconds", webhook="dead") == pytest.approx(3600, abs=30)


def test_an_alert_that_is_refused_does_not_hold_up_the_next(plain_site):
    with Receiver(answer=lambda event: 400 if event["data"]["id"] == "a1" else 200) as desk:
        plain_site.configure(desk.table())
        with plain_site.delivering() as wake:
            plain_site.alert()
            wake()
            eventually(lambda: plain_site.has_failed(1))
            plain_site.alert()
        assert [row.alert for row in plain_site.waiting()] == [1]


def test_a_redirect_is_a_failure(plain_site, caplog):
    with Receiver("elsewhere") as elsewhere, Receiver(answer=lambda event: (307, {"location": elsewhere.url})) as desk:
        elsewhere.secret = desk.secret
        plain_site.configure(desk.table())
        plain_site.alert()
        with plain_site.delivering():
            pass
    assert (elsewhere.ids(), len(plain_site.waiting())) == ([], 1)
    assert "redirects are not followed" in caplog.text


@pytest.mark.parametrize(("asked", "pause"), [("120", 120), ("date", 120), ("9" * 9, 3600), ("nan", 5), ("-3", 5)])
def test_retry_after_is_honoured_within_reason(plain_site, asked, pause):
    asked = formatdate(time.time() + pause, usegmt=True) if asked == "date" else asked
    with Receiver(answer=lambda event: (429, {"retry-after": asked})) as desk:
        plain_site.configure(desk.table())
        plain_site.alert()
        with plain_site.delivering():
            pass
    assert plain_site.waiting()[0].due - time.time() == pytest.approx(pause, abs=3)


def test_only_the_status_must_come_in_time(plain_site, monkeypatch):
    monkeypatch.setattr(posting, "ANSWER_SECONDS", 1)
    with Receiver("mute") as mute, Receiver("unfinished", lambda event: (200, {"content-length": "9"})) as unfinished:
        mute.answer = mute.hang
        plain_site.configure(mute.table(), unfinished.table())
        plain_site.alert()
        with plain_site.delivering():
            pass
    assert [(row.webhook, row.attempts) for row in plain_site.waiting()] == [("mute", 1)]


def test_https_needs_a_trusted_certificate(plain_site, tmp_path, monkeypatch, caplog):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Receiver(tls=tls) as desk:
        plain_site.configure(desk.table())
        plain_site.alert()
        with plain_site.delivering():
            pass
        assert "its certificate is not trusted" in caplog.text
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        plain_site.ahead = 10
        with plain_site.delivering():
            pass
    assert (desk.ids(), plain_site.waiting()) == (["a1"], [])
