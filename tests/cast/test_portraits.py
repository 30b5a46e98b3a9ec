"""What the engine tells the directory."""

import msgspec
import numpy as np
import pytest

from castline.cast import Engine, Settings
from castline.messages import Erase
from castline.messages.portraits import Beginning, Departure, Portrait
from tests.cast.analyst import Analyst
from tests.cast.studio import Studio, tuning


class Sitting(Analyst):
    """Keeps the bulletins, from an engine of its own that hears the same messages."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.twin, self.bulletins, self.latest = Engine("cast", self._settings), [], []

    def take(self, message):
        updates = self.twin.handle(message)
        self.latest = self.twin.take_bulletins()
        assert all(bulletin.seq == updates[-1].seq for bulletin in self.latest)
        self.bulletins += self.latest
        assert [bulletin.number for bulletin in self.bulletins] == list(range(1, len(self.bulletins) + 1))
        return super().take(message)

    def portrait(self, person):
        return [each for each in self.bulletins if isinstance(each, Portrait) and each.person == person][-1]

    def departures(self):
        return [(each.person, each.cause, each.into) for each in self.latest if isinstance(each, Departure)]

    def are_apart(self, first, second):
        return second in self.portrait(first).apart or first in self.portrait(second).apart


@pytest.fixture
def studio():
    studio = Sitting()
    studio.talk("ada", "bob")
    return studio


def test_a_cast_begins_and_portrays_whom_it_lists():
    studio = Sitting()
    studio.show("ada")
    beginning, portrait = studio.bulletins
    assert isinstance(beginning, Beginning)
    assert (portrait.person, portrait.model, portrait.listed, portrait.width) == ("p1", "made-up", True, 130)
    face = np.frombuffer(portrait.evidence, np.float32)[:128]
    assert face @ studio.identity("ada") > 0.7 * np.linalg.norm(face)


def test_a_clear_glimpse_is_portrayed_and_a_poor_one_is_not(studio):
    studio.show("cy", seconds=0.5, quality=0.35)
    assert studio.latest == []
    studio.show("di", seconds=0.5)
    assert [each.listed for each in studio.latest] == [False]
    studio.show("di")
    assert [each.listed for each in studio.latest] == [True]


def test_portraits_thin_out_as_a_face_becomes_known(studio):
    before = len(studio.bulletins)
    studio.talk("ada", "bob", turns=100)
    assert 4 <= len(studio.bulletins) - before <= 20


def test_bulletins_are_of_the_latest_message_only():
    studio = Studio()
    studio.show("ada")
    studio.send(shot := studio.shot("bob"))
    assert [each.person for each in studio.engine.take_bulletins()] == ["p2"]
    studio.show("cy")
    studio.engine.handle(shot)
    assert studio.engine.take_bulletins() == []


def test_what_analysts_say_goes_out_at_once(studio):
    studio.correct("name", person="p1", name="Ada")
    assert [(each.person, each.name) for each in studio.latest] == [("p1", "Ada")]
    studio.correct("watch", person="p2")
    assert [(each.person, each.watched) for each in studio.latest] == [("p2", True)]
    studio.enrol("Cy", "cy")
    assert [(each.name, each.listed) for each in studio.latest] == [("Cy", False)]


def test_a_shared_screen_is_told_once(studio):
    studio.talk("ada", "bob", turns=20)
    assert not studio.are_apart("p1", "p2")
    studio.show("ada", "bob")
    assert studio.are_apart("p1", "p2")
    studio.show("ada", "bob")
    assert studio.latest == []


def test_an_analysts_word_keeps_two_apart_until_it_is_undone(studio):
    done = studio.correct("distinct", person="p1", other="p2")
    assert studio.are_apart("p1", "p2")
    studio.undo(done)
    assert not studio.are_apart("p1", "p2")


def test_the_list_of_those_apart_is_bounded():
    studio = Sitting(tuning=tuning(portraits__most_apart=3))
    for guest in range(12):
        studio.show("ada", f"guest {guest}")
    assert max(len(each.apart) for each in studio.bulletins[1:]) == 3
    assert all(studio.are_apart(studio.person("ada"), studio.person(f"guest {guest}")) for guest in range(12))


def test_people_of_a_crowd_are_apart():
    studio = Sitting()
    studio.show(*(f"fan {number}" for number in range(40)))
    assert len(studio.portrait("p1").apart) == 39


def test_a_merge_is_followed_by_a_portrait_of_the_heir(studio):
    studio.correct("merge", person="p2", into="p1")
    assert studio.departures() == [("p2", "merged", "p1")]
    assert studio.latest[-1] == studio.portrait("p1")


def test_someone_hidden_is_withdrawn_and_may_come_back(studio):
    done = studio.correct("hide", person="p1")
    assert studio.departures() == [("p1", "withdrawn", None)]
    studio.show("ada")
    assert studio.latest == []
    studio.undo(done)
    assert studio.latest == [studio.portrait("p1")]


def test_someone_long_absent_expires():
    studio = Sitting(retention_days=0.001)
    studio.show("ada")
    studio.talk("bob", turns=200)
    assert [(each.person, each.cause) for each in studio.bulletins if isinstance(each, Departure)] == [
        ("p1", "expired")
    ]


@pytest.mark.parametrize("person", ["p1", "p3~1", "p99"])
def test_an_erasure_is_always_told(studio, person):
    studio.take(Erase(cast="cast", id="e", by="ann", at=0, person=person, tracks=["forgotten"]))
    assert studio.departures() == [(person, "erased", None)]


def test_a_refused_erasure_is_not(studio):
    assert studio.take(Erase(cast="cast", id="e", by="ann", at=0, person="p99")).refused
    assert studio.latest == []


def test_a_restored_engine_tells_the_same():
    studio = Sitting(noise=1.3, tuning=tuning(windows__appearances=12))
    for _ in range(150):
        names = studio.random.choice(list("abcdefghij"), studio.random.integers(1, 4), replace=False)
        studio.show(*names, quality=float(studio.random.uniform(0.3, 1)))
    saved, told = {}, []
    for message in studio.messages:
        engine = Engine("cast", Settings(tuning=tuning(windows__appearances=12)), saved)
        engine.handle(message)
        told += engine.take_bulletins()
        saved = {key: record for key, record in (saved | engine.checkpoint()).items() if record}
    assert told == studio.bulletins


def test_a_cast_from_before_portraits_tells_of_everyone(studio):
    fields_then = {b"p": 8, b"h": 11}
    saved = {
        key: msgspec.msgpack.encode(msgspec.msgpack.decode(record)[: fields_then[key[:1]]])
        if key[:1] in fields_then
        else record
        for key, record in studio.saved.items()
    }
    engine = Engine("cast", Settings(), saved)
    engine.handle(studio.shot())
    assert [each.person for each in engine.take_bulletins()] == ["p1", "p2"]
