"""Corrections and erasure on both transports, through real processes and the Python client."""

import asyncio
import time
from contextlib import aclosing
from functools import cache
from urllib.parse import urlsplit

import numpy as np
import pytest

from castline.cast import Engine
from castline.messages import Rename, parse_update
from castline.transport.kafka import follower, log
from castline_client import ApiError, Client, follow_kafka
from tests.cast.studio import Reader
from tests.cli.command import eventually
from tests.gateway.service import broadcast
from tests.transport.sites import KafkaSite, status_of, unbroken

SHOTS = broadcast(120, captions=0.5)


def caught_up(client, shots):
    """The cast, once the gateway has these shots and their faces."""
    eventually(lambda: [cast.streams[0].position for cast in client.casts()] == [shots[-1].end])
    cast = client.cast("news", by="ann")
    eventually(lambda: all(person.thumbnail for person in cast.people().people))
    return cast


def test_corrections_outlast_a_restart_and_can_then_be_undone(site):
    process = site.serve()
    with Client(process.url) as client:
        client.send(SHOTS[:80])
        cast = caught_up(client, SHOTS[:80])
        first, second, *_, last = (person.id for person in cast.people().people)
        cast.name(first, "Ada")
        cast.name(second, "Bo")
        with pytest.raises(ApiError, match="different names") as refusal:
            cast.merge(second, first)
        assert refusal.value.code == "confirm"
        wrong = [each.id for each in cast.appearances(first)[-2:]]
        split = cast.split(first, wrong)
        cast.hide(last)
        updates, views = cast.updates(), cast.follow()
        before = next(views)
        port = urlsplit(process.url).port
        process.stop()

        site.serve("--port", port)
        client.send(SHOTS)
        caught_up(client, SHOTS)
        assert [next(updates).seq for _ in range(20)] == list(range(before.seq + 1, before.seq + 21))
        assert {each.id: each.name for each in next(views).people if each.name} == {first: "Ada", second: "Bo"}
        assert cast.person(last).hidden
        assert set(wrong) <= {each.id for each in cast.appearances(split.others[0])}
        cast.undo(split.id)
        assert set(wrong) <= {each.id for each in cast.appearances(first)}
        trail = [(each.action, each.by, each.undone) for each in cast.trail() if not each.refused]
        assert trail[:3] == [("undo", "ann", False), ("hide", "ann", False), ("split", "ann", True)]


def slow_to_read_faces():
    """They come 2 s late, however many pages they fill."""
    contents, first_read_at = follower.contents, cache(time.time)

    def slowly(topics, page, cast):
        if page.place.topic.endswith(".faces") and len(page.records) > 1:
            time.sleep(max(0, max(first_read_at(), page.records[-1].timestamp / 1000) + 2 - time.time()))
        return contents(topics, page, cast)

    follower.contents = slowly


def test_a_gateway_that_lacks_some_faces_is_not_ready_and_splits_with_none_missing(on_kafka):
    on_kafka.serve("--role", "clusterer")
    on_kafka.send(SHOTS[:60])
    on_kafka.must_come_to(unbroken(SHOTS[:60]))
    gateway = on_kafka.start("--role", "gateway", prepare=slow_to_read_faces)
    with Client(gateway.url) as client:
        cast = client.cast("news")
        lead = eventually(lambda: client.casts() and cast.people().people)[0]
        assert (lead.thumbnail, status_of(f"{gateway.url}/readyz")) == (None, 503)
        earliest = cast.appearances(lead.id)[-1]
        assert cast.appearances(cast.split(lead.id, [earliest.id]).others[0])[0].thumbnail
        eventually(lambda: status_of(f"{gateway.url}/readyz") == 200)
        assert all(person.thumbnail for person in cast.people().people)

        client.send(SHOTS[60:])
        eventually(lambda: client.casts()[0].streams[0].position == SHOTS[-1].end)
        latest = cast.appearances(lead.id)[0]
        assert latest.thumbnail is None
        assert cast.appearances(cast.split(lead.id, [latest.id]).others[0])[0].thumbnail


