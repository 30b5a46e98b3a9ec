"""Whatever casts say and analysts do, in any order, the directory stays whole, and a restart changes nothing."""

import random

import numpy as np
import pytest

from castline.directory import Directory
from castline.likeness.evidence import of_face
from castline.messages.directory import INSTRUCTION
from castline.messages.portraits import Departure, Portrait
from tests.cast.studio import Studio

CASTS, HUMANS, NAMES = ["a", "b", "c"], ["ada", "bo", "cy", "di"], ["Ada", "Bo", "Cy", None]


class Stored:
    """A directory, and what an archive would hold of it."""

    def __init__(self):
        self.records, self.awake, self.members, self.identities = {}, set(), {}, {}
        self.restart()

    def restart(self):
        self.directory = Directory(self.records.get)
        self.directory.load({key: self.records[key] for key in self.awake})

    def take(self, message, at):
        if hasattr(message, "number"):
            return self.directory.hear(message, 1, at)
        return self.directory.correct(message, at)

    def commit(self):
        changes = self.directory.checkpoint()
        self.awake = (self.awake - changes.records.keys()) | changes.awake
        for kind in "records", "members", "identities":
            held, changed = getattr(self, kind), getattr(changes, kind)
            held.update(changed)
            for key in [key for key, record in changed.items() if record is None]:
                del held[key]

    def shown(self):
        return {
            key: (each.name, each.attributes, each.watched_since, sorted(each.members))
            for key, each in self.identities.items()
            if not each.successor
        }

    def must_be_whole(self):
        shown = self.shown()
        assert sorted((key, each.identity) for key, each in self.members.items()) == sorted(
            (member, key) for key, (*_, members) in shown.items() for member in members
        )
        assert all(name or members for name, *_, members in shown.values())
        assert not any(each.members or each.name for each in self.identities.values() if each.successor)


def bulletin(chance, studio, number):
    cast, human = chance.choice(CASTS), chance.choice(HUMANS)
    said = {"cast": cast, "number": number, "seq": number, "person": f"{human}{chance.randrange(2)}"}
    if chance.random() < 0.15:
        into = chance.choice([f"{each}0" for each in HUMANS if each != human])
        return Departure(cause=chance.choice(["merged", "expired", "erased", "withdrawn"]), into=into, **said)
    row = sum(of_face(studio.face(human), 0.9) for _ in range(3)).astype(np.float32)
    said |= {"name": chance.choice(NAMES) if chance.random() < 0.1 else None, "watched": chance.random() < 0.1}
    apart = [f"{each}0" for each in HUMANS if each != human and chance.random() < 0.2]
    return Portrait(model="made-up", evidence=row.tobytes(), width=len(row), apart=apart, **said)


def correction(chance, studio, stored, number, actions):
    identity, other = (chance.choice(sorted(stored.identities) or ["none"]) for _ in range(2))
    member = stored.members.get(chance.choice(sorted(stored.members) or ["none"]))
    person = {"cast": member.cast, "life": 1, "person": member.person} if member and member.cast else None
    person = person or {"cast": "a", "life": 1, "person": "ada0"}
    photos = [{"id": f"photo-{number}", "embedding": studio.face(chance.choice(HUMANS)).tolist()}]
    force = chance.random() < 0.5
    fields = {
        "enrol": {"name": chance.choice(NAMES[:3]), "model": "made-up", "photos": photos, "force": force},
        "name": {"identity": identity, "name": chance.choice(NAMES)},
        "watch": {"identity": identity, "watched": force},
        "attributes": {"identity": identity, "attributes": {"party": chance.choice(NAMES)}},
        "link": {"identity": identity, "force": force} | chance.choice([{"person": person}, {"other": other}]),
        "unlink": {"identity": member.identity if member and force else identity, "person": person},
        "remove_photo": {"identity": member.identity, "photo": member.photo or "x"} if member else None,
        "erase": {"identity": identity},
        "undo": {"correction": f"c{chance.randint(max(0, number - 8), number)}"},
    }
    action = chance.choice([each for each in actions or [*fields, "undo", "link"] if fields[each]])
    return INSTRUCTION.validate_python({"action": action, "id": f"c{number}", "by": "x", "at": 0} | fields[action])


def history(seed, length):
    chance, studio, stored, messages = random.Random(seed), Studio(seed=seed), Stored(), []
    for number in range(1, length):
        is_bulletin = chance.random() < 0.5
        message = bulletin(chance, studio, number) if is_bulletin else correction(chance, studio, stored, number, [])
        before, outcome = stored.shown(), stored.take(message, number)
        stored.commit()
        stored.must_be_whole()
        assert not (outcome and outcome.refused) or stored.shown() == before
        messages.append(message)
    return stored, messages


@pytest.mark.parametrize("seed", range(20))
def test_batches_repeats_and_restarts_change_nothing(seed):
    (expected, messages), chance, stored = history(seed, 120), random.Random(seed), Stored()
    for at, message in enumerate(messages, 1):
        stored.take(message, at)
        stored.take(chance.choice(messages[:at]), at)
        if chance.random() < 0.2:
            stored.commit()
            stored.restart()
    stored.commit()
    assert stored.shown() == expected.shown()


@pytest.mark.parametrize("seed", range(20))
def test_an_undo_at_once_leaves_what_was_said_of_everyone_as_it_was(seed):
    (stored, _), chance, studio = history(seed, 40), random.Random(seed), Studio(seed=seed)
    for number in range(100, 120, 2):
        before = stored.shown()
        done = correction(chance, studio, stored, number, ["watch", "attributes", "link"])
        if stored.take(done, number).changed:
            undoing = {"action": "undo", "id": f"c{number + 1}", "correction": done.id, "by": "x", "at": 0}
            assert stored.take(INSTRUCTION.validate_python(undoing), number).changed
        stored.commit()
        assert stored.shown() == before, done
