"""The linker on made-up faces."""

import itertools
import zlib

import numpy as np
import pytest

from castline.directory import Directory
from castline.directory.index import Index
from castline.likeness.evidence import of_face, of_faces
from castline.messages.directory import EnrolIdentity
from castline.messages.portraits import Departure, Portrait
from castline.simulator import Broadcast, true_person
from tests.cast.studio import tuning
from tests.directory.linked import Linked, Told


def unit(vector):
    return vector / np.linalg.norm(vector, axis=-1, keepdims=True)


def direction(human):
    return unit(np.random.default_rng(zlib.crc32(human.encode())).standard_normal(128))


class World:
    """A directory, with what an archive would store of it."""

    def __init__(self, model="made-up", common=0.0, seed=0, **changes):
        self.model, self.common, self.tuning = model, common, tuning(**changes)
        self.random, self.numbers, self.messages = np.random.default_rng(seed), itertools.count(1), []
        self.records, self.awake, self.members, self.identities = {}, set(), {}, {}
        self.restart()

    def restart(self):
        self.directory = Directory(self.records.get, self.tuning)
        self.directory.load({key: self.records[key] for key in self.random.permutation(np.array([*self.awake], "O"))})

    def commit(self):
        changes = self.directory.checkpoint()
        self.awake = (self.awake - changes.records.keys()) | changes.awake
        for kind in "records", "members", "identities":
            getattr(self, kind).update(getattr(changes, kind))

    def take(self, message, commit=True):
        self.messages.append(message)
        is_bulletin = isinstance(message, Portrait | Departure)
        outcome = self.directory.hear(message, 1, 0) if is_bulletin else self.directory.correct(message, 0)
        if commit:
            self.commit()
        return outcome

    def face(self, human, noise=0.6):
        own = direction(human) if isinstance(human, str) else human
        return unit(unit(own + noise * unit(self.random.standard_normal(128))) + self.common * direction("everybody"))

    def show(self, cast, person, human=None, noise=0.6, **said):
        row = of_face(self.face(person if human is None else human, noise), 0.9)
        said |= {"cast": cast, "person": person, "number": next(self.numbers), "seq": 1}
        self.take(Portrait(model=self.model, evidence=row.tobytes(), width=len(row), **said))

    def enrol(self, name, human=None, noise=0.3, **said):
        key = f"e{next(self.numbers)}"
        photos = [{"id": key, "embedding": self.face(name if human is None else human, noise).tolist()}]
        return self.take(EnrolIdentity(id=key, by="test", at=0, name=name, model=self.model, photos=photos, **said))

    def crowd(self, count, cast="crowd"):
        for number in range(count):
            self.show(cast, f"{cast} {number}")

    def search(self, face, visible=None):
        return self.directory.search(self.model, of_face(face, 0.9)[None], 5, visible)

    def member(self, cast, person):
        [found] = (each for each in self.members.values() if each and (each.cast, each.person) == (cast, person))
        return found

    def identity(self, cast, person):
        return self.identities[self.member(cast, person).identity]


def like(human, cosine):
    """A look-alike."""
    own, other = direction(human), direction(f"not {human}")
    return cosine * own + (1 - cosine**2) ** 0.5 * unit(other - (other @ own) * own)


@pytest.mark.parametrize(("model", "common"), [("made-up", 0), ("sface", 0.2), ("dlib", 2.7)])
def test_the_first_people_are_told_apart_and_linked(model, common):
    world = World(model, common)
    for cast, person in ("a", "ada"), ("b", "bo"), ("c", "ada"):
        world.show(cast, person, noise=0.4)
    assert world.identity("a", "ada").id == world.identity("c", "ada").id != world.identity("b", "bo").id


def test_an_unknown_model_whose_strangers_are_close_is_found_out():
    world, humans = World(common=2.7), ["ada", "bo", "cy", "di"]
    for cast, human in itertools.product("ab", humans):
        world.show(cast, human, noise=0.4)
    assert len({world.identity("a", human).id for human in humans}) == len(humans)
    assert all(world.identity("a", human).id == world.identity("b", human).id for human in humans)


@pytest.mark.parametrize("enrolled_first", [True, False])
def test_one_photo_names_one_portrait(enrolled_first):
    world = World()
    world.crowd(100)
    steps = [lambda: world.enrol("ada"), lambda: world.show("a", "ada")]
    for step in steps if enrolled_first else reversed(steps):
        step()
    assert world.identity("a", "ada").name == "ada"
    assert world.member("a", "ada").confidence > 0.9


def test_a_stranger_matches_nobody():
    world = World()
    world.crowd(200)
    assert not any(each.is_match for number in range(100) for each in world.search(world.face(f"stranger {number}")))
    assert [each.is_match for each in world.search(world.face("crowd 7"))] == [True, False, False, False, False]


def test_a_link_breaks_when_the_face_turns_out_to_be_another():
    world = World()
    world.show("a", "ada")
    first = world.identity("a", "ada").id
    world.show("b", "p1", "ada")
    world.show("c", "bo")
    world.show("b", "p1", "bo")
    assert world.identity("b", "p1").id == world.identity("c", "bo").id != world.identity("a", "ada").id == first


