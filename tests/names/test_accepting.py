"""Sure names are accepted without an analyst, once, and never against one."""

import asyncio

import pytest
import sqlalchemy

from castline.archive.queries import sure_names
from castline.runtime.accepting import Acceptor
from castline_client import Client
from tests.cli.command import eventually, fetch, lines_of
from tests.cli.forked import Forked
from tests.names.newsroom import Newsroom, captioned


class Slow:
    """An intake whose corrections reach the engine only when the test says so."""

    def __init__(self):
        self.waiting = []

    async def submit(self, messages):
        self.waiting += messages


def test_only_a_sure_name_from_the_screen_is_accepted(stored_room):
    room = stored_room
    for _ in range(4):
        room.show("host", tags=["Pat Demo"])
        room.show("leo", tags=["Budget"])
        room.show("mira", tags=["Budget"])
    room.caption("mira", "Mira Okafor")
    room.caption("leo", "Leo Marsh", confidence=0.8)
    room.accept_names(None)
    assert room.trail() == []
    room.accept_names(0.9)
    assert [(each.person, each.name, each.automatic) for each in room.trail()] == [
        (room.person("mira"), "Mira Okafor", True)
    ]
    assert sorted(room.suggested().values()) == ["Leo Marsh", "Pat Demo"]
    room.correct("name", person=room.person("leo"), name="Leo Marsh")
    assert not room.trail()[-1].automatic


@pytest.mark.parametrize("removal", ["undo", "name"])
@pytest.mark.parametrize("then", ["restart", "merge", "split"])
def test_a_name_that_was_taken_away_never_comes_back(room, removal, then):
    mira, [track] = room.person("mira"), room.caption("mira", "Mira Okafor")
    room.accept_names()
    room.correct(removal, **{"correction": room.trail()[0].id} if removal == "undo" else {"person": mira, "name": None})
    if then == "merge":
        room.correct("merge", person=mira, into=room.person("leo"))
    elif then == "split":
        room.correct("split", person=mira, appearances=[track])
    else:
        room.restart()
        room.caption("mira", "Mira Okafor")
    before = room.trail()
    room.accept_names()
    assert room.trail() == before
    assert list(room.suggested().values()) == ["Mira Okafor"]


@pytest.mark.parametrize("names", [["Dr Okafor"], ["Dr Okafor", None]])
def test_an_analyst_who_comes_first_wins_the_race(room, names):
    room.caption("mira", "Mira Okafor")
    asyncio.run(Acceptor(room.archive, slow := Slow(), 0.9).catch_up())
    for name in names:
        room.correct("name", person=room.person("mira"), name=name)
    [late] = slow.waiting
    assert room.take(late).refused == "impossible"
    assert room.name_of("mira") == names[-1]


def test_two_replicas_make_one_correction(room):
    room.caption("mira", "Mira Okafor")
    for replica in [Acceptor(room.archive, slow := Slow(), 0.9), Acceptor(room.archive, slow, 0.9)]:
        asyncio.run(replica.catch_up())
    assert [bool(room.take(each)) for each in slow.waiting] == [True, False]
    assert [each.name for each in room.trail()] == ["Mira Okafor"]


async def test_a_face_that_comes_ahead_of_its_track_is_named_later(room):
    acceptor = Acceptor(room.archive, room, 0.9)
    shot = captioned(room.shot("mira"), "Mira Okafor")
    room.archive.apply([], list(shot.faces()))
    await acceptor.catch_up()
    await acceptor.catch_up()
    room.send(shot)
    await acceptor.catch_up()
    assert room.name_of("mira") == "Mira Okafor"


async def test_a_look_without_new_captions_asks_nothing_of_any_cast(room):
    room.caption("mira", "Mira Okafor", confidence=0.6)
    await (acceptor := Acceptor(room.archive, room, 0.9)).catch_up()
    room.talk("mira", "leo", turns=1)
    asked = []
    with room.archive.looking() as session:
        sqlalchemy.event.listen(session.connection.engine, "before_cursor_execute", lambda *call: asked.append(call[2]))
    await acceptor.catch_up()
    assert [" FROM printed" in query for query in asked if "SELECT" in query] == [True, True]


def test_all_of_a_long_backlog_is_weighed(room, monkeypatch):
    monkeypatch.setattr(sure_names, "EARLIER_PRINTED", 1)
    for who in "mira", "leo", "host":
        room.caption(who, f"{who.title()} Example")
    room.accept_names()
    assert len(room.trail()) == 3


def broadcast():
    room = Newsroom()
    room.caption("mira", "Mira Okafor", "Economist")
    room.caption("leo", "Leo Marsh", "Lawyer", confidence=0.7)
    return room.messages


def test_replay_prints_the_accepted_names_and_the_suggestions(tmp_path):
    (tmp_path / "shots.jsonl").write_text(lines_of(broadcast()))
    replay = Forked(tmp_path, "replay", tmp_path / "shots.jsonl", "--accept-names", 0.9)
    assert replay.wait() == 0
    lines = [line.split() for line in replay.stdout.splitlines()]
    assert ["p1", "0:08.0", "4", "Mira", "Okafor", "(automatic)"] in lines
    assert lines[-1] == ["p2", "0.70", "screen", "0:20.2", "Leo", "Marsh", "(Lawyer)"]


def test_on_kafka_a_gateway_accepts_a_name_and_an_erasure_leaves_no_caption(on_kafka):
    service = on_kafka.serve("--accept-names", 0.9)
    on_kafka.post(service, broadcast())
    cast = f"{service.url}/v1/casts/cast"
    eventually(lambda: any('"named"' in line for line in on_kafka.updates()["cast"]), pause=0.3)
    [entry] = eventually(lambda: fetch(f"{cast}/corrections")["corrections"])
    assert (entry["name"], entry["automatic"]) == ("Mira Okafor", True)
    assert [(each["name"], each["role"]) for each in fetch(f"{cast}/suggestions")["suggestions"]] == [
        ("Leo Marsh", "Lawyer")
    ]
    with Client(service.url) as client:
        client.cast("cast").erase("p2")
    compacted = {record.key: repr(record.headers) for record in on_kafka.read("faces")}
    assert [name for name in ("Okafor", "Marsh") if name in "".join(compacted.values())] == ["Okafor"]
