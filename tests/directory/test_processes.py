"""The directory as a real process: killed again and again, and among the other roles on Kafka."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

from castline.archive import Archive
from castline.archive.directory import inbox
from castline.archive.directory.keeper import Keeper
from castline.archive.queries import alerts, identities
from castline.clusterer import Clusterer
from castline.messages import Photo
from castline.messages.directory import EnrolIdentity
from castline.messages.identities import AlertSelection, IdentitySelection
from castline.settings import Settings
from castline.simulator import MODEL, Broadcast, true_person
from castline_client import Client
from tests.cli.command import eventually
from tests.cli.forked import Forked
from tests.directory import site
from tests.transport.sites import status_of
from tests.webhooks.receivers import Receiver


def network_with_watched_people():
    channels = [Broadcast(f"channel-{number}", seed=1, cast="world", cuts=4) for number in range(4)]
    shots = [each.model_copy(update={"cast": None}) for at in islice(zip(*channels, strict=True), 200) for each in at]
    tracks = sorted((track for shot in shots for track in shot.tracks), key=lambda track: track.quality)
    faces = {true_person(track.id): Photo(id=track.id, embedding=track.embedding, quality=1) for track in tracks}
    watched = [
        EnrolIdentity(id=name, by="test", at=0, name=name, model=MODEL, photos=[face], watch=True)
        for name, face in faces.items()
        if name.startswith("guest")
    ]
    return [*watched, *shots]


def outcome(archive):
    with archive.network() as network:
        found = identities.identities(network, IdentitySelection(unlisted=True, order="name"), 0, 5000).identities
        people = {each.id: (each.name, [(one.cast, one.person.id) for one in each.people]) for each in found}
        return people, alerts.alerts(network, AlertSelection(), 0, 5000).alerts


def fold(archive, batches):
    for batch in batches:
        archive.apply(batch.updates, batch.faces, letters=batch.letters)


def is_alerted(visit, raised):
    theirs = (each for each in raised if (each.identity, each.stream) == (visit.identity, visit.stream))
    return any(each.start <= visit.end and each.end >= visit.start for each in theirs)


def test_twenty_kills_leave_the_same_identities_and_lose_no_alert(postgres, tmp_path):
    messages, clusterer, chance = network_with_watched_people(), Clusterer(Settings()), random.Random(3)
    batches = [clusterer.handle(messages[first : first + 10]) for first in range(0, len(messages), 10)]
    keeper = Keeper(unbroken := Archive())
    fold(unbroken, batches)
    while keeper.turn().has_more:
        pass
    expected, visits = outcome(unbroken)
    assert len(visits) > 20

    def is_done():
        raised = outcome(archive)[1]
        with archive.looking() as session:
            is_read = not inbox.waiting(session, 1) and not session.value("SELECT count(*) FROM deliveries")
        return is_read and all(is_alerted(visit, raised) for visit in visits)

    database = postgres.new_database()
    with closing(Archive(database=database)) as archive, Receiver() as receiver, ThreadPoolExecutor(1) as archiver:
        archive.upgrade()
        (webhooks := tmp_path / "webhooks.toml").write_text(receiver.table())
        options = "serve", "--role", "directory", "--database", database, "--webhooks", webhooks, "--port", 0
        for kill in range(21):
            process = Forked(tmp_path, *options)
            try:
                eventually(lambda process=process: status_of(f"{process.url}/readyz") == 200)
                folding = archiver.submit(fold, archive, batches[4 * kill : 4 * kill + 4 if kill < 20 else None])
                if kill < 20:
                    time.sleep(chance.uniform(0.02, 0.3))
                else:
                    folding.result()
                    eventually(is_done, pause=0.3)
            finally:
                process.kill()
            folding.result()
        found, raised = outcome(archive)
        assert found == expected
        assert set(receiver.ids()) == {each.id for each in raised}


def test_every_role_apart_on_kafka_links_alerts_and_erases(on_kafka, postgres):
    database, channels = ("--database", postgres.new_database()), site.Channels()
    on_kafka.serve("--role", "clusterer")
    on_kafka.serve("--role", "archiver", *database)
    on_kafka.serve("--role", "directory", *database)
    one, other = (on_kafka.serve("--role", "gateway", *database) for _ in range(2))
    with Client(one.url) as first, Client(other.url) as second:
        here, there = first.directory(), second.directory("night desk")
        ada = here.enrol("Ada", [channels.face("ada")], model=site.MODEL, watch=True).identity
        first.send(channels.two_channels())
        eventually(lambda: len(there.alerts(unread=True)) == 2)
        assert [each.identity.id for each in there.search(channels.face("ada"))[0].matches] == [ada]
        assert there.acknowledge([each.id for each in here.alerts()]) == 2
        assert {each.acknowledged_by for each in here.alerts()} == {"night desk"}

        here.undo(there.unlink(ada, "sport", "p1").id)
        assert second.cast("sport").person("p1").name == "Ada"
        here.erase(ada)
        assert (there.alerts(), there.search(channels.face("ada"))[0].matches) == ([], [])
        assert [each.id for cast in ("news", "sport") for each in second.cast(cast).people().people] == ["p2", "p2"]
    written = on_kafka.read("faces")
    assert any(b'"Ada"' in (record.value or b"") for record in written)
    compacted = {record.key: record.value for record in written}
    assert not any(b'"Ada"' in value for value in compacted.values() if value)