def stored_bytes(site):
    """All that is on disk, or all that the compacted topics keep."""
    if not isinstance(site, KafkaSite):
        return b"".join(path.read_bytes() for path in site.data.rglob("*") if path.is_file())
    latest = {
        (topic, record.key): record.value for topic in ("state", "history", "faces") for record in site.read(topic)
    }
    return b"".join(value for value in latest.values() if value)


def evidence_of(person):
    """The sum and the looks that the engine keeps of someone who has just been named."""
    engine = Engine("news")
    for message in *SHOTS, Rename(cast="news", id="c", by="ann", at=0, person=person, name="x"):
        engine.handle(message)
    record = engine._state.people[int(person[1:])]
    return [record.evidence, *record.looks]


def test_erasing_a_person_removes_their_vectors_thumbnails_and_name_from_what_is_stored(site):
    process = site.serve()
    with Client(process.url) as client:
        client.send(SHOTS)
        cast = caught_up(client, SHOTS)
        suggested = cast.suggestions()[0]
        (reader := Reader()).read(map(parse_update, site.updates()["news"]))
        person = suggested.person.id
        faces = [face for shot in SHOTS for face in shot.faces() if reader.tracks[face.track] == person]
        others = [face.jpeg for shot in SHOTS for face in shot.faces() if reader.tracks[face.track] != person]
        cast.name(person, "Misspelt Name")
        cast.name(person, suggested.name)
        secrets = {
            "names": [b"Misspelt Name", suggested.name.encode()],
            "vectors": [face.vector for face in faces],
            "thumbnails": [face.jpeg[-400:-200] for face in faces if face.jpeg not in others],
            "the engine's evidence": [row.tobytes()[:40] for row in evidence_of(person)],
        }
        before = stored_bytes(site)
        assert all(any(secret in before for secret in kind) for kind in secrets.values())

        cast.erase(person)
        after = stored_bytes(site)
        assert {name: sum(secret in after for secret in kind) for name, kind in secrets.items()} == dict.fromkeys(
            secrets, 0
        )
        assert [each.name for each in cast.trail()] == [None] * 3
        assert cast.search(np.frombuffer(faces[0].vector, np.float16))[0].similarity < 0.5
    process.stop()
    with Client(site.serve().url) as client:
        assert person not in [each.id for each in caught_up(client, SHOTS).people(unlisted=True).people]


def test_a_new_gateway_and_a_client_rebuild_the_cast_from_a_compacted_history(on_kafka):
    process = on_kafka.serve()
    with Client(process.url) as client:
        client.send(SHOTS)
        cast = caught_up(client, SHOTS)
        first, *_, last = (person.id for person in cast.people().people)
        cast.name(last, "Ada")
        cast.merge(last, first, force=True)
        expected = cast.report()
    # Compaction's rule, applied onto topics whose updates have all expired.
    compacted = KafkaSite(on_kafka.folder, on_kafka.connection.hosts)
    history = on_kafka.read("history")
    latest = sorted({record.key: record for record in history}.values(), key=lambda record: record.offset)
    assert len(latest) < len(history) - 100
    compacted.write("history", compacted.topics.home("news"), [log.Record(each.key, each.value) for each in latest])

    async def followed():
        async with aclosing(follow_kafka(compacted.connection, "news")) as views:
            return await anext(views)

    def figures(people):
        return [(each.id, each.name, each.screen_time, each.appearances) for each in people]

    try:
        with Client(compacted.serve("--role", "gateway").url) as client:
            rebuilt = client.cast("news").report()
    finally:
        compacted.close()
    assert (figures(rebuilt.people), rebuilt.streams) == (figures(expected.people), expected.streams)
    assert figures(asyncio.run(followed()).people) == figures(expected.people)