def test_of_two_who_turn_out_to_be_apart_the_worse_match_leaves():
    world = World()
    world.enrol("ada")
    world.show("a", "sister", like("ada", 0.7), noise=0.2)
    world.show("a", "ada")
    assert world.identity("a", "sister").name == "ada"
    world.show("a", "ada", apart=["sister"])
    assert (world.identity("a", "ada").name, world.identity("a", "sister").name) == ("ada", None)


def test_a_face_between_two_names_is_left_to_an_analyst():
    world = World()
    for name in "ada", "her twin":
        world.enrol(name, "ada", noise=0, force=True)
    world.show("a", "ada")
    assert world.identity("a", "ada").name is None
    assert world.member("a", "ada").doubt_confidence == pytest.approx(0.5, abs=0.05)


def test_their_own_photo_takes_people_from_a_look_alikes():
    world = World()
    world.enrol("sister", like("ada", 0.55), noise=0)
    for cast in "ab":
        world.show(cast, "ada", noise=0.1)
    assert world.identity("a", "ada").name == "sister"
    world.enrol("ada", force=True)
    assert world.identity("a", "ada").name == world.identity("b", "ada").name == "ada"


def test_a_name_joins_a_weak_match_but_not_a_stranger():
    world = World()
    world.enrol("ada", noise=0)
    world.show("a", "ada", like("ada", 0.35), noise=0, name="Ada")
    world.show("b", "bo", name="Ada")
    assert [len(world.identity(*person).members) for person in [("a", "ada"), ("b", "bo")]] == [2, 1]


def test_a_search_of_some_casts_tells_nothing_of_the_others():
    world = World()
    world.crowd(300, "open")
    world.show("open", "ada")
    face, visible = world.face("ada"), lambda member: member.cast == "open"
    before = world.search(face, visible)
    for cast in range(3):
        world.show(f"closed {cast}", "ada")
    world.show("closed 0", "twin", "ada", apart=["ada"])
    assert [each[1:] for each in world.search(face, visible)] == [each[1:] for each in before]
    assert before[0].is_match
    assert world.search(face, lambda member: False) == []


def test_nothing_stored_or_searched_holds_an_erased_face():
    world = World()
    world.show("a", "ada")
    world.crowd(60)
    world.take(Departure(cast="a", person="ada", number=next(world.numbers), seq=1, cause="erased"))
    assert not any(each.is_match for each in world.search(direction("ada")))
    [calibration] = world.directory._state.calibrations.values()
    kept = np.vstack([calibration.centre, calibration.axes, calibration.fickle])
    assert np.abs(kept @ direction("ada")).max() < 0.05


def test_simulated_channels_are_linked():
    channels = [Broadcast(f"channel {number}", seed=1, cast="world", avatars=False) for number in range(3)]
    shots = [shot.model_copy(update={"cast": shot.stream}) for each in channels for shot in itertools.islice(each, 150)]
    marks = [(track.id, true_person(track.id)) for shot in shots for track in shot.tracks]
    linked = Linked(told := Told(shots))
    marks = [
        (track, label) for track, label in marks if "passer-by" not in label and told.people[track] in linked.people
    ]
    precision, recall = linked.link_figures(marks)
    assert precision >= 0.99
    assert recall >= 0.9


@pytest.mark.parametrize("seed", range(3))
def test_batches_and_restores_change_nothing(seed):
    small = {"linking__shortlist": 6, "linking__faces_for_axes": 60, "linking__sampled_identities": 80}
    world = World(common=0.3, seed=seed, **small)
    for _ in range(450):
        cast, number, kind = f"c{world.random.integers(5)}", world.random.integers(90), world.random.random()
        if kind < 0.06:
            world.enrol(f"h{number}")
        elif kind < 0.16:
            cause = "erased" if kind < 0.11 else "expired"
            world.take(Departure(cast=cast, person=f"h{number}", number=next(world.numbers), seq=1, cause=cause))
        else:
            world.show(cast, f"h{number}", f"h{number + (kind > 0.9)}", noise=0.95, apart=[f"h{number + 1}"])
    other = World(seed=seed + 10, **small)
    for message in world.messages:
        other.take(message, commit=(kind := other.random.random()) < 0.2)
        if kind < 0.1:
            other.restart()
    other.commit()
    [first, second] = ({key: record for key, record in each.records.items() if record} for each in (world, other))
    assert first == second
    assert all(len(each.fickle) and len(each.axes) for each in world.directory._state.calibrations.values())


@pytest.mark.parametrize("dimension", [24, 128, 512, 600])
def test_the_index_finds_a_match_whatever_the_order_of_its_keys(dimension):
    random = np.random.default_rng(0)
    faces = unit(random.standard_normal((2000, dimension)))
    rows = {str(number): row for number, row in enumerate(of_faces(faces, np.ones(len(faces))))}
    indexes = [Index(np.zeros((2, dimension), np.float32), rows.get) for _ in range(2)]
    for index in indexes:
        for key in random.permutation(list(rows)).tolist():
            index.put(key)
    for number in range(30):
        row = of_face(faces[number] + unit(random.standard_normal(dimension)), 1.0)
        indexes[0].put(str(number + 100))
        assert str(number) in indexes[0].closest(row, 32) == indexes[1].closest(row, 32)
